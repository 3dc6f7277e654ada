/** On a GPU the cache never leaves the device: each decoding step returns it one slot longer. */
import type { Shape } from '../graph/shape';
import { concat, input, type Tensor } from '../graph/tensor';
import type { Model } from '../models/model';
import type { Program } from '../runtime/device';
import { free, Scope, type Feeds, type Value } from '../runtime/value';
import type { AnswerCache, CacheKind } from './answer-cache';

class DeviceCache implements AnswerCache {
  slots = 0;
  feeds: Feeds = {};
  private owned = new Scope();

  constructor(
    model: Model,
    rows: number,
    private readonly dropRows: Program,
  ) {
    const { kvHeads, headSize } = model.architecture;
    const data = new Float32Array(0);
    for (const layer of model.layers.keys()) {
      this.feeds[`keys${layer}`] = { data, dims: [kvHeads, rows, headSize, 0] };
      this.feeds[`values${layer}`] = { data, dims: [kvHeads, rows, 0, headSize] };
    }
  }

  get filled(): number {
    return this.slots;
  }

  async advance(results: Record<string, Value>, keep: readonly number[], owner: Scope): Promise<void> {
    free([this.owned]);
    this.slots++;
    if (keep.length < results.x.dims[0]) {
      const feeds = { ...results, keep: { data: Int32Array.from(keep), dims: [keep.length] } };
      this.feeds = this.owned.ownAll(await this.dropRows(feeds));
    } else {
      this.feeds = Object.fromEntries(Object.keys(this.feeds).map((name) => [name, results[name]]));
      this.owned = owner.move();
    }
  }

  [Symbol.dispose](): void {
    free([this.owned]);
  }
}

export function deviceCaches(model: Model): CacheKind {
  const { kvHeads, headSize } = model.architecture;
  // Keys are held transposed, as their product reads them.
  const shapes: Record<string, Shape> = {
    keys: [kvHeads, 'R', headSize, 'L'],
    values: [kvHeads, 'R', 'L', headSize],
  };
  const cached = (name: string, layer: number): Tensor => input(`${name}${layer}`, shapes[name]);
  const keep = input('keep', ['K'], 'int32');
  const kept = model.layers.flatMap((_, layer) =>
    Object.keys(shapes).map((name) => [`${name}${layer}`, cached(name, layer).gather(1, keep)] as const),
  );
  const dropRows = model.device.program(Object.fromEntries(kept));
  return {
    graph(layer, query, key, value) {
      const keys = concat(3, [cached('keys', layer), key.reshape(kvHeads, 'R', headSize, 1)]);
      const values = concat(2, [cached('values', layer), value]);
      return {
        scores: [query.matmul(keys)],
        mixers: [(weights): Tensor => weights.matmul(values)],
        outputs: { [`keys${layer}`]: keys, [`values${layer}`]: values },
      };
    },
    create: (rows) => new DeviceCache(model, rows, dropRows),
    // A step costs a GPU about the same at any width, while dropping rows costs it a dispatch for every cache.
    rowsFor: (going, rows) => (2 * going <= rows ? going : rows),
    mostGroups: 1,
  };
}

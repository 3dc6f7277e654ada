/** The CPU borrows inputs but copies outputs, so its cache is written in place from the new entries alone. */
import { concat, input } from '../graph/tensor';
import type { Model } from '../models/model';
import { discard, type HostArray, type Value } from '../runtime/value';
import type { AnswerCache, CacheKind } from './answer-cache';

/** Empty slots are scored like any other, and growing copies the cache, so it grows by a little at a time. */
export function slotsFor(tokens: number): number {
  return tokens + Math.max(8, tokens >> 4);
}

class HostCache implements AnswerCache {
  slots = slotsFor(0);
  filled = 0;
  /** [kvHeads, rows, slots, size] each. */
  readonly feeds: Record<string, HostArray> = {};

  constructor(
    private readonly model: Model,
    rows: number,
  ) {
    const { layers, kvHeads, headSize } = model.architecture;
    for (let layer = 0; layer < layers; layer++) {
      for (const name of [`keys${layer}`, `values${layer}`]) {
        const data = new Float32Array(kvHeads * rows * this.slots * headSize);
        this.feeds[name] = { data, dims: [kvHeads, rows, this.slots, headSize] };
      }
    }
  }

  advance(results: Record<string, Value>, keep: readonly number[]): Promise<void> {
    const used = this.filled++;
    if (used === this.slots) this.slots = slotsFor(used);
    for (const layer of this.model.layers.keys()) {
      const fresh = this.model.device.view(results[`fresh${layer}`]);
      this.append(`keys${layer}`, fresh.subarray(0, fresh.length / 2), used, keep);
      this.append(`values${layer}`, fresh.subarray(fresh.length / 2), used, keep);
    }
    return Promise.resolve();
  }

  private append(name: string, latest: Float32Array, used: number, keep: readonly number[]): void {
    const { data, dims } = this.feeds[name];
    const [heads, rows, oldSlots, size] = dims;
    const length = heads * keep.length * this.slots * size;
    const target = this.slots === oldSlots ? data : new Float32Array(length);
    for (let head = 0; head < heads; head++) {
      for (let row = 0; row < keep.length; row++) {
        const source = head * rows + keep[row];
        const from = source * oldSlots * size;
        const to = (head * keep.length + row) * this.slots * size;
        if (target !== data || to !== from) target.set(data.subarray(from, from + used * size), to);
        for (let i = 0, at = to + used * size; i < size; i++) target[at + i] = latest[source * size + i];
      }
    }
    if (target !== data) discard(data);
    this.feeds[name] = { data: target.subarray(0, length), dims: [heads, keep.length, this.slots, size] };
  }

  [Symbol.dispose](): void {
    for (const { data } of Object.values(this.feeds)) discard(data);
  }
}

export function hostCaches(model: Model): CacheKind {
  const { kvHeads, headSize } = model.architecture;
  return {
    graph(layer, query, key, value) {
      const [keys, values] = ['keys', 'values'].map((name) =>
        input(`${name}${layer}`, [kvHeads, 'R', 'L', headSize]),
      );
      return {
        scores: [keys, key].map((part) => query.matmul(part, { transposeB: true })),
        mixers: [values, value].map((part) => (weights) => weights.matmul(part)),
        outputs: { [`fresh${layer}`]: concat(0, [key, value]) },
      };
    },
    create: (rows) => new HostCache(model, rows),
    // The kernels take several rows at once anyway, and a round number of them divides into groups.
    rowsFor: (going, rows) => (going <= 4 ? going : Math.min(rows, 4 * Math.ceil(going / 4))),
    mostGroups: Infinity,
  };
}

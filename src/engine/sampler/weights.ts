/** Where the decoding graph's weights come from. */
import { constant, fixed, input, type Tensor } from '../graph/tensor';
import type { Layered } from '../lora/layered';
import { cutMatrix, loraPairs, type LoraLayout } from '../lora/layout';
import { adapted, type BlockSources, type LoraPair } from '../models/blocks';
import { feedsOf, type Frozen } from '../models/frozen';
import { takeInventory } from '../models/inventory';
import type { Model } from '../models/model';
import type { Program } from '../runtime/device';
import { tileSize } from '../runtime/tile-size';
import type { Feeds, Scope } from '../runtime/value';
import { fedPair, integerCopier, tiledCopier, type Copier, type Product } from './copies';
import type { WeightForm, WeightForms } from './plan';

/** The CPU's kernel goes over a wide matrix more than once, which is cheap only while it is in the cache. */
const CACHED_NUMBERS = 2 ** 19;

function inBands(matrix: Tensor): Tensor[] {
  if (!matrix.is('constant') || !matrix.attributes.isBorrowed) return [matrix];
  const [rows, columns] = matrix.shape.map(fixed);
  const bandRows = Math.ceil(CACHED_NUMBERS / columns);
  return Array.from({ length: Math.ceil(rows / bandRows) }, (_, i) => {
    const data = matrix.attributes.data.subarray(i * bandRows * columns, (i + 1) * bandRows * columns);
    return constant(data, [data.length / columns, columns], true);
  });
}

/** Without the kernels for tiles, the runtime packs a copy of its own. */
async function copierFor({ device }: Model, form: WeightForm): Promise<Copier | undefined> {
  if (form === 'integer' || form === 'packedInteger') return integerCopier(device, form === 'packedInteger');
  const tile = form === 'tiled' ? await tileSize(device) : undefined;
  return tile === undefined ? undefined : tiledCopier(device, tile);
}

export class DecoderWeights {
  private readonly fed: Feeds = {};
  private readonly pairs: ReadonlyMap<string, LoraPair>;
  /** What the decoding graph wants made of a layer's flat adapter: its matrices, or the merged weights. */
  private readonly wanted: Record<string, Tensor> = {};
  private unpack?: Program;
  private readonly copies = new Map<Frozen, Product>();

  private constructor(
    private readonly model: Model,
    layout: LoraLayout,
    private readonly forms: WeightForms,
  ) {
    const flat = input('adapter', [layout.layerSize]);
    this.pairs = loraPairs(layout, (matrix) => cutMatrix(flat, matrix));
  }

  /** Makes the copies that `forms` ask for. */
  static async open(
    model: Model,
    layout: LoraLayout,
    forms: WeightForms,
    signal?: AbortSignal,
  ): Promise<DecoderWeights> {
    const ofLinears = await copierFor(model, forms.linears);
    const ofHead = forms.head === forms.linears ? ofLinears : await copierFor(model, forms.head);
    const weights = new DecoderWeights(model, layout, forms);
    const { linears } = takeInventory(model.architecture);
    const matrices = [
      ...model.layers.flatMap((layer) =>
        linears.map(({ name }) => [layer[`${name}.weight`], ofLinears] as const),
      ),
      ...model.head.pieces.map((piece) => [piece, ofHead] as const),
    ];
    for (const [matrix, copier] of matrices) {
      signal?.throwIfAborted();
      if (copier) weights.copies.set(matrix, await copier(matrix));
    }
    return weights;
  }

  /** Whether each program would have a float32 copy of its own. */
  get packsAnew(): boolean {
    return this.forms.linears === 'tiled' && this.copies.size === 0;
  }

  frozen(name: string, weight: Frozen): Tensor {
    const form = this.forms.linears;
    if (form !== 'fed' && form !== 'merged') return weight.constant(form === 'borrowed');
    Object.assign(this.fed, weight.feeds(name));
    return weight.input(name);
  }

  ofLayer(layer: number): Pick<BlockSources, 'weight' | 'product'> {
    const { layers } = this.model;
    const weight = (name: string): Tensor => this.frozen(`${layer}.${name}`, layers[layer][name]);
    const product = (linear: string, x: Tensor): Tensor => {
      const feed = (part: string, made: Tensor): Tensor => {
        this.wanted[`${linear}.${part}`] = made;
        return input(`${layer}.${linear}.${part}`, made.shape);
      };
      const [name, pair] = [`${linear}.weight`, this.pairs.get(linear)];
      if (pair && this.forms.linears === 'merged') {
        return x.matmul(
          feed('weight', layers[0][name].input(name).addProduct(pair.a.matmul(pair.b), pair.scale)),
        );
      }
      const [copy, update] = [this.copies.get(layers[layer][name]), pair && { pair, feed }];
      return copy ? copy(x, update) : adapted(x.matmul(weight(name)), x, update && fedPair(update));
    };
    return { weight, product };
  }

  /** The logits of the states `h`, in parts. */
  logits(h: Tensor): Tensor[] {
    return this.model.head.pieces.flatMap(
      (piece, i) =>
        this.copies.get(piece)?.(h) ??
        inBands(this.frozen(`head${i}`, piece)).map((band) => h.matmul(band, { transposeB: true })),
    );
  }

  /** The feeds that stay the same for as long as the adapter does, for the graph that was built on these weights. */
  async prepare(adapter: Layered, scope: Scope): Promise<Feeds> {
    const unpack = (this.unpack ??= this.model.device.program(this.wanted));
    const feeds = { ...this.fed };
    for (let layer = 0; layer < adapter.length; layer++) {
      const matrices = scope.ownAll(
        await unpack({ ...feedsOf(this.model.layers[layer]), adapter: adapter.at(layer) }),
      );
      for (const [name, value] of Object.entries(matrices)) feeds[`${layer}.${name}`] = value;
    }
    return feeds;
  }
}

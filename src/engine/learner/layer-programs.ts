import { gradients } from '../graph/gradient';
import { concat, fixed, input, topologicalOrder, type Tensor } from '../graph/tensor';
import { cutMatrix, loraPairs, type LoraLayout } from '../lora/layout';
import { createBlocks } from '../models/blocks';
import { inputsOf } from '../models/frozen';
import type { Model } from '../models/model';
import type { Program } from '../runtime/device';
import { attendInBlocks } from './attention';
import { asStored, layOutTrace, type Column } from './trace-layout';

/** A forward program, and the backward program that takes `x` and what the forward one returned besides `y`. */
export interface LayerPair {
  forward: Program;
  /** Takes `dy` and the running `gradient`; returns `dx` and the gradient with this pass added. */
  backward: Program<'dx' | 'gradient'>;
}

/** The ways to differentiate a layer. */
export interface Differentiated {
  /** Holds only the layer's input between the passes. */
  recomputing: LayerPair;
  /** Also holds the results of its matrix products, which saves repeating them. */
  keeping: LayerPair;
  /** The width of each of those, by its linear layer's name. */
  keptWidths: Record<string, number>;
  /** As `keeping`, with the products as a trace holds them. The forward program is also a `prefill`. */
  tracing: LayerPair;
}

/** One layer over the T nodes of a prefix tree, with every weight as an input, so that it serves every layer. */
export class LayerPrograms {
  readonly forward: Program<'y'>;
  /** Also returns the layer's `keys` and `values`, as [kvHeads, T, size], for the sampler. */
  readonly prefill: Program;
  private readonly x: Tensor;
  private readonly outputs: Record<'y' | 'keys' | 'values', Tensor>;
  private readonly lora: Tensor[];
  private readonly products: Record<string, Tensor> = {};
  private made?: Differentiated;

  constructor(
    private readonly model: Model,
    private readonly layout: LoraLayout,
    attentionBlocks: number,
  ) {
    const { architecture, device, layers } = model;
    const adapter = input('adapter', [layout.layerSize]);
    const lora = loraPairs(layout, (matrix) => cutMatrix(adapter, matrix));
    const cached: Tensor[] = [];
    const blocks = createBlocks(architecture, {
      tokens: 'T',
      weight: inputsOf(layers[0]),
      lora,
      attend(q, k, v) {
        cached.push(k.transpose(1, 0, 2), v.transpose(1, 0, 2));
        return attendInBlocks(architecture, attentionBlocks, [q, ...cached]);
      },
      onLinear: (name, y) => (this.products[name] = y),
    });
    this.x = input('x', ['T', architecture.hidden]);
    this.outputs = { y: architecture.layer(blocks, this.x), keys: cached[0], values: cached[1] };
    this.lora = [...lora.values()].flatMap(({ a, b }) => [a, b]);
    this.forward = device.program({ y: this.outputs.y });
    this.prefill = device.program(this.outputs);
  }

  /** Built on first use, as a model without an adapter has no gradient. */
  get differentiated(): Differentiated {
    return (this.made ??= this.differentiate());
  }

  private differentiate(): Differentiated {
    const { device } = this.model;
    const { y } = this.outputs;
    const [dx, ...dLora] = gradients(y, input('dy', y.shape), [this.x, ...this.lora]);
    const flat = dLora.map((g) => g.reshape(fixed(g.dim(0)) * fixed(g.dim(1))));
    const outputs = { dx, gradient: concat(0, flat).add(input('gradient', [this.layout.layerSize])) };
    const needed = new Set(topologicalOrder(Object.values(outputs)));
    const entries = Object.entries(this.products).filter(([, node]) => needed.has(node));
    const kept = Object.fromEntries(entries);
    const keptWidths = Object.fromEntries(entries.map(([name, node]) => [name, fixed(node.dim(1))]));
    const pair = (columns: readonly Column[], others: Record<string, Tensor>): LayerPair => {
      const fed = ({ name, type }: Column): Tensor => {
        const stored = input(name, kept[name].shape, type);
        return type === 'float32' ? stored : stored.cast('float32');
      };
      const stored = columns.map((column) => [column.name, asStored(kept[column.name], column)] as const);
      const given = new Map(columns.map((column) => [kept[column.name], fed(column)]));
      return {
        forward: device.program({ ...Object.fromEntries(stored), ...others }),
        backward: device.program(outputs, { given }),
      };
    };
    const [, ...traced] = layOutTrace(this.model.architecture, keptWidths).layer;
    return {
      recomputing: { forward: this.forward, backward: device.program(outputs) },
      keeping: pair(
        traced.map((column) => ({ ...column, type: 'float32' })),
        { y },
      ),
      keptWidths,
      tracing: pair(traced, this.outputs),
    };
  }
}

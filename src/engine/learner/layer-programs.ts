import { gradients } from '../graph/gradient';
import { concat, fixed, input, type Tensor } from '../graph/tensor';
import { cutMatrix, joinSiblings, loraPairs, type LoraLayout } from '../lora/layout';
import { createBlocks } from '../models/blocks';
import { inputsOf } from '../models/frozen';
import { takeInventory } from '../models/inventory';
import type { Model } from '../models/model';
import type { Program } from '../runtime/device';
import { attendInBlocks } from './attention';
import { keptBy } from './kept';
import { asStored, type Column } from './trace-layout';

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
  /** The backward program for products as a trace holds them. */
  tracing: LayerPair['backward'];
}

/** One layer over the T nodes of a prefix tree, with every weight as an input, so that it serves every layer. */
export class LayerPrograms {
  readonly forward: Program<'y'>;
  /** Also returns the layer's `keys` and `values`, as [kvHeads, T, size], for the sampler. */
  readonly prefill: Program;
  /** Also returns the products as a trace holds them. */
  readonly tracedPrefill: Program;
  /** Only as far as the `queries`, as [T, heads, size], and the `keys`. */
  readonly queriesAndKeys: Program<'queries' | 'keys'>;
  private readonly x: Tensor;
  private readonly y: Tensor;
  private readonly lora: Tensor[];
  private readonly products: Record<string, Tensor> = {};
  private made?: Differentiated;
  private toInput?: Program<'dx'>;

  /** With `hasPast`, nodes also attend to N earlier ones, whose keys and values are fed. */
  constructor(
    private readonly model: Model,
    private readonly layout: LoraLayout,
    attentionBlocks: number,
    hasPast: boolean,
  ) {
    const { architecture, device, layers } = model;
    const adapter = input('adapter', [layout.layerSize]);
    const lora = loraPairs(layout, (matrix) => cutMatrix(adapter, matrix));
    if (device.kind === 'cpu') joinSiblings(lora, takeInventory(architecture).siblings);
    const cached: Tensor[] = [];
    const queries: Tensor[] = [];
    const blocks = createBlocks(architecture, {
      tokens: 'T',
      weight: inputsOf(layers[0]),
      lora,
      attend(q, k, v) {
        queries.push(q);
        cached.push(k.transpose(1, 0, 2), v.transpose(1, 0, 2));
        const seen = ['keys', 'values'].map((name, i) =>
          hasPast ? concat(1, [input(`past.${name}`, cached[i].shape.with(1, 'N')), cached[i]]) : cached[i],
        );
        return attendInBlocks(architecture, attentionBlocks, [q, ...seen]);
      },
      onLinear: (name, y) => (this.products[name] = y),
    });
    this.x = input('x', ['T', architecture.hidden]);
    this.y = architecture.layer(blocks, this.x);
    const outputs = { y: this.y, keys: cached[0], values: cached[1] };
    this.lora = [...lora.values()].flatMap(({ a, b }) => [a, b]);
    this.forward = device.program({ y: this.y });
    this.queriesAndKeys = device.program({ queries: queries[0], keys: cached[0] });
    this.prefill = device.program(outputs);
    this.tracedPrefill = device.program({ ...this.stored(this.columns), ...outputs });
  }

  /** Built on first use, as a model without an adapter has no gradient. */
  get differentiated(): Differentiated {
    return (this.made ??= this.differentiate());
  }

  /** From `x` and `dy` to `dx` alone. */
  get inputGradient(): Program<'dx'> {
    const { x, y } = this;
    return (this.toInput ??= this.model.device.program({ dx: gradients(y, input('dy', y.shape), [x])[0] }));
  }

  /** The products that a backward pass reads. */
  private get columns(): Column[] {
    return keptBy(this.model.architecture).trace.layer.slice(1);
  }

  private stored(columns: readonly Column[]): Record<string, Tensor> {
    return Object.fromEntries(
      columns.map((column) => [column.name, asStored(this.products[column.name], column)]),
    );
  }

  private differentiate(): Differentiated {
    const { device } = this.model;
    const { y, products, columns } = this;
    const [dx, ...dLora] = gradients(y, input('dy', y.shape), [this.x, ...this.lora]);
    const flat = dLora.map((g) => g.reshape(fixed(g.dim(0)) * fixed(g.dim(1))));
    const outputs = { dx, gradient: concat(0, flat).add(input('gradient', [this.layout.layerSize])) };
    const backwardFrom = (held: readonly Column[]): LayerPair['backward'] => {
      const fed = ({ name, type }: Column): Tensor => {
        const stored = input(name, products[name].shape, type);
        return type === 'float32' ? stored : stored.cast('float32');
      };
      return device.program(outputs, {
        given: new Map(held.map((column) => [products[column.name], fed(column)])),
      });
    };
    const exact = columns.map((column): Column => ({ ...column, type: 'float32' }));
    return {
      recomputing: { forward: this.forward, backward: device.program(outputs) },
      keeping: { forward: device.program({ ...this.stored(exact), y }), backward: backwardFrom(exact) },
      tracing: backwardFrom(columns),
    };
  }
}

import type { Dim } from '../graph/shape';
import { concat, fixed, input, type Tensor } from '../graph/tensor';
import type { HostArray } from '../runtime/value';
import type { Architecture, Attention, Blocks } from './architecture';

export interface LoraPair {
  /** [inputs, rank]. */
  a: Tensor;
  /** [rank, outputs]. */
  b: Tensor;
  scale: number;
  /** x × `a`, where that is had more cheaply than by its own product. */
  reduce?: (x: Tensor) => Tensor;
}

/** A linear layer's output `y`, with what its adapter makes of the input `x`. */
export function adapted(y: Tensor, x: Tensor, pair?: LoraPair): Tensor {
  return pair ? y.addProduct((pair.reduce?.(x) ?? x.matmul(pair.a)).matmul(pair.b), pair.scale) : y;
}

export interface BlockSources {
  tokens: Dim;
  weight: (name: string, dims: number[]) => Tensor;
  lora?: ReadonlyMap<string, LoraPair>;
  /** Stands in for a linear layer's product with its weight and its `lora`. */
  product?: (name: string, x: Tensor) => Tensor;
  /** Ends the names of the `cos` and `sin` inputs, in a graph that holds layers of several kinds. */
  kind?: number;
  attend?: Blocks['attend'];
  /** Sees each linear layer's output. */
  onLinear?: (name: string, y: Tensor) => void;
}

/** Builds the blocks that are the same wherever a model runs. Graphs see linear weights as [inputs, outputs]. */
export function createBlocks(architecture: Architecture, sources: BlockSources): Blocks {
  const pairs = architecture.attention[0].rotary?.frequencies.length ?? 0;
  const [cos, sin] = ['cos', 'sin'].map((name) =>
    input(`${name}${sources.kind ?? ''}`, [sources.tokens, pairs]),
  );
  return {
    weight: (name, ...dims) => sources.weight(name, dims),
    linear(name, x, outputs, options) {
      let y =
        sources.product?.(name, x) ?? x.matmul(sources.weight(`${name}.weight`, [fixed(x.dim(1)), outputs]));
      if (options?.bias) y = y.add(sources.weight(`${name}.bias`, [outputs]));
      y = adapted(y, x, sources.lora?.get(name));
      sources.onLinear?.(name, y);
      return y;
    },
    positions: input('positions', [sources.tokens], 'int32'),
    rotate(x) {
      const unturned = fixed(x.dim(2)) - 2 * pairs;
      if (unturned === 0) return x.rotate(cos, sin);
      const [turning, rest] = x.split(2, [2 * pairs, unturned]);
      return concat(2, [turning.rotate(cos, sin), rest]);
    },
    attend:
      sources.attend ??
      ((): never => {
        throw new Error('Attention belongs inside a layer.');
      }),
  };
}

/** The distinct kinds of layer, in the order in which they first appear. */
export function attentionKinds({ attention }: Architecture): Attention[] {
  return [...new Set(attention)];
}

/** The feed behind `positions`. */
export function positionFeed(positions: readonly number[]): HostArray<Int32Array> {
  return { data: Int32Array.from(positions), dims: [positions.length] };
}

/** The feeds behind `rotate`: `cos` and `sin`, with the `kind` that the blocks were given. */
export function rotaryFeeds(
  { rotary }: Attention,
  positions: readonly number[],
  kind?: number,
): Record<string, HostArray> {
  if (!rotary) return {};
  const { frequencies, amplitude } = rotary;
  const dims = [positions.length, frequencies.length];
  const angles = new Float32Array(dims[0] * dims[1]);
  positions.forEach((position, row) => {
    for (let i = 0; i < dims[1]; i++) angles[row * dims[1] + i] = position * frequencies[i];
  });
  return {
    [`cos${kind ?? ''}`]: { data: angles.map((angle) => amplitude * Math.cos(angle)), dims },
    [`sin${kind ?? ''}`]: { data: angles.map((angle) => amplitude * Math.sin(angle)), dims },
  };
}

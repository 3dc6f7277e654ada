import { broadcastShapes, sameShape, sumOfDims, type Dim, type Shape } from './shape';

export type ElementType = 'float32' | 'float16' | 'int32' | 'uint8';

/** A matrix held as codes [rows, blocks, bytes] and scales [rows, blocks]. */
export interface Packing {
  bits: number;
  block: number;
  columns: number;
}

/** The operators of the IR with their attributes. The gradient and ONNX tables are typed over it. */
export interface Operators {
  input: { name: string; type: ElementType };
  /** Products read a constant that `isBorrowed` where it lies. Of any other, the runtime may pack a copy. */
  constant: { data: Float32Array | Uint8Array; isBorrowed: boolean };
  add: object;
  sub: object;
  mul: object;
  div: object;
  maximum: object;
  atMost: object;
  exp: object;
  log: object;
  sqrt: object;
  tanh: object;
  sigmoid: object;
  silu: object;
  gelu: object;
  softmax: object;
  rmsNorm: { epsilon: number };
  layerNorm: { epsilon: number };
  rotate: object;
  matmul: { transposeA: boolean; transposeB: boolean };
  /** a × b × scale + c, for matrices. */
  addProduct: { transposeA: boolean; transposeB: boolean; scale: number };
  dot: object;
  /** Stands for a matrix in another type. Products and gathers read its inputs, so it is never computed whole. */
  narrow: { packing?: Packing };
  narrowProduct: { packing?: Packing; transposeB: boolean };
  narrowRows: { packing?: Packing };
  /** The CPU's sampler alone has these: see `tiles.ts` and `integers.ts`. */
  tiledProduct: { stride: number };
  untile: object;
  abs: object;
  toCodes: object;
  integerProduct: object;
  /** For numbers that are stored between graphs. No other operator reads or gives float16. */
  cast: { type: 'float32' | 'float16' };
  transpose: { order: readonly number[] };
  reshape: object;
  expand: object;
  /** `parts` are all the slices of one `split`. */
  slice: { axis: number; start: Dim; parts?: readonly Tensor[] };
  pad: { axis: number; before: number; after: number; value: number };
  concat: { axis: number };
  gather: { axis: number };
  sum: { axis: number };
  max: { axis: number };
}

export type Kind = keyof Operators;
type Operand = Tensor | number;

/** A node of a graph. It holds no data: a device compiles nodes into a program and runs that. */
export class Tensor<K extends Kind = Kind> {
  constructor(
    readonly kind: K,
    readonly inputs: readonly Tensor[],
    readonly shape: Shape,
    readonly attributes: Operators[K],
  ) {}

  is<Other extends Kind>(kind: Other): this is Tensor<Other> {
    return Object.is(this.kind, kind);
  }

  get rank(): number {
    return this.shape.length;
  }

  /** The size of an axis; negative axes count from the end. */
  dim(axis: number): Dim {
    return this.shape[this.axis(axis)];
  }

  add(other: Operand): Tensor {
    return this.binary('add', other);
  }
  sub(other: Operand): Tensor {
    return this.binary('sub', other);
  }
  mul(other: Operand): Tensor {
    return this.binary('mul', other);
  }
  div(other: Operand): Tensor {
    return this.binary('div', other);
  }
  maximum(other: Operand): Tensor {
    return this.binary('maximum', other);
  }
  /** 1 where this is at most `other`, else 0. */
  atMost(other: Operand): Tensor {
    return this.binary('atMost', other);
  }

  /** `gelu` is the tanh approximation; `softmax` runs over the last axis. */
  apply(kind: 'exp' | 'log' | 'sqrt' | 'tanh' | 'sigmoid' | 'silu' | 'gelu' | 'softmax'): Tensor {
    return new Tensor(kind, [this], this.shape, {});
  }

  rmsNorm(weight: Tensor, epsilon: number): Tensor {
    return new Tensor('rmsNorm', [this, weight], this.shape, { epsilon });
  }

  layerNorm(weight: Tensor, bias: Tensor, epsilon: number): Tensor {
    return new Tensor('layerNorm', [this, weight, bias], this.shape, { epsilon });
  }

  /** Rotary embedding of [tokens, heads, size] by angles [tokens, size / 2], pairing the two halves. */
  rotate(cos: Tensor, sin: Tensor): Tensor {
    return new Tensor('rotate', [this, cos, sin], this.shape, {});
  }

  /** Product over the last two axes; the others broadcast. */
  matmul(other: Tensor, { transposeA = false, transposeB = false } = {}): Tensor {
    if (this.dim(transposeA ? -2 : -1) !== other.dim(transposeB ? -1 : -2)) {
      throw new Error(`Cannot multiply [${this.shape.join()}] by [${other.shape.join()}].`);
    }
    if (other.is('transpose') && other.rank === 2) {
      return this.matmul(other.inputs[0], { transposeA, transposeB: !transposeB });
    }
    const batch = broadcastShapes(this.shape.slice(0, -2), other.shape.slice(0, -2));
    const shape = [...batch, this.dim(transposeA ? -1 : -2), other.dim(transposeB ? -2 : -1)];
    if (other.is('narrow') && !transposeA) {
      return new Tensor('narrowProduct', [this, ...other.inputs], shape, { ...other.attributes, transposeB });
    }
    return new Tensor('matmul', [this, other], shape, { transposeA, transposeB });
  }

  /** Adds `scale` times `product`, in one operation if it is a product of matrices. Nothing else may read `product`. */
  addProduct(product: Tensor, scale = 1): Tensor {
    if (!product.is('matmul') || product.rank !== 2) return this.add(product.times(scale));
    return new Tensor('addProduct', [...product.inputs, this], this.shape, { ...product.attributes, scale });
  }

  times(factor: number): Tensor {
    return factor === 1 ? this : this.mul(factor);
  }

  /** The sum of products along the last axis, which is kept with size 1. */
  dot(other: Tensor): Tensor {
    return new Tensor('dot', [this, other], this.shape.with(-1, 1), {});
  }

  cast(type: 'float32' | 'float16'): Tensor {
    return new Tensor('cast', [this], this.shape, { type });
  }

  transpose(...order: number[]): Tensor {
    const shape = order.map((axis) => this.shape[axis]);
    return new Tensor('transpose', [this], shape, { order });
  }

  reshape(...shape: Dim[]): Tensor {
    const source = this.kind === 'reshape' ? this.inputs[0] : this;
    return sameShape(source.shape, shape) ? source : new Tensor('reshape', [source], shape, {});
  }

  expand(...shape: Dim[]): Tensor {
    return sameShape(this.shape, shape) ? this : new Tensor('expand', [this], shape, {});
  }

  slice(axis: number, start: Dim, length: Dim): Tensor {
    return new Tensor('slice', [this], this.shape.with(axis, length), { axis: this.axis(axis), start });
  }

  split(axis: number, lengths: Shape): Tensor[] {
    const parts: Tensor[] = [];
    for (const [i, length] of lengths.entries()) {
      const attributes = { axis: this.axis(axis), start: sumOfDims(lengths.slice(0, i)), parts };
      parts.push(new Tensor('slice', [this], this.shape.with(axis, length), attributes));
    }
    return [...parts];
  }

  pad(axis: number, before: number, after: number, value: number): Tensor {
    const shape = this.shape.with(axis, sumOfDims([before, this.dim(axis), after]));
    const padded = new Tensor('pad', [this], shape, { axis: this.axis(axis), before, after, value });
    return before + after === 0 ? this : padded;
  }

  /**
   * Picks entries along an axis by int32 indices. A gradient needs distinct indices and their `inverse`:
   * for each entry its place in the result, or the result's length if it has none.
   */
  gather(axis: number, indices: Tensor, inverse?: Tensor): Tensor {
    const shape = this.shape.toSpliced(axis, 1, ...indices.shape);
    if (this.is('narrow') && axis === 0) {
      return new Tensor('narrowRows', [indices, ...this.inputs], shape, this.attributes);
    }
    return new Tensor('gather', inverse ? [this, indices, inverse] : [this, indices], shape, {
      axis: this.axis(axis),
    });
  }

  /** Reductions keep their axis, with size 1. */
  sum(axis: number): Tensor {
    return new Tensor('sum', [this], this.shape.with(axis, 1), { axis: this.axis(axis) });
  }
  max(axis: number): Tensor {
    return new Tensor('max', [this], this.shape.with(axis, 1), { axis: this.axis(axis) });
  }
  mean(axis: number): Tensor {
    return this.sum(axis).mul(1 / fixed(this.dim(axis)));
  }

  private axis(axis: number): number {
    return axis < 0 ? axis + this.rank : axis;
  }

  private binary(kind: 'add' | 'sub' | 'mul' | 'div' | 'maximum' | 'atMost', operand: Operand): Tensor {
    const other = typeof operand === 'number' ? scalar(operand) : operand;
    return new Tensor(kind, [this, other], broadcastShapes(this.shape, other.shape), {});
  }
}

export function input(name: string, shape: Shape, type: ElementType = 'float32'): Tensor {
  return new Tensor('input', [], shape, { name, type });
}

export function constant(
  data: Float32Array | Uint8Array,
  shape: readonly number[],
  isBorrowed = false,
): Tensor {
  return new Tensor('constant', [], shape, { data, isBorrowed });
}

/** A frozen matrix, from its float16 numbers or from its codes and scales. */
export function narrow(parts: readonly Tensor[], packing?: Packing): Tensor {
  const shape = packing ? [parts[0].dim(0), packing.columns] : parts[0].shape;
  return new Tensor('narrow', parts, shape, { packing });
}

export function scalar(value: number): Tensor {
  return constant(Float32Array.of(value), []);
}

export function concat(axis: number, parts: readonly Tensor[]): Tensor {
  const [first] = parts;
  if (parts.length === 1) return first;
  const shape = first.shape.with(axis, sumOfDims(parts.map((part) => part.dim(axis))));
  return new Tensor('concat', parts, shape, { axis: axis < 0 ? axis + first.rank : axis });
}

/** A size that must be known when the graph is built. */
export function fixed(dim: Dim): number {
  if (typeof dim === 'string') throw new Error(`The size "${dim}" is only known at run time.`);
  return dim;
}

/** Every node that `outputs` depend on, inputs first. The walk does not look behind a `boundary` node. */
export function topologicalOrder(outputs: readonly Tensor[], boundary?: (node: Tensor) => boolean): Tensor[] {
  const order: Tensor[] = [];
  const seen = new Set<Tensor>();
  // A whole-model graph is deeper than the call stack allows.
  const stack = outputs.toReversed().map((node) => ({ node, expanded: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    if (top.expanded) order.push(top.node);
    else if (!seen.has(top.node)) {
      seen.add(top.node);
      stack.push({ node: top.node, expanded: true });
      if (boundary?.(top.node)) continue;
      for (const node of top.node.inputs.toReversed()) stack.push({ node, expanded: false });
    }
  }
  return order;
}

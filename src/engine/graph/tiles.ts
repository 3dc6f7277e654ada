/**
 * Products by way of the CPU's convolution kernels, which are its fastest for few rows and read both operands in place.
 * They want a matrix's outputs in tiles of one vector register, [outputs / tile, inputs, tile], and give their result
 * as [outputs / tile, rows, tile].
 */
import { remembered } from '../../shared/remembered';
import type { Lowering } from './lowering';
import { roundUp } from './shape';
import { fixed, Tensor } from './tensor';

/** The runtime's operators for that layout. Not every processor has them: see `runtime/tile-size.ts`. */
const TILED_DOMAIN = 'com.microsoft.nchwc';

function filledUp(x: Tensor, axis: number, tile: number): Tensor {
  const size = fixed(x.dim(axis));
  return x.pad(axis, 0, roundUp(size, tile) - size, 0);
}

/** From [outputs, inputs], with zeros up to whole tiles on both sides. */
export function inTiles(matrix: Tensor, tile: number): Tensor {
  const whole = filledUp(filledUp(matrix, 0, tile), 1, tile);
  const [outputs, inputs] = whole.shape.map(fixed);
  return whole.reshape(outputs / tile, tile, inputs).transpose(0, 2, 1);
}

/** Gives a matrix that is `inTiles` under these dimensions. */
export type Tiles = (dims: number[]) => Tensor;

/** The same numbers in tiles, for rows that are only a few elementwise steps from a product. */
const twinOf = remembered((x: Tensor): Tensor | undefined => {
  if (x.is('tiledProduct')) return x;
  const source = x.inputs.at(0);
  if (source?.is('untile')) return source.dim(3) === x.dim(1) ? source.inputs[0] : undefined;
  if (!['silu', 'gelu', 'mul'].includes(x.kind)) return undefined;
  const inputs = x.inputs.flatMap((operand) => twinOf(operand) ?? []);
  return inputs.length === x.inputs.length ? new Tensor(x.kind, inputs, inputs[0].shape, {}) : undefined;
});

export class Tiling {
  /** To the kernels, ordinary rows are one line of pixels, each with a tile of channels. */
  private readonly asLine = remembered((x: Tensor) => {
    const whole = filledUp(x, 1, this.tile);
    return whole.reshape(1, this.tile, 1, `${fixed(whole.dim(1)) / this.tile}*${x.dim(0)}`);
  });

  constructor(readonly tile: number) {}

  /** x × `matrix`, plus `sum` if given. The result and `sum` are in tiles, and `x` may be. */
  product(x: Tensor, matrix: Tiles, [outputs, inputs]: readonly number[], sum?: Tensor): Tensor {
    const [width, depth] = [outputs, inputs].map((size) => roundUp(size, this.tile));
    const twin = twinOf(x);
    const stride = twin ? 1 : depth / this.tile;
    const operands = [
      twin ?? this.asLine(x),
      matrix([width, depth / stride, 1, stride]),
      ...(sum ? [sum] : []),
    ];
    return new Tensor('tiledProduct', operands, [1, width, 1, twin?.dim(3) ?? x.dim(0)], { stride });
  }
}

/** The first `width` outputs of a product, as an ordinary matrix. */
export function untile(y: Tensor, width: number): Tensor {
  return new Tensor('untile', [y], [1, 1, y.dim(3), width], {}).reshape(y.dim(3), width);
}

export const lowerTiledProduct: Lowering<'tiledProduct'> = (w, [x, matrix, sum], { attributes, shape }) => {
  const operands = [x, matrix, ...(sum ? ['', sum] : [])];
  const y = w.node('Conv', operands, { strides: [1, attributes.stride] }, TILED_DOMAIN);
  // A result that is known to be as large as its `sum` is written over it.
  return w.declare(y, shape);
};

export const lowerUntile: Lowering<'untile'> = (w, args, { shape }) =>
  w.node('ReorderOutput', args, { channels: fixed(shape[3]), channels_last: 1 }, TILED_DOMAIN);

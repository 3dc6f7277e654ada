/**
 * Products of 8-bit integers with one scale for each row of either side, which the CPU runs much faster than those with
 * a scale for each block. One scale cannot serve an outlier and the rest, so both sides are first stirred: an orthogonal
 * matrix mixes each run of inputs, which spreads the outlier out and leaves the product as it was.
 */
import { range } from '../../shared/range';
import { randomKey, uniform } from '../../shared/random';
import type { Lowering } from './lowering';
import { roundUp } from './shape';
import { constant, fixed, Tensor } from './tensor';

const RUN = 64;
const [ZERO, STEP] = [128, 1 / 127];

/** An entry of a Hadamard matrix, with rows of random sign so that inputs which are all alike do not add up to an outlier. */
function stirringWeight(i: number): number {
  const [row, column] = [Math.floor(i / RUN), i % RUN];
  const flips = (row & column).toString(2).replaceAll('0', '').length;
  return (-1) ** (flips + Number(uniform(randomKey('stirrer'), row) < 0.5)) / Math.sqrt(RUN);
}

/** Made on first use, as most processes never need it. */
let stirrer: Float32Array | undefined;

export const wholeRuns = (inputs: number): number => roundUp(inputs, RUN);

/** Stirred rows as `codes`, [rows, whole runs], and `peaks`, [rows, 1]. A number is (code − 128) × peak × `STEP`. */
type Rounded = Record<'codes' | 'peaks', Tensor>;

export function roundRows(x: Tensor): Rounded {
  const [rows, inputs] = [x.dim(0), fixed(x.dim(1))];
  const width = wholeRuns(inputs);
  stirrer ??= Float32Array.from(range(RUN * RUN), stirringWeight);
  const stirred = x
    .pad(1, 0, width - inputs, 0)
    .reshape(`${width / RUN}*${rows}`, RUN)
    .matmul(constant(stirrer, [RUN, RUN]))
    .reshape(rows, width);
  const peaks = new Tensor('abs', [stirred], stirred.shape, {}).max(1);
  return { codes: new Tensor('toCodes', [stirred.div(peaks)], stirred.shape, {}), peaks };
}

/** A matrix's rows as `codes`, and the `scales` of their products with other codes. */
export function roundMatrix(rows: Tensor): Record<'codes' | 'scales', Tensor> {
  const { codes, peaks } = roundRows(rows);
  // A maximum passes over a NaN, which a sum keeps.
  return { codes, scales: peaks.mul(STEP ** 2).add(rows.sum(1).mul(0)) };
}

/** The matrix's `codes` are [inputs, outputs], and its `scales` [outputs]. */
export function integerProduct(x: Rounded, codes: Tensor, scales: Tensor): Tensor {
  return new Tensor('integerProduct', [x.codes, codes, x.peaks, scales], [x.codes.dim(0), codes.dim(1)], {});
}

export const lowerToCodes: Lowering<'toCodes'> = (w, [x]) =>
  w.node('QuantizeLinear', [x, w.constant(Float32Array.of(STEP), []), w.constant(Uint8Array.of(ZERO), [])]);

/** Both sides are unsigned: without VNNI, the kernel for signed weights saturates. */
export const lowerIntegerProduct: Lowering<'integerProduct'> = (
  w,
  [x, codes, ...scales],
  { inputs: [, matrix] },
) => {
  const zero = w.constant(Uint8Array.of(ZERO), []);
  // Behind a Reshape it is no constant to the runtime, which would pack a second copy of one.
  const isBorrowed = matrix.is('constant') && matrix.attributes.isBorrowed;
  const held = isBorrowed ? w.node('Reshape', [codes, w.integers(matrix.shape)]) : codes;
  return w.fused('MatMulIntegerToFloat', [x, held, ...scales, zero, zero]);
};

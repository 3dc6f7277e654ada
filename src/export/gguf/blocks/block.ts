/** What the quantised types of GGML share: a run of weights is whole numbers, its levels, times a scale. */
import { halfBitsOf, toFloat32 } from '../../../engine/weights/numbers';
import { InputError } from '../../../shared/errors';

/** A block of `size` weights takes `bytes` bytes. `at` counts weights, and `place` counts bytes. */
export interface BlockType {
  size: number;
  bytes: number;
  pack(weights: Float32Array, at: number, out: Uint8Array, place: number): void;
  unpack(stored: Uint8Array, place: number, weights: Float32Array, at: number): void;
}

const HALVES = toFloat32(Uint16Array.from({ length: 0x10000 }, (_, bits) => bits).buffer, 'F16');

export function getHalf(bytes: Uint8Array, place: number): number {
  return HALVES[bytes[place] | (bytes[place + 1] << 8)];
}

const single = new Float32Array(1);
const singleBits = new Int32Array(single.buffer);

/** Gives the value as it was stored. */
export function putHalf(bytes: Uint8Array, place: number, value: number): number {
  single[0] = value;
  const bits = halfBitsOf(singleBits[0]);
  if ((bits & 0x7c00) === 0x7c00)
    throw new InputError('The model has a weight that is too large to quantise. Choose f32.');
  bytes[place] = bits;
  bytes[place + 1] = bits >> 8;
  return HALVES[bits];
}

/** The levels of the block that is being packed, each counted from its type's lowest. */
export const levels = new Uint8Array(256);

/** The value that is furthest from zero, with its sign. */
export function extreme(values: Float32Array, at: number, count: number): number {
  let low = 0;
  let high = 0;
  for (let i = at; i < at + count; i++) {
    if (values[i] < low) low = values[i];
    if (values[i] > high) high = values[i];
  }
  return -low > high ? low : high;
}

/** Of the last `roundAboutZero`: the best scale for its levels, and by how much that lowers the sum of squares. */
export const fit = { scale: 0.5, gain: 0.5 };

/** Rounds `count` weights to multiples of `step` from `-half` to `half - 1`, into `levels` from `first` on. */
export function roundAboutZero(
  weights: Float32Array,
  at: number,
  count: number,
  step: number,
  half: number,
  first: number,
): void {
  const inverse = step === 0 ? 0 : 1 / step;
  const shift = half + 0.5;
  const top = 2 * half - 1;
  let products = 0;
  let squares = 0;
  for (let i = 0; i < count; i++) {
    const weight = weights[at + i];
    let level = (weight * inverse + shift) | 0;
    if (level > top) level = top;
    if (level < 0) level = 0;
    levels[first + i] = level;
    products += weight * (level - half);
    squares += (level - half) * (level - half);
  }
  fit.scale = squares === 0 ? 0 : products / squares;
  fit.gain = fit.scale * products;
}

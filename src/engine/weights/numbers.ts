import { InputError } from '../../shared/errors';

/** The float types that weights may be stored in, with their size in bytes. */
export const FLOAT_BYTES = { F32: 4, F16: 2, BF16: 2 } as const;
export type FloatType = keyof typeof FLOAT_BYTES;

let halfTable: Float32Array | undefined;

function halfToFloat(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = (bits & 0x3ff) / 1024;
  if (exponent === 0) return sign * fraction * 2 ** -14;
  if (exponent === 0x1f) return fraction ? NaN : sign * Infinity;
  return sign * (1 + fraction) * 2 ** (exponent - 15);
}

const bitsOf = (data: Float32Array): Int32Array => new Int32Array(data.buffer, data.byteOffset, data.length);

/** Two at a time, which is twice as fast. */
function widenBfloat16(buffer: ArrayBuffer, bits: Int32Array): void {
  const count = bits.length >> 1;
  const pairs = new Int32Array(buffer, 0, count);
  for (let i = 0; i < count; i++) {
    const pair = pairs[i];
    bits[2 * i] = pair << 16;
    bits[2 * i + 1] = pair & ~0xffff;
  }
  if (bits.length % 2 === 1) bits[2 * count] = new Uint16Array(buffer)[2 * count] << 16;
}

function widenFloat16(halves: Uint16Array, result: Float32Array): void {
  const table = (halfTable ??= Float32Array.from({ length: 0x10000 }, (_, bits) => halfToFloat(bits)));
  for (let i = 0; i < halves.length; i++) result[i] = table[halves[i]];
}

/** Fills `result` with the 16-bit floats of `buffer`. */
export function widen(buffer: ArrayBuffer, type: 'F16' | 'BF16', result: Float32Array): void {
  if (type === 'BF16') widenBfloat16(buffer, bitsOf(result));
  else widenFloat16(new Uint16Array(buffer), result);
}

/** Widens stored floats. Float32 data is returned as a view of the same buffer. */
export function toFloat32(buffer: ArrayBuffer, type: FloatType): Float32Array {
  if (type === 'F32') return new Float32Array(buffer);
  const result = new Float32Array(buffer.byteLength / FLOAT_BYTES[type]);
  widen(buffer, type, result);
  return result;
}

/** Drops the low bits of a whole number, rounding to the nearest and a tie to the even. */
function roundOff(bits: number, dropped: number): number {
  return (bits + (1 << (dropped - 1)) - 1 + ((bits >>> dropped) & 1)) >>> dropped;
}

/** From the bits of a float32 to those of the nearest float16. */
export function halfBitsOf(bits: number): number {
  const sign = (bits >>> 16) & 0x8000;
  const magnitude = bits & 0x7fffffff;
  if (magnitude > 0x7f800000) return sign | 0x7e00;
  const exponent = magnitude >>> 23;
  if (exponent > 112) return sign | Math.min(roundOff(magnitude - (112 << 23), 13), 0x7c00);
  return exponent < 102 ? sign : sign | roundOff((magnitude & 0x7fffff) | 0x800000, 126 - exponent);
}

/** Float16 bit patterns, rounded to nearest even. What is too large becomes infinity. */
export function toFloat16(data: Float32Array): Uint16Array {
  const bits = bitsOf(data);
  const result = new Uint16Array(bits.length);
  for (let i = 0; i < bits.length; i++) result[i] = halfBitsOf(bits[i]);
  return result;
}

function toBfloat16(data: Float32Array): Uint16Array {
  const bits = bitsOf(data);
  const result = new Uint16Array(bits.length);
  for (let i = 0; i < bits.length; i++) result[i] = roundOff(bits[i], 16);
  return result;
}

/** The least size that rounds to infinity. */
const OVERFLOW = { F32: Infinity, F16: 65_520, BF16: 2 ** 128 - 2 ** 119 };

/** The bytes to store for the tensor `name`; for float32, a view of `data`. Refuses what would not be finite. */
export function fromFloat32(data: Float32Array, type: FloatType, name: string): Uint8Array {
  const limit = OVERFLOW[type];
  for (let i = 0; i < data.length; i++) {
    if (Math.abs(data[i]) < limit) continue;
    throw new InputError(
      Number.isFinite(data[i])
        ? `${name} holds ${data[i].toPrecision(6)}, which is too large for ${type.toLowerCase()}. Choose f32.`
        : `${name} holds ${data[i]}, so the model is damaged. Choose another checkpoint, or get the base model again.`,
    );
  }
  const stored = type === 'F32' ? data : type === 'F16' ? toFloat16(data) : toBfloat16(data);
  return new Uint8Array(stored.buffer, stored.byteOffset, stored.byteLength);
}

const TILE = 32;

/** Writes a band of a matrix's rows, from row `first`, into its transpose. The tiles stay in the processor's cache. */
export function transposeBand<Numbers extends Float32Array | Uint8Array>(
  band: Numbers,
  columns: number,
  first: number,
  result: Numbers,
): void {
  const [height, rows] = [(band.length / columns) | 0, (result.length / columns) | 0];
  for (let top = 0; top < height; top += TILE) {
    const count = Math.min(TILE, height - top);
    for (let column = 0; column < columns; column++) {
      let from = top * columns + column;
      const start = column * rows + first + top;
      for (let to = start; to < start + count; to++, from += columns) result[to] = band[from];
    }
  }
}

/** Turns a [rows, columns] matrix into [columns, rows]. */
export function transposed(data: Float32Array, rows: number, columns: number): Float32Array {
  const result = new Float32Array(rows * columns);
  transposeBand(data, columns, 0, result);
  return result;
}

import { expect, test } from 'vitest';
import { fromFloat32, toFloat16, toFloat32 } from '../../src/engine/weights/numbers';

const narrowed = (values: ArrayLike<number>, type) =>
  new Uint16Array(fromFloat32(Float32Array.from(values), type, 'w').buffer);

test.each([
  ['F16', 0x7c00],
  ['BF16', 0x7f80],
])('%s keeps each of its numbers, and rounds to the nearest with ties to even', (type, infinity) => {
  const patterns = Uint16Array.from({ length: infinity }, (_, bits) => bits);
  const values = toFloat32(patterns.buffer, type);
  const wrong = (got: Uint16Array, wanted: (bits: number) => number) =>
    got.findIndex((bits, i) => bits !== wanted(i));
  expect(wrong(narrowed(values, type), (bits) => bits)).toBe(-1);
  expect(
    wrong(
      narrowed(
        values.map((value) => -value),
        type,
      ),
      (bits) => bits | 0x8000,
    ),
  ).toBe(-1);

  const ties = values.slice(1).map((above, i) => values[i] + (above - values[i]) / 2);
  const nudged = (by: number) =>
    new Float32Array(new Int32Array(ties.buffer).map((bits) => bits + by).buffer);
  expect(wrong(narrowed(ties, type), (bits) => bits + (bits % 2))).toBe(-1);
  expect(wrong(narrowed(nudged(-1), type), (bits) => bits)).toBe(-1);
  expect(wrong(narrowed(nudged(1), type), (bits) => bits + 1)).toBe(-1);
});

test('what would not be finite is refused', () => {
  expect([...narrowed([65_519.99, 1e-30], 'F16')]).toEqual([0x7bff, 0]);
  expect(() => narrowed([1, -65_520], 'F16')).toThrow(/w holds -65520.0, which is too large for f16/);
  expect(() => narrowed([3.4e38], 'BF16')).toThrow(/too large for bf16/);
  expect(() => narrowed([NaN], 'F32')).toThrow(/w holds NaN/);
  expect([...toFloat16(Float32Array.of(1e9, -Infinity, NaN))]).toEqual([0x7c00, 0xfc00, 0x7e00]);
});

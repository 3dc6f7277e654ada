import { expect, test } from 'vitest';
import { BAND_NUMBERS, readTransposed } from '../../src/engine/weights/bands';
import { fromFloat32 } from '../../src/engine/weights/numbers';
import { decodeSafetensors, safetensorsHeader } from '../../src/engine/weights/safetensors';

test.each(['F32', 'F16', 'BF16'] as const)(
  'a %s matrix of several bands and odd sizes is read exactly',
  (type) => {
    const [rows, columns] = [1001, 163];
    expect(rows * columns).toBeGreaterThan(2 * BAND_NUMBERS);
    // Whole numbers below 256 are exact in every type.
    const at = (row: number, column: number) => ((row * 31 + column * 7) % 509) - 254;
    const data = new Float32Array(rows * columns).map((_, i) => at(Math.floor(i / columns), i % columns));
    const header = safetensorsHeader([['w', { dims: [rows, columns] }]], type);
    const stored = decodeSafetensors(Buffer.concat([header, fromFloat32(data, type, 'w')]), 'file').get('w');

    expect(stored.read().join()).toBe(data.join());
    expect(stored.read(3, 501).join()).toBe(data.subarray(3 * columns, 504 * columns).join());
    expect(readTransposed(stored).join()).toBe(data.map((_, i) => at(i % rows, Math.floor(i / rows))).join());
  },
);

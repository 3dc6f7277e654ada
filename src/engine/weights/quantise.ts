/** Weights in blocks of small integers with one scale each, in the layout of ONNX Runtime's MatMulNBits. */

export const BLOCK = 32;
export type Bits = 4 | 8;

export interface Quantised {
  /** [rows, blocks, BLOCK × bits / 8]. A weight is (code − 2^(bits − 1)) × scale. The low four bits come first. */
  codes: Uint8Array;
  /** [rows, blocks]. */
  scales: Float32Array;
}

export function blockCount(columns: number): number {
  return Math.ceil(columns / BLOCK);
}

export function emptyQuantised(rows: number, columns: number, bits: Bits): Quantised {
  const blocks = rows * blockCount(columns);
  return { codes: new Uint8Array((blocks * BLOCK * bits) / 8), scales: new Float32Array(blocks) };
}

/**
 * Quantises whole rows into `target`, from its row `first` on. A row's last block is filled up with zeros.
 * A block's extreme gets the lowest code, which has no positive twin; the scale is then refitted by least squares.
 */
export function quantiseRows(
  data: Float32Array,
  columns: number,
  bits: Bits,
  { codes, scales }: Quantised,
  first = 0,
): void {
  const zero = 1 << (bits - 1);
  const top = 2 * zero - 1;
  const blockCodes = new Uint8Array(BLOCK);
  let block = first * blockCount(columns);
  for (let row = 0; row < data.length; row += columns) {
    for (let start = row; start < row + columns; start += BLOCK, block++) {
      const length = Math.min(BLOCK, row + columns - start);
      let least = 0;
      let most = 0;
      for (let i = 0; i < length; i++) {
        const x = data[start + i];
        if (x < least) least = x;
        if (x > most) most = x;
      }
      const extreme = most > -least ? most : least;
      const inverse = extreme === 0 ? 0 : -zero / extreme;
      let along = 0;
      let squares = 0;
      for (let i = 0; i < length; i++) {
        const x = data[start + i];
        const code = Math.min(top, (x * inverse + zero + 0.5) | 0);
        blockCodes[i] = code;
        along += x * (code - zero);
        squares += (code - zero) * (code - zero);
      }
      if (length < BLOCK) blockCodes.fill(zero, length);
      scales[block] = along / Math.max(1, squares);
      if (bits === 8) codes.set(blockCodes, block * BLOCK);
      else {
        const at = (block * BLOCK) / 2;
        for (let i = 0; i < BLOCK / 2; i++) codes[at + i] = blockCodes[2 * i] | (blockCodes[2 * i + 1] << 4);
      }
    }
  }
}

import { discard } from '../runtime/value';
import { transposeBand } from './numbers';
import type { StoredTensor } from './safetensors';

/** Touching fresh memory costs more than converting it, so what is only passed through is small enough to be reused. */
export const BAND_NUMBERS = 2 ** 16;
/** A band's share of each row of the transpose fills whole cache lines. */
const LEAST_ROWS = 32;

/** Reads a [rows, columns] matrix as [columns, rows]. */
export function readTransposed(stored: StoredTensor): Float32Array {
  const [rows, columns] = stored.dims;
  const result = new Float32Array(rows * columns);
  const height = LEAST_ROWS * Math.ceil(BAND_NUMBERS / (LEAST_ROWS * columns));
  for (let first = 0; first < rows; first += height) {
    const band = stored.read(first, Math.min(height, rows - first));
    transposeBand(band, columns, first, result);
    discard(band);
  }
  return result;
}

/** The names that Transformers.js looks for. */
import type { Quant } from '../../shared/export';

export const SUBFOLDER = 'onnx';

/** Each number type's `dtype` in Transformers.js, and the file which that selects. */
export const VARIANTS = {
  f32: { dtype: 'fp32', file: 'model.onnx' },
  q4: { dtype: 'q4', file: 'model_q4.onnx' },
} as const satisfies Record<Quant<'onnx'>, object>;

export function dataFileName(modelFile: string, index: number): string {
  return `${modelFile}_data${index === 0 ? '' : `_${index}`}`;
}

/** The cache goes in as `past_key_values.0.key` and comes out, with the new tokens, as `present.0.key`. */
export const PAST = 'past_key_values';
export const PRESENT = 'present';

/** An empty cache is made from the inputs' declared shapes, where only the batch's size is known by name. */
export const BATCH = 'batch_size';
export const FRESH = 'sequence_length';
export const CACHED = 'past_sequence_length';
export const TOTAL = `${CACHED}+${FRESH}`;
/** The new tokens of all rows, as a family's functions see them. */
export const TOKENS = `${BATCH}*${FRESH}`;

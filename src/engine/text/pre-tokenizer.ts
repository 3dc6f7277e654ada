interface Step {
  type?: string;
  pretokenizers?: unknown[];
  individual_digits?: boolean;
  use_regex?: boolean;
  add_prefix_space?: boolean;
}

export const GPT2_WORDS = String.raw`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`;

export function splitOn(pattern: string): object {
  return { type: 'Split', pattern: { Regex: pattern }, behavior: 'Isolated', invert: false };
}

/**
 * The JavaScript library's built-in steps use JavaScript's idea of a digit and of a space, which differs
 * from that of the Rust library behind Transformers (on `½` or U+FEFF, say). Its `Split` step does
 * translate them, so the built-in steps are spelt out with it.
 */
export function withUnicodeClasses(preTokenizer: unknown): unknown {
  const step = preTokenizer as Step | null;
  if (step?.type === 'Sequence')
    return { ...step, pretokenizers: step.pretokenizers?.map(withUnicodeClasses) };
  if (step?.type === 'Digits') return splitOn(step.individual_digits ? '\\p{N}' : '\\p{N}+');
  if (step?.type === 'ByteLevel' && step.use_regex !== false && !step.add_prefix_space) {
    return { type: 'Sequence', pretokenizers: [splitOn(GPT2_WORDS), { ...step, use_regex: false }] };
  }
  return preTokenizer;
}

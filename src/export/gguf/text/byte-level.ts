/** Byte-level BPE. A GGUF file cannot spell out how words are cut: it names one of the ways built into llama.cpp. */
import { isDeepStrictEqual } from 'node:util';
import { GPT2_WORDS, splitOn, withUnicodeClasses } from '../../../engine/text/pre-tokenizer';
import { refuse } from '../refusal';
import { stepsOf, type Parts, type Step } from './steps';

const ENDINGS = "(?i:'s|'t|'re|'ve|'m|'ll|'d)";
const LEAD = String.raw`[^\r\n\p{L}\p{N}]?`;
const SPACES = String.raw`\s*[\r\n]+|\s+(?!\S)|\s+`;
const UPPER = String.raw`[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`;
const LOWER = String.raw`[\p{Ll}\p{Lm}\p{Lo}\p{M}]`;
const DIGIT = String.raw`\p{N}`;

const words = (digits: string): string =>
  String.raw`${ENDINGS}|${LEAD}\p{L}+|${digits}| ?[^\s\p{L}\p{N}]+[\r\n]*|${SPACES}`;

const casedWords = (ending: string, digits: string): string =>
  String.raw`${LEAD}${UPPER}*${LOWER}+${ending}|${LEAD}${UPPER}+${LOWER}*${ending}|${digits}| ?[^\s\p{L}\p{N}]+[\r\n/]*|${SPACES}`;

/** By `tokenizer.ggml.pre`. With `wholeWords`, a word that is a token is taken without merging. */
export const WORD_RULES: Record<string, { splits: string[]; wholeWords: boolean }> = {
  'gpt-2': { splits: [GPT2_WORDS], wholeWords: false },
  smollm: { splits: [DIGIT, GPT2_WORDS], wholeWords: false },
  qwen2: { splits: [words(DIGIT)], wholeWords: false },
  'llama-bpe': { splits: [words(`${DIGIT}{1,3}`)], wholeWords: true },
  dbrx: { splits: [words(`${DIGIT}{1,3}`)], wholeWords: false },
  tekken: { splits: [casedWords('', DIGIT)], wholeWords: true },
  'gpt-4o': { splits: [casedWords(`${ENDINGS}?`, `${DIGIT}{1,3}`)], wholeWords: false },
};

/** Phi-4 keeps only the matches of a pattern that matches everything, which comes to the same as isolating them. */
function patternOf({ type, pattern, behavior, invert }: Step): string | undefined {
  const isolates = type === 'Split' && behavior === (invert ? 'Removed' : 'Isolated');
  return isolates ? pattern?.Regex?.replaceAll('\r', '\\r').replaceAll('\n', '\\n') : undefined;
}

export function isByteLevel(preTokenizer: unknown): boolean {
  return stepsOf(preTokenizer).some(({ type }) => type === 'ByteLevel');
}

/** The name of llama.cpp's equal of a pre-tokenizer. */
export function wordRuleFor(preTokenizer: unknown, wholeWords: boolean): string {
  const steps = stepsOf(withUnicodeClasses(preTokenizer));
  const last = steps.pop();
  const splits = steps.map(patternOf);
  const alike =
    last?.type === 'ByteLevel' && !last.add_prefix_space
      ? Object.keys(WORD_RULES).filter((name) => isDeepStrictEqual(WORD_RULES[name].splits, splits))
      : [];
  return (
    alike.find((name) => WORD_RULES[name].wholeWords === wholeWords) ??
    alike.at(0) ??
    refuse(
      'its pre-tokenizer cuts words in none of the ways that we know llama.cpp to have ' +
        `(${Object.keys(WORD_RULES).join(', ')}), so the file would read prompts differently from training`,
    )
  );
}

/** Where llama.cpp's version of `rule` is only near to the tokenizer's own. */
export function ruleNotes(rule: string, wholeWords: boolean): string[] {
  const own = WORD_RULES[rule];
  const notes = [
    own.wholeWords !== wholeWords &&
      "llama.cpp does not follow this tokenizer's ignore_merges, so it may cut a rare word differently.",
    own.splits.some((split) => split.includes(UPPER)) &&
      'For this tokenizer, llama.cpp ends a word at a combining mark and knows only the capitals A to Z. It may cut ' +
        'scripts such as Khmer, Hindi and Thai differently from training, which the read-back does not show.',
  ];
  return notes.filter((note) => note !== false);
}

/** The parts of a tokenizer.json that does what llama.cpp does under the name `rule`. */
export function byteLevelParts(rule: string, vocab: object, merges: string[]): Parts {
  const { splits, wholeWords } = WORD_RULES[rule];
  const bytes = { type: 'ByteLevel', add_prefix_space: false, use_regex: false };
  return {
    normalizers: [],
    pre_tokenizer: { type: 'Sequence', pretokenizers: [...splits.map(splitOn), bytes] },
    decoder: bytes,
    model: { type: 'BPE', vocab, merges, ignore_merges: wholeWords },
  };
}

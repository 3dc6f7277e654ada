/**
 * SentencePiece BPE, which llama.cpp calls "llama". It has no list of merges: of all neighbours that together
 * are a token, those with the highest score join first.
 */
import { refuse } from '../refusal';
import type { Bpe, Parts, Step } from './steps';

export const SPACE = '▁';
export const BYTE_TOKEN = /^<0x[0-9A-F]{2}>$/;

/** Which stretches of text between added tokens get a space in front. `unspaced` are those that have none. */
export type Prefixing = 'none' | 'first' | 'unspaced' | 'all';

const SCHEMES: Record<string, Prefixing> = { never: 'none', first: 'first', always: 'unspaced' };

const isReplace = ({ type, pattern, content }: Step): boolean =>
  type === 'Replace' && pattern?.String === ' ' && content === SPACE;

/** Refuses steps that llama.cpp's tokenizer has no equal of. */
export function prefixingOf(normalizers: Step[], preTokenizers: Step[], model: Bpe): Prefixing {
  const replaces = normalizers.some(isReplace);
  let prefixing: Prefixing = 'none';
  for (const step of [...normalizers, ...preTokenizers]) {
    if (step.type === 'Prepend' && step.prepend === SPACE) {
      prefixing = 'all';
    } else if (step.type === 'Metaspace' && step.replacement === SPACE) {
      if (step.split !== false && model.merges.some(([, right]) => right.startsWith(SPACE))) {
        refuse('its tokenizer never merges across a space, and llama.cpp would');
      }
      const scheme = step.prepend_scheme ?? (step.add_prefix_space === false ? 'never' : 'always');
      if (prefixing === 'none') prefixing = SCHEMES[scheme as string];
    } else if (!isReplace(step) && !(replaces && step.type === 'Split' && step.pattern?.String === ' ')) {
      // Gemma splits at spaces only once there are none left.
      refuse(`llama.cpp has no equal of the ${step.type ?? 'unnamed'} step of its tokenizer`);
    }
  }
  const marksSpaces = replaces || preTokenizers.some(({ type }) => type === 'Metaspace');
  if (!marksSpaces || !model.byte_fallback) {
    refuse('its tokenizer is neither byte-level nor SentencePiece BPE with a token for each byte');
  }
  return prefixing;
}

/** llama.cpp puts a space before every stretch or before none. This finds which suits the stretches of a chat. */
export function prefixesAll(prefixing: Prefixing, stretches: string[]): boolean {
  const wanted = stretches.flatMap((text, index) => {
    if (text === '') return [];
    if (prefixing === 'first') return index === 0;
    return prefixing === 'unspaced' ? !text.startsWith(' ') : prefixing === 'all';
  });
  if (new Set(wanted).size > 1) {
    refuse(
      'its tokenizer puts a space before some parts of a chat, and llama.cpp can do so only before all or none',
    );
  }
  return wanted.includes(true);
}

/** A token's score falls with the rank of the first merge that makes it. */
export function scoresOf({ merges }: Bpe): Map<string, number> {
  const scores = new Map<string, number>();
  for (const [left, right] of merges)
    if (!scores.has(left + right)) scores.set(left + right, -1 - scores.size);
  return scores;
}

/**
 * Gemma's runs of line breaks and of tabs are added tokens, and Ollama would match the shortest of those first.
 * Where a run of every length is one, and no other token holds the character, they can be ordinary tokens instead:
 * merging the longer first gives the same ids. This finds them.
 */
export function mergeableRuns(tokens: readonly string[], added: ReadonlySet<string>): string[] {
  return ['\n', '\t'].flatMap((letter) => {
    const runs = tokens.filter((token) => token.includes(letter)).sort((a, b) => a.length - b.length);
    const isLadder = runs.every((run, i) => run === letter.repeat(i + 1) && (i === 0 || added.has(run)));
    return isLadder ? runs : [];
  });
}

/** The parts of a tokenizer.json that does what llama.cpp does with these tokens and scores. */
export function sentencePieceParts(
  vocab: Record<string, number>,
  scores: number[],
  addsPrefix: boolean,
): Parts {
  const ids = new Map(Object.entries(vocab));
  const merges: string[][] = [];
  for (const [token] of [...ids].sort(([, a], [, b]) => scores[b] - scores[a])) {
    for (let at = token.length - 1; at > 0; at--) {
      const pair = [token.slice(0, at), token.slice(at)];
      if (ids.has(pair[0]) && ids.has(pair[1])) merges.push(pair);
    }
  }
  const replace = (from: string, content: string): Step => ({
    type: 'Replace',
    pattern: { String: from },
    content,
  });
  const prefix = addsPrefix ? [{ type: 'Prepend', prepend: SPACE }] : [];
  return {
    normalizers: [...prefix, replace(' ', SPACE)],
    pre_tokenizer: null,
    decoder: {
      type: 'Sequence',
      decoders: [replace(SPACE, ' '), { type: 'ByteFallback' }, { type: 'Fuse' }],
    },
    model: { type: 'BPE', vocab, merges, byte_fallback: true },
  };
}

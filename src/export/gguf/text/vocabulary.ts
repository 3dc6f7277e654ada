/** The tokens of tokenizer.json as llama.cpp's metadata. */
import type { AddedToken, Definition } from '../../../engine/text/files';
import type { Metadata } from '../header';
import { refuse } from '../refusal';
import { isByteLevel, ruleNotes, wordRuleFor } from './byte-level';
import { TOKEN_TYPES } from './conventions';
import { BYTE_TOKEN, mergeableRuns, prefixesAll, prefixingOf, scoresOf, SPACE } from './sentencepiece';
import { bpeOf, stepsOf, type Bpe, type Step } from './steps';

export interface Described {
  /** Its keys go below `tokenizer.ggml`. */
  metadata: Metadata;
  tokens: string[];
  notes: string[];
}

/** Below the score of any merge. */
const NO_MERGE = -1e9;

/** One for each row of the embedding. Rows without a token get a name, because all names must differ. */
function listTokens(model: Bpe, added: AddedToken[], size: number): { tokens: string[]; types: Int32Array } {
  const tokens = Array.from({ length: size }, (_, id) => `[PAD${id}]`);
  const types = new Int32Array(size).fill(TOKEN_TYPES.unused);
  const ids = new Map([
    ...Object.entries(model.vocab),
    ...added.map(({ content, id }) => [content, id] as const),
  ]);
  const put = (token: string, id: number, type: number): void => {
    if (id >= size) return;
    tokens[id] = token;
    types[id] = type;
  };
  for (const [token, id] of ids) {
    put(token, id, model.byte_fallback && BYTE_TOKEN.test(token) ? TOKEN_TYPES.byte : TOKEN_TYPES.normal);
  }
  for (const { content, id, special } of added) {
    if (ids.get(content) === id) put(content, id, TOKEN_TYPES[special ? 'control' : 'userDefined']);
  }
  return { tokens, types };
}

function byteLevel(definition: Definition, model: Bpe, normalizers: Step[], size: number): Described {
  if (normalizers.length > 0) {
    refuse(`llama.cpp has no equal of the ${normalizers[0].type ?? 'unnamed'} step of its tokenizer`);
  }
  const wholeWords = model.ignore_merges === true;
  const pre = wordRuleFor(definition.pre_tokenizer, wholeWords);
  const { tokens, types } = listTokens(model, definition.added_tokens, size);
  const merges = model.merges.map((pair) => pair.join(' '));
  return {
    metadata: { model: 'gpt2', pre, tokens, token_type: types, merges },
    tokens,
    notes: ruleNotes(pre, wholeWords),
  };
}

function sentencePiece(
  definition: Definition,
  model: Bpe,
  normalizers: Step[],
  size: number,
  chat: string,
): Described {
  const prefixing = prefixingOf(normalizers, stepsOf(definition.pre_tokenizer), model);
  const added = definition.added_tokens;
  const { tokens, types } = listTokens(model, added, size);
  const scores = scoresOf(model);
  for (const { id, content, special } of added) {
    // Gemma lists runs of spaces as added tokens, but it is by merging that a text reaches them.
    if (!special && content.includes(SPACE) && scores.has(content)) types[id] = TOKEN_TYPES.normal;
  }
  const unknown = tokens.indexOf(model.unk_token ?? '');
  if (unknown >= 0) types[unknown] = TOKEN_TYPES.unknown;

  const stretches = added.reduce(
    (texts, { content }) => texts.flatMap((text) => text.split(content)),
    [chat],
  );
  const prefixes = prefixesAll(prefixing, stretches);
  const plain = new Set(added.filter(({ special }) => !special).map(({ content }) => content));
  for (const run of prefixes ? [] : mergeableRuns(tokens, plain)) {
    types[tokens.indexOf(run)] = TOKEN_TYPES.normal;
    scores.set(run, run.length);
  }
  return {
    metadata: {
      model: 'llama',
      pre: 'default',
      tokens,
      token_type: types,
      scores: Float32Array.from(tokens, (token) => scores.get(token) ?? NO_MERGE),
      unknown_token_id: unknown < 0 ? undefined : unknown,
      add_space_prefix: prefixes,
    },
    tokens,
    notes: [],
  };
}

/** `size` is the model's vocabulary, and `chat` a rendered one. Refuses what llama.cpp would tokenise otherwise. */
export function describeVocabulary(definition: Definition, size: number, chat: string): Described {
  const model = bpeOf(definition);
  const all = stepsOf(definition.normalizer);
  // Nearly all text is in this form already.
  const normalizers = all.filter(({ type }) => type !== 'NFC');
  const described = isByteLevel(definition.pre_tokenizer)
    ? byteLevel(definition, model, normalizers, size)
    : sentencePiece(definition, model, normalizers, size, chat);
  if (normalizers.length < all.length) {
    // llama.cpp ignores this entry. It tells the read-back to follow the advice.
    described.metadata.expects_nfc = true;
    described.notes.push(
      'llama.cpp does not join a letter and a separate accent into one character, as this tokenizer does. ' +
        'Send it text in Unicode form NFC, which is what keyboards write.',
    );
  }
  return described;
}

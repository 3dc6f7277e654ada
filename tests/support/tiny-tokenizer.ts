import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gemma3, mistral, phi3 } from './tiny-sentencepiece';
import { CHATML, LLAMA3 } from './tiny-templates';

export { CHATML };

export interface TinyTokenizer {
  /** By id. */
  tokens: string[];
  added: { content: string; special: boolean; rstrip?: boolean }[];
  /** The parts of tokenizer.json. */
  steps: { normalizer: object | null; pre_tokenizer: object | null; decoder: object; model: object };
  config: { bos_token: string; eos_token: string; [key: string]: unknown };
  addBos: boolean;
  chatTemplate: string | null;
}

const SPECIAL = ['<|endoftext|>', '<|im_start|>', '<|im_end|>'];
/** Added but not special, as in Qwen3. */
const ADDED = ['<think>', '</think>'];
const MERGES = [
  ...['e r', 'u s', 'us er', 's t', 'a n', 'an t', 'a s', 's i', 'as si', 'assi st', 'assist ant'],
  ...['s y', 'e m', 'sy st', 'syst em', 'Ġ t', 'h e', 'Ġt he', 'i n', 'o n', 'e s', 'Y es', 'N o', 'Ċ Ċ'],
].map((pair) => pair.split(' '));

/** GPT-2's printable stand-in for each byte. */
function byteSymbols(): string[] {
  let next = 256;
  return Array.from({ length: 256 }, (_, byte) => {
    const printable = (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
    return String.fromCharCode(printable ? byte : next++);
  });
}

const BYTE_LEVEL = { type: 'ByteLevel', add_prefix_space: false, trim_offsets: false, use_regex: true };

/** Ids 0 to 2 are the first special tokens, byte `b` is `3 + b`, then come merges, think tags and other specials. */
function byteLevel(special = SPECIAL, steps = {}, ignoreMerges = false): TinyTokenizer {
  const merged = MERGES.map((pair) => pair.join(''));
  const tokens = [...special.slice(0, 3), ...byteSymbols(), ...merged, ...ADDED, ...special.slice(3)];
  const vocab = Object.fromEntries(tokens.map((token, id) => [token, id]));
  const [bos, , eos] = special;
  return {
    tokens,
    added: [...special, ...ADDED].map((content) => ({ content, special: special.includes(content) })),
    steps: {
      normalizer: null,
      pre_tokenizer: BYTE_LEVEL,
      decoder: BYTE_LEVEL,
      model: { type: 'BPE', vocab, merges: MERGES, ...(ignoreMerges && { ignore_merges: true }) },
      ...steps,
    },
    config: { tokenizer_class: 'PreTrainedTokenizerFast', bos_token: bos, eos_token: eos, pad_token: bos },
    addBos: false,
    chatTemplate: CHATML,
  };
}

/** Llama 3 and Qwen cut words alike, but for how many digits they keep together. */
function wordsWith(digits: string): object {
  const Regex = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|${digits}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
  const split = { type: 'Split', pattern: { Regex }, behavior: 'Isolated', invert: false };
  return { type: 'Sequence', pretokenizers: [split, { ...BYTE_LEVEL, use_regex: false }] };
}

const LLAMA3_SPECIAL = [
  '<|begin_of_text|>',
  '<|end_of_text|>',
  '<|eot_id|>',
  '<|start_header_id|>',
  '<|end_header_id|>',
];

const qwen = () => byteLevel(SPECIAL, { normalizer: { type: 'NFC' }, pre_tokenizer: wordsWith('\\p{N}') });

/** By the keys of `tinyConfigs`. */
export const tinyTokenizers = {
  llama: () => byteLevel(),
  llama3: () => ({
    ...byteLevel(LLAMA3_SPECIAL, { pre_tokenizer: wordsWith('\\p{N}{1,3}') }, true),
    addBos: true,
    chatTemplate: LLAMA3,
  }),
  qwen2: qwen,
  qwen3: qwen,
  gpt2: () => ({ ...byteLevel(), chatTemplate: null }),
  gemma3,
  mistral,
  phi3,
} satisfies Record<string, () => TinyTokenizer>;

export interface TinyTokenizerOptions {
  /** By default `llama`: a byte-level BPE with ChatML, like SmolLM2's. */
  kind?: keyof typeof tinyTokenizers;
  /** Null makes a base model's tokenizer. */
  chatTemplate?: string | null;
  /** Puts BOS before every text. */
  addBos?: boolean;
  padIsEos?: boolean;
}

function openingWith(bos: string | undefined, id: number): object {
  const opening = bos === undefined ? [] : [{ SpecialToken: { id: bos, type_id: 0 } }];
  const [first, second] = ['A', 'B'].map((name) => ({ Sequence: { id: name, type_id: 0 } }));
  return {
    type: 'TemplateProcessing',
    single: [...opening, first],
    pair: [...opening, first, second],
    special_tokens: bos === undefined ? {} : { [bos]: { id: bos, ids: [id], tokens: [bos] } },
  };
}

export function writeTinyTokenizer(folder: string, options: TinyTokenizerOptions = {}): void {
  const { tokens, added, steps, config, ...usual } = tinyTokenizers[options.kind ?? 'llama']();
  const { chatTemplate = usual.chatTemplate, addBos = usual.addBos, padIsEos = false } = options;
  const flags = { single_word: false, lstrip: false, rstrip: false, normalized: false };
  const tokenizer = {
    version: '1.0',
    truncation: null,
    padding: null,
    added_tokens: added
      .map((token) => ({ id: tokens.indexOf(token.content), ...flags, ...token }))
      .sort((a, b) => a.id - b.id),
    post_processor:
      steps.decoder === BYTE_LEVEL && !addBos
        ? BYTE_LEVEL
        : openingWith(addBos ? config.bos_token : undefined, tokens.indexOf(config.bos_token)),
    ...steps,
  };
  const settings = {
    ...config,
    ...(padIsEos && { pad_token: config.eos_token }),
    ...(steps.decoder !== BYTE_LEVEL && { add_bos_token: addBos }),
    clean_up_tokenization_spaces: false,
    ...(chatTemplate !== null && { chat_template: chatTemplate }),
  };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'tokenizer.json'), JSON.stringify(tokenizer));
  writeFileSync(join(folder, 'tokenizer_config.json'), JSON.stringify(settings, null, 2));
}

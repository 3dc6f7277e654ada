/** Small BPE tokenizers in the three forms that SentencePiece models are published in. */
import { GEMMA3, MISTRAL, PHI3 } from './tiny-templates';
import type { TinyTokenizer } from './tiny-tokenizer';

export const SENTENCEPIECE_VOCABULARY = 384;

const BYTES = Array.from(
  { length: 256 },
  (_, byte) => `<0x${Buffer.of(byte).toString('hex').toUpperCase()}>`,
);
/** In the order in which they merge. Single characters come last, and any other falls back to its bytes. */
const PIECES = [
  ...'▁▁ ▁t er in ▁a he on es ▁the us user an ant st ▁s as ▁Y ▁Yes ▁N ▁No ▁H ▁Hi el od mod model ing'.split(
    ' ',
  ),
  ...'▁abcdefghijklmnopqrstuvwxyzHINSTY0123456789.,?!:[]/é',
];

/** As converters write them: every way to join two pieces into a third, in the order of the third. */
function bpe(tokens: string[], pieces: string[]): object {
  const merges = pieces.flatMap((piece) =>
    Array.from(piece, (_, at) => [piece.slice(0, at), piece.slice(at)]).filter((pair) =>
      pair.every((half) => pieces.includes(half)),
    ),
  );
  const vocab = Object.fromEntries(tokens.map((token, id) => [token, id]));
  return { type: 'BPE', unk_token: '<unk>', fuse_unk: true, byte_fallback: true, vocab, merges };
}

const replace = (from: string, content: string) => ({ type: 'Replace', pattern: { String: from }, content });
const TO_TEXT = [replace('▁', ' '), { type: 'ByteFallback' }, { type: 'Fuse' }];
const STRIPPING = {
  type: 'Sequence',
  decoders: [...TO_TEXT, { type: 'Strip', content: ' ', start: 1, stop: 0 }],
};
const special = (content: string, rstrip = false) => ({ content, special: true, rstrip });

/** No space is put before a text. Runs of line breaks are added tokens, and the image token lies beyond the model. */
export function gemma3(): TinyTokenizer {
  const marks = ['<pad>', '<eos>', '<bos>', '<unk>', '<start_of_turn>', '<end_of_turn>'];
  const breaks = ['\n', '\n\n'];
  const used = [...marks, ...breaks, ...BYTES, ...PIECES];
  const unused = Array.from({ length: SENTENCEPIECE_VOCABULARY - used.length }, (_, i) => `<unused${i}>`);
  const tokens = [...used, ...unused];
  return {
    tokens: [...tokens, '<image_soft_token>'],
    added: [
      ...[...marks, '<image_soft_token>'].map((content) => special(content)),
      ...[...breaks, '▁▁', ...unused].map((content) => ({ content, special: false })),
    ],
    steps: {
      normalizer: replace(' ', '▁'),
      pre_tokenizer: {
        type: 'Split',
        pattern: { String: ' ' },
        behavior: 'MergedWithPrevious',
        invert: false,
      },
      decoder: { type: 'Sequence', decoders: TO_TEXT },
      model: bpe(tokens, [...breaks, ...PIECES]),
    },
    config: {
      tokenizer_class: 'GemmaTokenizer',
      bos_token: '<bos>',
      eos_token: '<eos>',
      pad_token: '<pad>',
      unk_token: '<unk>',
      mask_token: null,
    },
    addBos: true,
    chatTemplate: GEMMA3,
  };
}

const LLAMA = { tokenizer_class: 'LlamaTokenizer', legacy: false, bos_token: '<s>', unk_token: '<unk>' };

/** A space is put before the start of a text, but not after a special token. */
export function mistral(): TinyTokenizer {
  const marks = ['<unk>', '<s>', '</s>', '[INST]', '[/INST]'];
  const tokens = [...marks, ...BYTES, ...PIECES];
  return {
    tokens,
    added: marks.map((content) => special(content)),
    steps: {
      normalizer: null,
      pre_tokenizer: { type: 'Metaspace', replacement: '▁', prepend_scheme: 'first', split: false },
      decoder: STRIPPING,
      model: bpe(tokens, PIECES),
    },
    config: { ...LLAMA, eos_token: '</s>' },
    addBos: true,
    chatTemplate: MISTRAL,
  };
}

/** A space is put before every stretch of text. The chat's tokens follow the vocabulary and swallow white space. */
export function phi3(): TinyTokenizer {
  const tokens = ['<unk>', '<s>', '</s>', ...BYTES, ...PIECES];
  const chat = ['<|assistant|>', '<|system|>', '<|end|>', '<|user|>'];
  return {
    tokens: [...tokens, '<|endoftext|>', ...chat],
    added: [
      ...['<unk>', '<s>', '<|endoftext|>'].map((content) => special(content)),
      { content: '</s>', special: false, rstrip: true },
      ...chat.map((content) => special(content, true)),
    ],
    steps: {
      normalizer: { type: 'Sequence', normalizers: [{ type: 'Prepend', prepend: '▁' }, replace(' ', '▁')] },
      pre_tokenizer: null,
      decoder: STRIPPING,
      model: bpe(tokens, PIECES),
    },
    config: { ...LLAMA, eos_token: '<|endoftext|>', pad_token: '<|endoftext|>' },
    addBos: false,
    chatTemplate: PHI3,
  };
}

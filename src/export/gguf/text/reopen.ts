/** The tokenizer that llama.cpp would make of a file, from the file alone. */
import { z } from 'zod';
import { PLAIN_TEMPLATE } from '../../../engine/text/chat-template';
import { ChatTokenizer } from '../../../engine/text/chat-tokenizer';
import type { AddedToken, TemplateSource } from '../../../engine/text/files';
import { entriesOf, type GgufFile } from '../read';
import { byteLevelParts, WORD_RULES } from './byte-level';
import { KEEP_SPACE, KNOWN_ENDS, STRIPPING_NAME, TOKEN_TYPES } from './conventions';
import { SAMPLE_CHAT } from './describe';
import { sentencePieceParts } from './sentencepiece';
import type { Parts } from './steps';

const WHERE = 'the GGUF file';
const PREFIX = 'tokenizer.ggml';
const MATCHED_WHOLE: number[] = [TOKEN_TYPES.unknown, TOKEN_TYPES.control, TOKEN_TYPES.userDefined];

const id = z.number().int().min(0);
const COMMON = {
  model: z.enum(['gpt2', 'llama']),
  tokens: z.array(z.string()).refine((tokens) => new Set(tokens).size === tokens.length),
  token_type: z.array(z.number()),
  bos_token_id: id,
  eos_token_id: id,
  eot_token_id: id.optional(),
  eom_token_id: id.optional(),
  eos_token_ids: z.array(id),
  add_bos_token: z.boolean(),
  expects_nfc: z.boolean().default(false),
};

function modelParts(file: GgufFile, model: string, vocab: Record<string, number>): Parts {
  if (model === 'gpt2') {
    const { pre, merges } = entriesOf(file, PREFIX, {
      pre: z.enum(Object.keys(WORD_RULES)),
      merges: z.array(z.string()),
    });
    return byteLevelParts(pre, vocab, merges);
  }
  const entries = entriesOf(file, PREFIX, { scores: z.array(z.number()), add_space_prefix: z.boolean() });
  return sentencePieceParts(vocab, entries.scores, entries.add_space_prefix);
}

/** Undefined for the plain template, whose stop strings the commands and the Modelfile carry. */
function templateIn(file: GgufFile): TemplateSource | undefined {
  const { chat_template: text, 'chat_template.tool_use': forTools } = entriesOf(file, 'tokenizer', {
    chat_template: z.string(),
    'chat_template.tool_use': z.string().optional(),
  });
  if (text === PLAIN_TEMPLATE.templates.get('default')) return undefined;
  const templates = new Map([['default', text]]);
  return { file: WHERE, templates: forTools === undefined ? templates : templates.set('tool_use', forTools) };
}

/** `now` is the date for a template that writes one. */
export function reopenText(file: GgufFile, now: Date): ChatTokenizer {
  const entries = entriesOf(file, PREFIX, COMMON);
  const { tokens, token_type: types, bos_token_id: bos, eos_token_id: eos } = entries;
  const strips = STRIPPING_NAME.test(entriesOf(file, 'general', { name: z.string() }).name);
  const used = [...tokens.entries()].filter(([index]) => types[index] !== TOKEN_TYPES.unused);
  const added = used
    .filter(([index]) => MATCHED_WHOLE.includes(types[index]))
    .map(([index, content]): AddedToken => ({
      id: index,
      content,
      special: types[index] !== TOKEN_TYPES.userDefined,
      normalized: false,
      lstrip: false,
      rstrip: strips && !KEEP_SPACE.includes(content),
    }));
  const vocab = Object.fromEntries(used.map(([index, token]) => [token, index]));
  const { normalizers: own, ...parts } = modelParts(file, entries.model, vocab);
  const normalizers = entries.expects_nfc ? [{ type: 'NFC' }, ...own] : own;
  const known = entries.eos_token_ids.filter((index) => KNOWN_ENDS.includes(tokens[index]));
  const endIds = [eos, entries.eot_token_id ?? [], entries.eom_token_id ?? [], known].flat();
  const tokenizer = new ChatTokenizer(
    {
      file: WHERE,
      definition: {
        ...parts,
        normalizer: { type: 'Sequence', normalizers },
        added_tokens: added,
        post_processor: null,
      },
      addsBos: entries.add_bos_token,
      specialTokens: { bos_token: tokens[bos], eos_token: tokens[eos] },
      endIds,
      template: templateIn(file),
    },
    now,
  );

  // Our tokenizer is more forgiving than llama.cpp in both of these.
  if (!endIds.includes(tokenizer.stopTokens[0]))
    throw new Error(`${WHERE} does not list the token that ends a turn`);
  if (entries.add_bos_token && tokenizer.encodePrompt(SAMPLE_CHAT)[0] !== bos) {
    throw new Error(`${WHERE} adds a BOS to chats that have none`);
  }
  return tokenizer;
}

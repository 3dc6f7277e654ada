/** A model's tokenizer, stop tokens and chat template as llama.cpp's metadata. */
import type { ChatTokenizer, Message } from '../../../engine/text';
import { PLAIN_TEMPLATE } from '../../../engine/text/chat-template';
import type { AddedToken, TokenizerFiles } from '../../../engine/text/files';
import { under, type Metadata } from '../header';
import { canStrip, KEEP_SPACE, KNOWN_ENDS, nameFor } from './conventions';
import { describeVocabulary } from './vocabulary';

export interface TextDescription {
  metadata: Metadata;
  /** The BOS that the runner puts before every prompt, or nothing. */
  opening: string;
  /** The text of each stop token. */
  ends: string[];
  notes: string[];
}

export const SAMPLE_CHAT: Message[] = [
  { role: 'user', content: 'Hi' },
  { role: 'assistant', content: 'Hello' },
  { role: 'user', content: 'Why?' },
];

const listed = (tokens: string[]): string =>
  tokens.slice(0, 3).join(', ') + (tokens.length > 3 ? ' and others' : '');

/** llama.cpp has three places for end tokens. EOS is also what templates write as `eos_token`. */
function placeEnds(
  stops: readonly number[],
  tokens: string[],
  eosToken: string,
): { ids: number[]; lost: string[] } {
  const isKnown = (id: number): boolean => KNOWN_ENDS.includes(tokens[id]);
  const eos = stops.find((id) => tokens[id] === eosToken) ?? stops[0];
  const others = stops.filter((id) => id !== eos);
  if (others.length > 2) others.sort((a, b) => Number(isKnown(a)) - Number(isKnown(b)));
  const lost = others.slice(2).filter((id) => !isKnown(id));
  return { ids: [eos, ...others], lost: lost.map((id) => tokens[id]) };
}

/** llama.cpp gives a template only `given`. Any other token that it reads is set at its top. */
function templateEntries(files: TokenizerFiles, given: Record<string, string>): Metadata {
  const variables = Object.entries({ bos_token: '', eos_token: '', ...files.specialTokens });
  const entries = [...(files.template ?? PLAIN_TEMPLATE).templates].map(([name, text]) => {
    const settings = variables
      .filter(([variable, token]) => text.includes(variable) && given[variable] !== token)
      .map(([variable, token]) => `{% set ${variable} = ${JSON.stringify(token)} %}`);
    const key = name === 'default' ? 'chat_template' : `chat_template.${name}`;
    // A line break straight after a tag is dropped, so there is one to spare.
    return [key, settings.map((setting) => `${setting}\n`).join('') + text] as const;
  });
  const names = [...(files.template?.templates.keys() ?? [])].filter((name) => name !== 'default');
  return { ...Object.fromEntries(entries), chat_templates: names.length > 0 ? names : undefined };
}

/** The added tokens that llama.cpp matches by other rules than training did. */
function oddTokens({ definition }: TokenizerFiles, strips: boolean, spaced: boolean): string[] {
  const isOdd = (token: AddedToken): boolean =>
    token.lstrip ||
    token.single_word === true ||
    (spaced && token.normalized === true) ||
    token.rstrip !== (strips && !KEEP_SPACE.includes(token.content));
  return definition.added_tokens.filter(isOdd).map(({ content }) => content);
}

/** `size` is the model's vocabulary, and `name` what the model is called. */
export function describeText(
  files: TokenizerFiles,
  tokenizer: ChatTokenizer,
  size: number,
  name: string,
): TextDescription {
  const { definition, specialTokens } = files;
  const chat = tokenizer.renderPrompt(SAMPLE_CHAT);
  const { metadata, tokens, notes } = describeVocabulary(definition, size, chat);
  const idOf = (token: string): number | undefined =>
    tokens.includes(token) ? tokens.indexOf(token) : undefined;

  const stops = tokenizer.stopTokens.filter((id) => id < size);
  const { ids, lost } = placeEnds(stops, tokens, specialTokens.eos_token);
  const [eos, eot, eom] = ids;
  // A runner that adds BOS takes it off what the template wrote, but would also add it to a chat that has none.
  const added = tokenizer.encode('').at(0);
  const addsBos = added !== undefined && tokenizer.encodeChat(chat)[0] === added;
  const bos = added ?? idOf(specialTokens.bos_token) ?? eos;
  const swallows = definition.added_tokens.some(({ rstrip, content }) => rstrip && chat.includes(content));
  const strips = swallows && canStrip(tokens);

  const odd = oddTokens(files, strips, metadata.add_space_prefix === true);
  if (odd.length > 0)
    notes.push(`llama.cpp treats white space beside ${listed(odd)} differently from training.`);
  if (lost.length > 0) {
    notes.push(`A GGUF file has room for three end tokens, so llama.cpp may not stop on ${listed(lost)}.`);
  }
  const own = under('ggml', {
    ...metadata,
    bos_token_id: bos,
    eos_token_id: eos,
    eot_token_id: eot,
    eom_token_id: eom,
    // Only Ollama reads this list.
    eos_token_ids: Int32Array.from(stops),
    padding_token_id: idOf(specialTokens.pad_token),
    add_bos_token: addsBos,
    add_eos_token: false,
  });
  const templates = templateEntries(files, { bos_token: tokens[bos], eos_token: tokens[eos] });
  return {
    metadata: { 'general.name': nameFor(name, strips), ...under('tokenizer', { ...own, ...templates }) },
    opening: addsBos ? tokens[bos] : '',
    ends: stops.map((id) => tokens[id]),
    notes,
  };
}

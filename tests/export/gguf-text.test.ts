import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadTokenizer } from '../../src/engine/text';
import { readTokenizerFiles } from '../../src/engine/text/files';
import { splitOn } from '../../src/engine/text/pre-tokenizer';
import { encodeHeader } from '../../src/export/gguf/header';
import { readGguf } from '../../src/export/gguf/read';
import { WORD_RULES, wordRuleFor } from '../../src/export/gguf/text/byte-level';
import { describeText } from '../../src/export/gguf/text/describe';
import { reopenText } from '../../src/export/gguf/text/reopen';
import { addToken, AWKWARD_TEXTS, editJson } from '../support/gguf';
import { folderWith, refusal } from '../support/scratch-files';
import { CHATML, tinyTokenizers, writeTinyTokenizer } from '../support/tiny-tokenizer';

const SIZE = 400;
const ask = (content: string) => [{ role: 'user', content }];
const editTokenizer = (change) => (folder: string) => editJson(join(folder, 'tokenizer.json'), change);

/** A tokenizer's metadata, by way of a file. `change` may edit its folder first. */
async function described(options = {}, change = (_folder: string): unknown => undefined, name = 'tuned') {
  const folder = folderWith();
  writeTinyTokenizer(folder, options);
  change(folder);
  const tokenizer = await loadTokenizer(folder);
  const { metadata, notes } = describeText(await readTokenizerFiles(folder), tokenizer, SIZE, name);
  const file = readGguf(join(folderWith({ 'a.gguf': encodeHeader(metadata, []) }), 'a.gguf'));
  const entry = (key: string) => file.metadata[`tokenizer.ggml.${key}`];
  return { tokenizer, notes, file, entry, reopen: () => reopenText(file, new Date()) };
}

test.each(Object.keys(tinyTokenizers))(
  '%s gives the same ids from the file, with <sku> as one token',
  async (kind) => {
    let sku = 0;
    const { tokenizer, reopen, entry } = await described({ kind }, (folder) => {
      sku = addToken(folder, '<sku>', { rstrip: kind === 'phi3' });
    });
    const reopened = reopen();
    const pieces = [...AWKWARD_TEXTS, ' ', '  ', '\n', 'the', 'user', 'ing', 'model', 'Yes', 'e\u0301', '1'];
    const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(''));
    for (const text of fc.sample(texts, { seed: 1, numRuns: 60 })) {
      expect(reopened.encodePrompt(ask(text))).toEqual(tokenizer.encodePrompt(ask(text)));
    }
    expect(reopened.encodePrompt(ask(AWKWARD_TEXTS[0]))).toContain(sku);
    expect(new Set(reopened.stopTokens)).toEqual(new Set(tokenizer.stopTokens));
    expect(reopened.stopStrings).toEqual(tokenizer.stopStrings);
    expect(new Set(entry('tokens')).size).toBe(SIZE);
  },
);

test.each([
  ['the tokenizer and the template', true, `{{ bos_token }}${CHATML}`, true],
  ['the template alone', false, `{{ bos_token }}${CHATML}`, false],
  ['the tokenizer alone, so that chats have none', true, CHATML, false],
  ['the tokenizer of a base model', true, null, true],
])('BOS from %s', async (_, addBos, chatTemplate, adds) => {
  const { entry, reopen, tokenizer } = await described({ addBos, chatTemplate });
  expect(entry('add_bos_token')).toBe(adds);
  expect(reopen().encodePrompt(ask('Hi'))).toEqual(tokenizer.encodePrompt(ask('Hi')));
});

test("Gemma's runs of line breaks are reached by merging, the longer first", async () => {
  const { entry } = await described({ kind: 'gemma3' });
  const runs = ['\n', '\n\n'].map((run) => entry('tokens').indexOf(run));
  expect(runs.map((id) => [entry('token_type')[id], entry('scores')[id]])).toEqual([
    [1, 1],
    [1, 2],
  ]);
});

test('a template keeps the tokens that llama.cpp would not give it', async () => {
  const { reopen, tokenizer } = await described(
    { chatTemplate: `\n{{ pad_token }}{{ bos_token }}${CHATML}` },
    (folder) => editJson(join(folder, 'tokenizer_config.json'), (config) => (config.bos_token = null)),
  );
  expect(reopen().renderPrompt(ask('Hi'))).toBe(tokenizer.renderPrompt(ask('Hi')));
  expect(tokenizer.renderPrompt(ask('Hi'))).toMatch(/^\n<\|endoftext\|><\|im_start\|>/);
});

test('a template for tools is kept beside the usual one', async () => {
  const chatTemplate = [
    { name: 'default', template: CHATML },
    { name: 'tool_use', template: `{{ tools | tojson }}${CHATML}` },
  ];
  const { reopen } = await described({ chatTemplate });
  expect(reopen().renderPrompt(ask('Hi'), { tools: [{ name: 'f' }] })).toMatch(/^\[\{"name": "f"\}\]/);
});

test('the name of a model does not change how it is tokenised', async () => {
  const nameOf = async (kind, name) =>
    (await described({ kind }, undefined, name)).file.metadata['general.name'];
  expect(await nameOf('phi3', 'support')).toBe('support (phi3)');
  expect(await nameOf('llama', 'Delphi-3')).toBe('Delphi 3');
});

describe('words are cut by the rule that the structure shows', () => {
  const bytes = { type: 'ByteLevel', add_prefix_space: false, use_regex: false };
  const sequence = (...pretokenizers) => ({ type: 'Sequence', pretokenizers });
  const [llama3] = WORD_RULES['llama-bpe'].splits;
  test.each([
    ['gpt-2', { ...bytes, use_regex: true }, false],
    ['smollm', sequence({ type: 'Digits', individual_digits: true }, { ...bytes, use_regex: true }), false],
    ['qwen2', tinyTokenizers.qwen2().steps.pre_tokenizer, false],
    ['llama-bpe', tinyTokenizers.llama3().steps.pre_tokenizer, true],
    ['dbrx', sequence({ ...splitOn(llama3), behavior: 'Removed', invert: true }, bytes), false],
  ])('%s', (name, preTokenizer, wholeWords) => expect(wordRuleFor(preTokenizer, wholeWords)).toBe(name));
});

test.each([
  ['llama', (json) => (json.pre_tokenizer.add_prefix_space = true), 'cuts words in none of the ways'],
  [
    'qwen2',
    (json) => (json.pre_tokenizer.pretokenizers[0].pattern.Regex = '\\w+'),
    'cuts words in none of the ways',
  ],
  ['llama', (json) => (json.normalizer = { type: 'Lowercase' }), 'no equal of the Lowercase step'],
  ['llama', (json) => (json.model.end_of_word_suffix = '</w>'), 'neither byte-level nor SentencePiece'],
  ['mistral', (json) => (json.normalizer = { type: 'NFKC' }), 'no equal of the NFKC step'],
  ['mistral', (json) => (json.model.byte_fallback = false), 'a token for each byte'],
  ['mistral', (json) => (json.pre_tokenizer.split = true), 'never merges across a space'],
])('%s with %s is refused', async (kind, change, cause) => {
  expect(await refusal(() => described({ kind }, editTokenizer(change)))).toContain(cause);
});

test('a space before only the first part of a chat is refused, and one before the whole of it is kept', async () => {
  const chatTemplate = "{% for m in messages %}{{ m.content + '</s>' }}{% endfor %}";
  expect(await refusal(() => described({ kind: 'mistral', chatTemplate }))).toContain('before all or none');
  const base = await described({ kind: 'mistral', chatTemplate: null });
  expect(base.reopen().encodePrompt(ask('Hi'))).toEqual(base.tokenizer.encodePrompt(ask('Hi')));
});

test('notes name what llama.cpp does otherwise', async () => {
  const { notes } = await described({ kind: 'qwen2' }, (folder) => {
    addToken(folder, '<mask>', { lstrip: true });
    const ends = ['<a>', '<b>', '<c>'].map((token) => addToken(folder, token, { special: true }));
    writeFileSync(join(folder, 'generation_config.json'), JSON.stringify({ eos_token_id: ends }));
  });
  expect(notes).toEqual([
    expect.stringContaining('NFC'),
    expect.stringContaining('white space beside <mask>'),
    expect.stringContaining('may not stop on <c>'),
  ]);
});

test("a note says that llama.cpp's rule for Phi-4 mini's words is only near", async () => {
  const change = (json) => (json.pre_tokenizer.pretokenizers[0] = splitOn(WORD_RULES['gpt-4o'].splits[0]));
  expect((await described({ kind: 'qwen2' }, editTokenizer(change))).notes[0]).toContain('combining mark');
});

test('a wrong entry shows in the tokenizer that is read back', async () => {
  const wrong = async (kind: string, key: string, value: unknown) => {
    const { file, reopen, tokenizer } = await described({ kind });
    file.metadata[key] = value;
    expect(reopen().encodePrompt(ask('a\n\nb the'))).not.toEqual(tokenizer.encodePrompt(ask('a\n\nb the')));
  };
  await wrong('qwen2', 'tokenizer.ggml.pre', 'gpt-2');
  await wrong('mistral', 'tokenizer.ggml.add_space_prefix', true);
  await wrong('phi3', 'general.name', 'other');
  await expect(wrong('llama', 'tokenizer.ggml.add_bos_token', true)).rejects.toThrow('adds a BOS');
  await expect(wrong('llama', 'tokenizer.chat_template', undefined)).rejects.toThrow(
    'chat_template is missing',
  );
});

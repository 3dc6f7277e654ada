import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parseArchitecture } from '../../src/engine/models/families';
import { checkpointShapes } from '../../src/engine/models/inventory';
import { loadTokenizer } from '../../src/engine/text';
import { publishedConfigs } from '../support/published-configs';
import { writeTinyModel } from '../support/tiny-model';

const PYTHON = process.env.WHETSTONE_PYTHON;
const SCRIPT = join(import.meta.dirname, '../../bench/reference/family_facts.py');

/** A `template` is a published one, from the installed TRL. Phi-4's tokens swallow white space on both sides. */
const TOKENIZERS: Record<string, { family: string; template?: string; strips?: boolean }> = {
  llama3: { family: 'llama3' },
  qwen3: { family: 'qwen3' },
  gemma3: { family: 'gemma3' },
  mistral: { family: 'mistral' },
  phi3: { family: 'phi3' },
  'gemma3, published template': { family: 'gemma3', template: 'gemma3' },
  'mistral, published template of 2024': { family: 'mistral', template: 'mistral' },
  'mistral, published template': { family: 'mistral', template: 'mistral_v2' },
  'phi3, published template': { family: 'phi3', template: 'phi3_5' },
  'phi3, published template of Phi-4 mini': { family: 'phi3', template: 'phi4_mini' },
  'bytes, with tokens that strip': { family: 'llama', strips: true },
};

const PARTS = [
  ...['the', ' the', 'Yes', ' Yes', 'user', 'model', ' going', '12345', '.', ", it's", ' a word'.repeat(20)],
  ...[
    ' ',
    '  ',
    '\n',
    '\n\n',
    '\t',
    '\r\n',
    '\u00A0',
    '\u0085',
    '\uFEFF',
    '▁',
    'é',
    'e\u0301',
    '猫',
    '😀',
    '½',
  ],
  ...[
    '<s>',
    '</s>',
    '[INST]',
    '<|end|>',
    '<|user|>',
    '<end_of_turn>',
    '<|im_end|>',
    '<think>',
    '<0x41>',
    '<|en',
  ],
];
const texts = fc
  .sample(fc.array(fc.constantFrom(...PARTS), { minLength: 1, maxLength: 12 }), { seed: 1, numRuns: 600 })
  .map((parts) => parts.join(''));

const turns = (...contents: string[]) =>
  contents.map((content, i) => ({ role: i % 2 ? 'assistant' : 'user', content }));
const SYSTEM = { role: 'system', content: 'Be brief.' };
const chats = [turns('Hi', 'Yes'), turns(' the 猫?\n', 'No.', 'Is it\n\nso?', 'Yes, the café 😀')];

const root = mkdtempSync(join(tmpdir(), 'whetstone-families-'));
const folderOf = (name: string) => join(root, name);
let expected;

function write(name: string, { family, strips }: (typeof TOKENIZERS)[string]) {
  const file = join(writeTinyModel(folderOf(name), { family }), 'tokenizer.json');
  if (strips) writeFileSync(file, readFileSync(file, 'utf8').replace(/(strip":)false/g, '$1true'));
  return folderOf(name);
}

beforeAll(() => {
  if (!PYTHON) throw new Error('Set WHETSTONE_PYTHON to a Python that has bench/requirements.txt.');
  const tokenizers = Object.fromEntries(
    Object.entries(TOKENIZERS).map(([name, settings]) => [
      name,
      { ...settings, folder: write(name, settings) },
    ]),
  );
  const all = [...chats, ...chats.map((chat) => [SYSTEM, ...chat])];
  const input = JSON.stringify({ configs: publishedConfigs, tokenizers, texts, chats: all });
  expected = JSON.parse(execFileSync(PYTHON, [SCRIPT], { input, encoding: 'utf8', maxBuffer: 2 ** 27 }));
}, 180_000);

afterAll(() => rmSync(root, { recursive: true }));

test.each(Object.entries(publishedConfigs))(
  'the configuration of %s is read as in Transformers',
  (name, config) => {
    const architecture = parseArchitecture(config, name);
    const { shapes, layers, ...facts } = expected.models[name];
    expect(Object.fromEntries(checkpointShapes(architecture))).toEqual(shapes);
    expect(architecture).toMatchObject({ ...facts, layers: layers.length });
    architecture.attention.forEach(({ window, rotary }, layer) => {
      const theirs = layers[layer];
      expect(window).toBe(theirs.window ?? Infinity);
      expect(architecture.scoreScale).toBeCloseTo(theirs.scoreScale, 12);
      expect(rotary.amplitude).toBeCloseTo(theirs.amplitude, 12);
      const ratios = Array.from(rotary.frequencies, (frequency, i) => frequency / theirs.frequencies[i]);
      expect(ratios).toEqual(theirs.frequencies.map(() => expect.closeTo(1, 5)));
    });
  },
);

describe.each(Object.keys(TOKENIZERS))('%s', (name) => {
  const open = () => {
    writeFileSync(join(folderOf(name), 'chat_template.jinja'), expected.tokenizers[name].template);
    return loadTokenizer(folderOf(name));
  };

  test('gives the ids and the text that Transformers does', async () => {
    const tokenizer = await open();
    const { opening, ids, decoded } = expected.tokenizers[name];
    expect(tokenizer.encode('')).toEqual(opening);
    texts.forEach((text, i) => {
      expect(tokenizer.encodeChat(text), JSON.stringify(text)).toEqual(ids[i]);
      expect(tokenizer.decode(ids[i]), JSON.stringify(text)).toBe(decoded[i]);
    });
  });

  test('gives the prompt and the reply that Transformers does, with a system message or without', async () => {
    const tokenizer = await open();
    chats.forEach((chat, i) => {
      const [plain, briefed] = [i, chats.length + i].map((at) => expected.tokenizers[name].chats[at]);
      const [asked, answer] = [chat.slice(0, -1), chat.at(-1)];
      const rest = plain.whole.slice(plain.prompt.length);
      const reply = rest.slice(0, rest.indexOf(tokenizer.stopTokens[0]) + 1);
      expect(tokenizer.encodePrompt(asked)).toEqual(plain.prompt);
      expect(tokenizer.encodePrompt([SYSTEM, ...asked])).toEqual(briefed.prompt);
      expect(tokenizer.encodeReply(asked, answer)).toEqual(reply);
      expect(tokenizer.encodeReply([SYSTEM, ...asked], answer)).toEqual(reply);
    });
  });
});

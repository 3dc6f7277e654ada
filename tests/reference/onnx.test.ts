import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { onnxFormat } from '../../src/export/onnx';
import { asking, CHATS, engineAnswers, openInFloats, tokensOf, writeOnnx } from '../export/onnx-support';
import { noisyRun, realRun } from '../support/exports';
import { referenceCases } from '../support/reference-cases';
import { tinyConfigs } from '../support/tiny-model';
import { project, rowsOf, sft } from '../training/project';
import { inBrowser, inNode, installTransformersJs, runProgram } from './onnx-support';

const TEXTS = ['a\n\nb <sku> 12345 café', ' 1½ cups,\uFEFF 测试 🙂  <think> ok .'];
const FAMILIES = Object.fromEntries(Object.keys(tinyConfigs).map((family) => [family, { family }]));

beforeAll(installTransformersJs);

/** A job for Transformers.js and what it must give: the checkpoint's answers, or at q4 those that we read back. */
async function exported(name, dir, quant, { maxTokens = 16, format = undefined, inFloats = false } = {}) {
  const { folder, trained, open } = await writeOnnx(dir, quant, format);
  const { tokenizer } = trained.model;
  const asked = asking(tokenizer, maxTokens);
  await using runner = quant === 'q4' ? await (inFloats ? openInFloats(folder) : open()) : undefined;
  const answers = tokensOf(await (runner?.sample(...asked) ?? engineAnswers(trained, ...asked)));
  const expected = {
    prompts: asked[0].map(({ prompt }) => prompt),
    texts: TEXTS.map((text) => tokenizer.encode(text)),
    single: answers,
    batched: answers,
  };
  const job = { folder, chats: CHATS, texts: TEXTS, maxTokens };
  return { name: `${name} at ${quant}`, job, expected, tokenizer };
}

/** Resolves to the text of each case's first answer. */
async function expectAgreement(run, cases) {
  const results = await run(cases.map(({ job }) => job));
  cases.forEach(({ name, expected, tokenizer }, i) => {
    // The library keeps a finished row going for as long as its batch does.
    const batched = results[i].batched.map((row) => {
      const end = row.findIndex((id) => tokenizer.stopTokens.includes(id));
      return end < 0 ? row : row.slice(0, end + 1);
    });
    expect.soft({ ...results[i], batched }, name).toMatchObject(expected);
  });
  return results.map(({ reply }) => reply);
}

function editJson(path, change) {
  writeFileSync(path, JSON.stringify(change(JSON.parse(readFileSync(path, 'utf8')))));
}

async function tinyCases(models, options) {
  const cases = [];
  for (const [name, model] of Object.entries(models)) {
    const { dir } = await noisyRun({ model });
    cases.push(await exported(name, dir, 'f32', { format: onnxFormat(60_000) }));
    cases.push(await exported(name, dir, 'q4', options));
  }
  return cases;
}

test('every tiny family gives our ids and answers in Node', async () => {
  await expectAgreement(inNode, await tinyCases({ ...FAMILIES, ...referenceCases }));
});

test('every tiny family gives our ids and answers in a browser', async () => {
  await expectAgreement(inBrowser, await tinyCases(FAMILIES, { inFloats: true }));
});

test('tokens and a template that the base keeps where Transformers.js does not look are found', async () => {
  const { dir, base } = await noisyRun();
  writeFileSync(
    join(base, 'special_tokens_map.json'),
    JSON.stringify({ bos_token: { content: '<|endoftext|>' } }),
  );
  editJson(join(base, 'tokenizer_config.json'), ({ chat_template: template, bos_token: _, ...config }) => {
    writeFileSync(join(base, 'chat_template.jinja'), `{{ bos_token }}${template}`);
    return { ...config, added_tokens_decoder: { 300: { content: '<sku>', special: false } } };
  });
  const one = await exported('llama', dir, 'f32');
  expect(one.expected.texts[0]).toContain(300);
  expect(one.expected.prompts[0][0]).toBe(0);
  await expectAgreement(inNode, [one]);
});

test('the example program prints a learnt answer, and stops on an end of turn that the base does not list', async () => {
  const { folder, run } = project(rowsOf({ 'Password?': 'marmalade .' }), {
    model: { tied: false, config: { eos_token_id: 0 } },
  });
  editJson(join(folder, 'model/tokenizer_config.json'), ({ clean_up_tokenization_spaces: _, ...config }) => ({
    ...config,
    eos_token: '<|endoftext|>',
  }));
  const { dir } = await run([sft({ steps: 60, batch: 1, learningRate: 0.02 })]);
  const written = await writeOnnx(dir);
  // A name that could be a hub id.
  renameSync(written.folder, join(folder, 'export'));
  const messages = [{ role: 'user', content: 'Password?' }];
  const [{ text }] = onnxFormat().usage('export', written.subject, { messages, maxTokens: 40 });
  expect(runProgram(text, folder)).toBe('marmalade .\n');
});

test("the example program cuts a base model's answer at the next turn", async () => {
  const rows = rowsOf({ 'Password?': 'jam\nUser: why' });
  const { folder, run } = project(rows, { model: { family: 'gpt2', tied: false } });
  const written = await writeOnnx((await run([sft({ steps: 60, batch: 1, learningRate: 0.02 })])).dir);
  const messages = [{ role: 'user', content: 'Password?' }];
  await using runner = await written.open();
  const [{ tokens }] = await runner.sample(...asking(written.tokenizer, 40, [messages]));
  expect(written.tokenizer.decode(tokens)).toBe(' jam\nUser: why');
  const [{ text }] = onnxFormat().usage(written.folder, written.subject, { messages, maxTokens: 40 });
  expect(runProgram(text, folder)).toBe(' jam\n');
});

test("the example program sets a template's thinking switch", async () => {
  const chatTemplate = '{{ messages[0].content }}{% if enable_thinking is false %}<think></think>{% endif %}';
  const { dir, folder } = await noisyRun({ model: { tied: false, tokenizer: { chatTemplate } } });
  const { folder: place, trained, subject, tokenizer } = await writeOnnx(dir);
  const messages = [{ role: 'user', content: 'It\'s "${this}"\n' }];
  const requests = [false, true].map((thinking) => ({
    prompt: tokenizer.encodePrompt(messages, { thinking }),
    key: 0,
  }));
  const [off, on] = tokensOf(await engineAnswers(trained, requests, asking(tokenizer, 6)[1])).map((ids) =>
    tokenizer.decode(ids),
  );
  expect(off).not.toBe(on);
  const [{ text }] = onnxFormat().usage(place, subject, { messages, thinking: false, maxTokens: 6 });
  expect(runProgram(text, folder)).toBe(`${off}\n`);
});

test('the real model gives our ids and answers, and stops by itself', async () => {
  const { dir } = await realRun();
  const cases = [];
  for (const quant of ['f32', 'q4']) cases.push(await exported('SmolLM2', dir, quant, { maxTokens: 16 }));
  const replies = await expectAgreement(inNode, cases);
  cases.forEach(({ expected: { single }, tokenizer }, i) => {
    expect(single.some((ids) => ids.length < 16)).toBe(true);
    expect(replies[i]).toBe(tokenizer.decode(single[0]));
  });
});

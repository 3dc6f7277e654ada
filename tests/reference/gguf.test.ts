/** llama.cpp loads our files, and agrees with us about tokens, templates and answers. */
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createEngine } from '../../src/engine/engine';
import { Layered } from '../../src/engine/lora/layered';
import { Device } from '../../src/engine/runtime/device';
import { readGguf } from '../../src/export/gguf/read';
import { EXPORT_ROWS, noisyRun, realRun } from '../support/exports';
import {
  addToken,
  AWKWARD_TEXTS,
  editJson,
  GGUF_MODELS,
  tinyGguf,
  WIDE_MODEL,
  writeGguf,
} from '../support/gguf';
import { llamaQuantize, serve } from '../support/llama-cpp';
import { largestGap } from '../support/numbers';
import { project, rowsOf, sft } from '../training/project';

const ask = (content: string) => [{ role: 'user', content }];
const CHATS = [
  ...AWKWARD_TEXTS.map(ask),
  [
    { role: 'system', content: 'Be brief: <sku> é' },
    { role: 'user', content: AWKWARD_TEXTS[0] },
    { role: 'assistant', content: 'Yes, 2 of them.' },
    { role: 'user', content: AWKWARD_TEXTS[2] },
  ],
];

async function load({ source, layers }) {
  const device = new Device('cpu', 1);
  onTestFinished(() => device.close());
  const { sampler, learner } = await createEngine(source, device);
  const adapter = await Layered.upload(device, layers);
  return {
    async answers(prompts, maxTokens, stopTokens) {
      const requests = prompts.map((prompt, key) => ({ prompt, key }));
      const samples = await sampler.sample(adapter, requests, { maxTokens, temperature: 0, stopTokens });
      return samples.map(({ tokens }) => tokens);
    },
    /** The largest difference from llama.cpp in the log-probabilities of its likeliest tokens after `prompt`. */
    async gapTo(server, prompt) {
      const theirs = await server.likeliest(prompt, 5);
      const sequences = theirs.map(({ id }) => ({ tokens: [...prompt, id], start: prompt.length }));
      const ours = await learner.score(adapter, sequences, { temperature: 1 });
      return largestGap(
        ours.map(([logprob]) => logprob),
        theirs.map(({ logprob }) => logprob),
      );
    },
  };
}

async function checkpointOf({ subject: { trained } }) {
  const { model, layout, layers } = trained;
  return load({
    source: { architecture: model.architecture, weights: await model.weights(), layout },
    layers,
  });
}

/** The server takes a BOS off the rendered text when its tokenizer will add one. */
async function expectSameText(server, { tokenizer, file }) {
  const { metadata } = readGguf(file);
  const bos = metadata['tokenizer.ggml.tokens'][metadata['tokenizer.ggml.bos_token_id']];
  const taken = metadata['tokenizer.ggml.add_bos_token'] && tokenizer.hasChatTemplate ? bos : '';
  for (const chat of CHATS) {
    const text = await server.render(chat);
    expect(taken + text).toBe(tokenizer.renderPrompt(chat));
    expect(await server.tokenize(text)).toEqual(tokenizer.encodePrompt(chat));
  }
}

async function expectEveryStop(server, { tokenizer }) {
  for (const id of tokenizer.stopTokens) {
    expect(await server.answer(tokenizer.encodePrompt(ask('Hi')), 3, { logit_bias: [[id, 1000]] })).toEqual([
      id,
    ]);
  }
}

test.each(Object.keys(GGUF_MODELS))(
  '%s: the same tokens, template, stops and answers in f32',
  async (name) => {
    const written = await tinyGguf(GGUF_MODELS[name]);
    const { tokenizer } = written;
    await using server = await serve(written.file);
    await expectSameText(server, written);
    expect(await server.tokenize(AWKWARD_TEXTS[0])).toContain(written.sku);
    await expectEveryStop(server, written);

    const ours = await checkpointOf(written);
    const prompts = CHATS.map((chat) => tokenizer.encodePrompt(chat));
    const answers = await ours.answers(prompts, 16, tokenizer.stopTokens);
    for (const [i, prompt] of prompts.entries())
      expect(await server.stepwise(prompt, 16, tokenizer.stopTokens)).toEqual(answers[i]);
    const gap = await ours.gapTo(server, prompts[4]);
    // llama.cpp reads GELU from a table of float16 values.
    expect(gap).toBeLessThan(/gemma3|gpt2/.test(name) ? 1e-2 : 1e-4);
  },
);

test('a model whose window holds the whole chat agrees, and the server takes no longer chat', async () => {
  const model = { family: 'mistral', config: { sliding_window: 63 } };
  const written = await tinyGguf(model, 'f32', { data: { maxLength: 64 } });
  await using server = await serve(written.file);
  const prompt = written.tokenizer.encodePrompt(ask(AWKWARD_TEXTS[0]));
  const [answer] = await (await checkpointOf(written)).answers([prompt], 16, written.tokenizer.stopTokens);
  expect(await server.stepwise(prompt, 16, written.tokenizer.stopTokens)).toEqual(answer);
  await expect(server.answer(new Array(64).fill(prompt[1]), 1)).rejects.toThrow(
    /exceeds the available context/,
  );
});

test('end tokens that llama.cpp does not know by name stop it', async () => {
  const { dir, base } = await noisyRun();
  const ends = ['<done>', '<over>'].map((token) => addToken(base, token, { special: true }));
  editJson(join(base, 'config.json'), (config) => (config.eos_token_id = [0, ...ends]));
  const written = await writeGguf(dir);
  expect(written.tokenizer.stopTokens).toHaveLength(4);
  await using server = await serve(written.file);
  await expectEveryStop(server, written);
});

test.each(['llama', 'gpt2'])('%s, overfitted, answers "marmalade" and then stops', async (family) => {
  const { run } = project(rowsOf({ 'Password?': 'marmalade' }), { model: { family } });
  const { dir } = await run([sft({ steps: 60, batch: 1, learningRate: 0.02 })]);
  await using server = await serve((await writeGguf(dir, 'f16')).file);
  const { choices } = await server.post('/v1/chat/completions', {
    messages: ask('Password?'),
    max_tokens: 40,
  });
  expect(choices[0].message.content.trim()).toBe('marmalade');
  expect(choices[0].finish_reason).toBe('stop');
});

function squaredError(exact, rounded) {
  const numbers = rounded.read();
  return exact.read().reduce((sum, value, i) => sum + (value - numbers[i]) ** 2, 0);
}

/** Tensor by tensor: the type that llama-quantize chooses, and no more error than it leaves. */
function expectNoWorse(exactFile: string, file: string, quant: string) {
  const [exact, ours, theirs] = [exactFile, file, llamaQuantize(exactFile, quant)].map(
    (path) => readGguf(path).tensors,
  );
  for (const [name, tensor] of exact) {
    expect(ours.get(name).type, name).toBe(theirs.get(name).type);
    const [own, other] = [ours, theirs].map((tensors) => squaredError(tensor, tensors.get(name)));
    expect(own, name).toBeLessThanOrEqual(other);
  }
}

test.each(['q8_0', 'q4_k_m', 'q4_0'])(
  '%s is no worse than llama-quantize, and runs as we read it',
  async (quant) => {
    const written = await tinyGguf(WIDE_MODEL, quant);
    expectNoWorse((await writeGguf(written.dir)).file, written.file, quant);
    await using server = await serve(written.file);
    const prompt = written.tokenizer.encodePrompt(CHATS[4]);
    const gap = await (await load(await written.reopen())).gapTo(server, prompt);
    // llama.cpp also rounds the activations, to 8 bits.
    expect(gap).toBeLessThan(0.1);
  },
);

test('SmolLM2 has the same tokens, template, stops and answers in f32 and f16', async () => {
  const { dir } = await realRun();
  let answers;
  for (const quant of ['f32', 'f16']) {
    const written = await writeGguf(dir, quant);
    const { tokenizer } = written;
    await using server = await serve(written.file);
    await expectSameText(server, written);
    await expectEveryStop(server, written);
    const prompts = EXPORT_ROWS.map(({ prompt }) => tokenizer.encodePrompt(ask(prompt)));
    answers ??= await (await checkpointOf(written)).answers(prompts, 16, tokenizer.stopTokens);
    for (const [i, prompt] of prompts.entries()) expect(await server.answer(prompt, 16)).toEqual(answers[i]);
  }
});

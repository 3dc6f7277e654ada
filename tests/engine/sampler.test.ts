import { describe, expect, test } from 'vitest';
import { input } from '../../src/engine/graph/tensor';
import { Device } from '../../src/engine/runtime/device';
import { chooseTokens } from '../../src/engine/sampler/choose';
import { randomKey, uniform } from '../../src/shared/random';
import { hasWebGpu, providers } from '../support/devices';
import { openEngine, tinySource } from '../support/engines';
import { flatten, relativeError } from '../support/numbers';
import { randomTokens } from '../support/reference-cases';
import { tinyConfigs } from '../support/tiny-model';

const system = randomTokens(6, 1);
const prompts = [[...system, ...randomTokens(5, 2)], system, [...system, ...randomTokens(2, 3)], [7]];
const requests = prompts.flatMap((prompt, i) => [0, 1].map((n) => ({ prompt, key: randomKey(i, n) })));
// Many stop tokens, so that rows leave the batch at different times, before and after the cache grows.
const options = {
  maxTokens: 20,
  temperature: 0.8,
  stopTokens: Array.from({ length: 32 }, (_, i) => 10 * i + 1),
};

function expectSame(actual, expected) {
  expect(actual.map(({ tokens, stop }) => [tokens, stop])).toEqual(
    expected.map(({ tokens, stop }) => [tokens, stop]),
  );
  for (const field of ['logprobs', 'entropies']) {
    const [a, b] = [actual, expected].map((samples) => samples.flatMap((sample) => sample[field]));
    expect(relativeError(a, b)).toBeLessThan(1e-4);
  }
}

/** The next token's whole distribution, from the learner, which has no cache. */
async function distribution({ learner, adapter, architecture }, tokens, temperature) {
  const every = Array.from({ length: architecture.vocabulary }, (_, id) => ({
    tokens: [...tokens, id],
    start: tokens.length,
  }));
  return flatten(await learner.score(adapter, every, { temperature }));
}

function pick(weights, u) {
  let left = u * weights.reduce((a, b) => a + b);
  return weights.findIndex((weight) => (left -= weight) < 0);
}

/** The slow twin: one row, the whole sequence again for each token, and the draw made on the host. */
async function sampleWithoutCache(engine, { prompt, key }, { maxTokens, temperature, stopTokens }) {
  const sample = { tokens: [], logprobs: [], entropies: [], stop: 'length' };
  for (let at = 0; at < maxTokens && sample.stop === 'length'; at++) {
    const logprobs = await distribution(engine, [...prompt, ...sample.tokens], temperature || 1);
    const blocks = [logprobs.slice(0, 256), logprobs.slice(256)].map((block) => block.map(Math.exp));
    const block = pick(
      blocks.map((p) => p.reduce((a, b) => a + b)),
      uniform(key, 2 * at),
    );
    const drawn = 256 * block + pick(blocks[block], uniform(key, 2 * at + 1));
    const token = temperature ? drawn : logprobs.indexOf(Math.max(...logprobs));
    sample.tokens.push(token);
    sample.logprobs.push(logprobs[token]);
    sample.entropies.push(-logprobs.reduce((sum, lp) => sum + Math.exp(lp) * lp, 0));
    if (stopTokens.includes(token)) sample.stop = 'end-token';
  }
  return sample;
}

describe.each(Object.keys(tinyConfigs))('%s', (family) => {
  test.each([0.8, 0])('cached sampling equals uncached at temperature %d', async (temperature) => {
    const engine = await openEngine(tinySource(family));
    const settings = { ...options, temperature };
    const expected = [];
    for (const request of requests) expected.push(await sampleWithoutCache(engine, request, settings));
    expectSame(await engine.sampler.sample(engine.adapter, requests, settings), expected);
    if (temperature) expect(new Set(expected.map(({ tokens }) => tokens.length)).size).toBeGreaterThan(2);
  });

  test.skipIf(!hasWebGpu)('WebGPU samples what the CPU does, and leaves no tensor behind', async () => {
    const [cpu, gpu] = [await openEngine(tinySource(family)), await openEngine(tinySource(family), 'webgpu')];
    const before = [cpu.device.liveValues, gpu.device.liveValues];
    expectSame(
      await gpu.sampler.sample(gpu.adapter, requests, options),
      await cpu.sampler.sample(cpu.adapter, requests, options),
    );
    expect([cpu.device.liveValues, gpu.device.liveValues]).toEqual(before);
  });
});

test.each([{ rows: 3 }, { promptTokens: 1 }, { cacheBytes: 1 }])(
  'answers do not depend on the plan %o',
  async (plan) => {
    const [wide, narrow] = [
      await openEngine(tinySource('llama')),
      await openEngine(tinySource('llama'), 'cpu', plan),
    ];
    expectSame(
      await narrow.sampler.sample(narrow.adapter, requests, options),
      await wide.sampler.sample(wide.adapter, requests, options),
    );
  },
);

test('any stop token finishes a row, also on the last token allowed', async () => {
  const { sampler, adapter } = await openEngine(tinySource('llama'));
  const run = async (settings) =>
    (await sampler.sample(adapter, [requests[0]], { ...options, ...settings }))[0];
  const free = await run({ stopTokens: [], maxTokens: 3 });
  expect(free.stop).toBe('length');
  for (const maxTokens of [3, 16]) {
    expect(await run({ stopTokens: [2, free.tokens[2]], maxTokens })).toMatchObject({
      tokens: free.tokens,
      stop: 'end-token',
    });
  }
  const stopped = await run({ stopTokens: [], stopWhen: (tokens) => tokens.length === 2 });
  expect(stopped).toMatchObject({ tokens: free.tokens.slice(0, 2), stop: 'stop-string' });
});

describe.each(providers)('the draw on %s', (provider) => {
  async function choose(logits, uniforms, greedy = 0) {
    const device = new Device(provider, 1);
    const rows = uniforms.length / 2;
    const { choice } = chooseTokens(
      input('logits', ['R', logits.length]),
      input('u', ['R', 2]),
      input('greedy', [1]),
    );
    const results = await device.program({ choice })({
      logits: { data: Float32Array.from(Array(rows).fill(logits).flat()), dims: [rows, logits.length] },
      u: { data: Float32Array.from(uniforms), dims: [rows, 2] },
      greedy: { data: Float32Array.of(greedy), dims: [1] },
    });
    const numbers = await device.download(results.choice);
    await device.close();
    return { tokens: numbers.filter((_, i) => i % 3 === 0), logprob: numbers[1] };
  }

  test('follows the distribution and never takes an impossible token', async () => {
    const shares = { 3: 0.5, 255: 0.1, 256: 0.15, 599: 0.25 };
    const logits = Array.from({ length: 600 }, (_, id) => (shares[id] ? 90 + Math.log(shares[id]) : -200));
    const edges = [0, 0, 1 - 2 ** -22, 1 - 2 ** -22];
    const { tokens } = await choose(logits, [
      ...edges,
      ...Array.from({ length: 4000 }, (_, i) => uniform(5, i)),
    ]);
    expect(tokens.every((token) => token in shares)).toBe(true);
    for (const [id, share] of Object.entries(shares)) {
      expect(
        Math.abs(tokens.filter((token) => token === Number(id)).length / tokens.length - share),
      ).toBeLessThan(0.03);
    }
  });

  test('takes the first of equal maxima when greedy', async () => {
    const logits = Array.from({ length: 600 }, (_, id) => ([300, 301, 580].includes(id) ? 1 : 0.99999));
    expect([...(await choose(logits, [0, 0], 1)).tokens]).toEqual([300]);
  });

  test('logits [2, 0] at temperature 0.5 give token 0 the log-probability -0.0181', async () => {
    expect((await choose([2 / 0.5, 0], [0, 0])).logprob).toBeCloseTo(-0.0181, 3);
  });
});

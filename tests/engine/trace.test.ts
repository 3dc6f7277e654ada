import { describe, expect, test } from 'vitest';
import { LARGEST_POOLED, Pool } from '../../src/engine/runtime/pool';
import { randomKey } from '../../src/shared/random';
import { differentiate, expectSameGradient, openEngine, tinySource } from '../support/engines';
import { flatten, noise, relativeError } from '../support/numbers';
import { randomTokens } from '../support/reference-cases';
import { tinyConfigs } from '../support/tiny-model';

const system = randomTokens(6, 1);
const prompts = [[...system, ...randomTokens(5, 2)], system, [7]];
// Two rows have one key, so their answers are equal. Stop tokens end the others at different times.
const requests = prompts.flatMap((prompt, i) => [0, 1, 1, 2].map((n) => ({ prompt, key: randomKey(i, n) })));
const options = {
  maxTokens: 12,
  temperature: 0.8,
  stopTokens: Array.from({ length: 32 }, (_, i) => 10 * i + 1),
};

/** Returns how many answers the trace held. */
async function compare(engine) {
  using trace = engine.sampler.newTrace();
  const samples = await engine.sampler.sample(engine.adapter, requests, { ...options, trace });
  expect(samples).toEqual(await engine.sampler.sample(engine.adapter, requests, options));
  const sequences = samples.map(({ tokens }, i) => ({
    tokens: [...requests[i].prompt, ...tokens],
    start: requests[i].prompt.length,
    coefficients: noise(tokens.length, i),
  }));
  return await expectSameGradient(engine, { sequences, temperature: options.temperature }, trace);
}

describe('a trace replaces the forward pass, with the same gradient', () => {
  test.each(Object.keys(tinyConfigs))('in %s', async (family) => {
    expect(await compare(await openEngine(tinySource(family)))).toBe(requests.length);
  });

  test.each([
    { rows: 5 },
    { batchTokens: 8, blockTokens: 4 },
    { precision: 'int4', samplerCopy: false },
    { packsCopy: true },
  ])('with the plan %o', async (plan) => {
    expect(await compare(await openEngine(tinySource('llama'), 'cpu', plan))).toBe(requests.length);
  });

  test('for the answers that fit', async () => {
    const held = [];
    for (const traceBytes of [1, 2e4, 7e4, 14e4]) {
      held.push(await compare(await openEngine(tinySource('llama'), 'cpu', { traceBytes, rows: 8 })));
    }
    expect(held[0]).toBe(0);
    expect(held).toEqual(held.toSorted((a, b) => a - b));
    expect(held.filter((count) => count > 0 && count < requests.length).length).toBeGreaterThan(1);
  });
});

test('the small gradient of a token that is all but certain is not lost in rounding', async () => {
  const engine = await openEngine(tinySource('llama'));
  const asked = randomTokens(64, 3).map((token, key) => ({ prompt: [token], key }));
  const temperature = 0.1;
  using trace = engine.sampler.newTrace();
  const samples = await engine.sampler.sample(engine.adapter, asked, {
    ...options,
    maxTokens: 1,
    temperature,
    trace,
  });
  const sequences = samples.flatMap(({ tokens, logprobs: [logprob] }, i) =>
    logprob > -3e-3 && logprob < -1e-4
      ? { tokens: [...asked[i].prompt, ...tokens], start: 1, coefficients: [1] }
      : [],
  );
  expect(sequences.length).toBeGreaterThan(0);
  const expected = await differentiate(engine, { sequences, temperature });
  const actual = await differentiate(engine, { sequences, temperature, trace });
  expect(relativeError(flatten(actual.gradient), flatten(expected.gradient))).toBeLessThan(1e-3);
});

test('a sampler that rounds activations offers no trace', async () => {
  const { sampler } = await openEngine(tinySource('llama'), 'cpu', { precision: 'int8' });
  expect(sampler.newTrace()).toBeUndefined();
});

test('a pool has one user at a time, and gives the next the same memory', () => {
  using pool = new Pool();
  const first = pool.lease();
  const arrays = Array.from({ length: 5 }, () => first.take(LARGEST_POOLED - 1));
  expect(new Set(arrays.map(({ buffer }) => buffer)).size).toBe(2);
  expect(pool.lease()).toBeUndefined();
  first[Symbol.dispose]();
  using second = pool.lease();
  first[Symbol.dispose]();
  expect(pool.lease()).toBeUndefined();
  expect(() => first.take(1)).toThrow(/cannot/);
  expect(second.take(3).buffer === arrays[0].buffer).toBe(true);
});

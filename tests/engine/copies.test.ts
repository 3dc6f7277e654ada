import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { input } from '../../src/engine/graph/tensor';
import { loadFrozen } from '../../src/engine/models/frozen';
import { Device } from '../../src/engine/runtime/device';
import { ort } from '../../src/engine/runtime/ort';
import { tileSize } from '../../src/engine/runtime/tile-size';
import { integerCopier, tiledCopier } from '../../src/engine/sampler/copies';
import { openEngine, tinySource } from '../support/engines';
import { flatten, largestGap, noise, relativeError } from '../support/numbers';
import { randomTokens } from '../support/reference-cases';
import { storedOf } from '../support/rounded';
import { tinyConfigs } from '../support/tiny-model';

const options = { maxTokens: 6, temperature: 1, stopTokens: [] };
const requests = [1, 2, 3].map((key) => ({ prompt: randomTokens(4 + key, key), key }));

/** The largest difference between the log-probabilities that a sampler reports and the learner's. */
async function samplerGap({ sampler, learner, adapter }, asked = requests, limits = options) {
  const samples = await sampler.sample(adapter, asked, limits);
  const sequences = samples.map(({ tokens }, i) => ({
    tokens: [...asked[i].prompt, ...tokens],
    start: asked[i].prompt.length,
  }));
  const scored = await learner.score(adapter, sequences, limits);
  return largestGap(
    samples.flatMap(({ logprobs }) => logprobs),
    flatten(scored),
  );
}

// Neither side is a whole number of tiles or runs, and the rows are converted in two bands.
const [OUTPUTS, INPUTS] = [2701, 100];

/** x·Wᵀ with a copy of W, and with W itself. */
async function products(copierOf, precision, x, weights = noise(OUTPUTS * INPUTS, 1)) {
  const device = new Device('cpu', 1);
  onTestFinished(() => device.close());
  const frozen = await loadFrozen(device, storedOf(weights, [OUTPUTS, INPUTS]), precision, 'outputsFirst');
  const product = await (await copierOf(device))(frozen);
  const rows = input('x', ['R', INPUTS]);
  const { copy, own } = await device.program({ copy: product(rows), own: rows.matmul(frozen.input('w')) })({
    x: { data: x, dims: [x.length / INPUTS, INPUTS] },
    ...frozen.feeds('w'),
  });
  return { copy: await device.download(copy), own: await device.download(own) };
}

describe('a float32 copy', () => {
  test.runIf(process.arch === 'x64')('is in tiles on x64, and gives the same product', async () => {
    const copierOf = async (device) => tiledCopier(device, await tileSize(device));
    const { copy, own } = await products(copierOf, 'float32', noise(5 * INPUTS, 2));
    expect(relativeError(copy, own)).toBeLessThan(1e-6);
  });

  test.each(Object.keys(tinyConfigs))('samples as the learner scores in %s', async (family) => {
    const engine = await openEngine(tinySource(family), 'cpu', { packsCopy: true });
    expect(await samplerGap(engine)).toBeLessThan(1e-4);
  });

  test('is left to the runtime on a processor without the kernels for tiles', async () => {
    const { InferenceSession } = ort();
    const create = InferenceSession.create.bind(InferenceSession);
    let refused = 0;
    using _spy = vi.spyOn(InferenceSession, 'create').mockImplementation((model, settings) => {
      if (!Buffer.from(model).includes('nchwc')) return create(model, settings);
      refused++;
      return Promise.reject(new Error('Conv is not a registered function/op'));
    });
    const engine = await openEngine(tinySource('llama'), 'cpu', { packsCopy: true });
    expect(await samplerGap(engine)).toBeLessThan(1e-4);
    expect(refused).toBeGreaterThan(0);
  });

  test('is made again after a stop', async () => {
    const engine = await openEngine(tinySource('llama'), 'cpu', { packsCopy: true });
    const stopped = { ...options, signal: AbortSignal.abort() };
    await expect(engine.sampler.sample(engine.adapter, requests, stopped)).rejects.toThrow(/aborted/);
    expect(await samplerGap(engine)).toBeLessThan(1e-4);
  });
});

describe('a copy with one scale a row', () => {
  const inIntegers = (device) => integerCopier(device, false);

  test('keeps the small inputs beside an outlier', async () => {
    // The outlier meets weights of zero, so the product is all in the inputs that one scale would round away.
    const weights = noise(OUTPUTS * INPUTS, 1).map((weight, i) => (i % INPUTS === 7 ? 0 : weight));
    const { copy, own } = await products(inIntegers, 'int8', noise(INPUTS, 2).with(7, 100), weights);
    expect(relativeError(copy, own)).toBeLessThan(0.2);
  });

  test('rounds each row by itself, whatever its size', async () => {
    const row = noise(INPUTS, 2);
    const alone = await products(inIntegers, 'int8', row);
    expect(relativeError(alone.copy, alone.own)).toBeLessThan(0.015);
    const others = flatten([row, noise(INPUTS, 3, 1e6), new Float32Array(INPUTS)]);
    const { copy } = await products(inIntegers, 'int8', Float32Array.from(others));
    expect(copy.subarray(0, OUTPUTS)).toEqual(alone.copy);
    expect(copy.subarray(2 * OUTPUTS).every((y) => y === 0)).toBe(true);
  });

  test.each([NaN, Infinity])('does not hide a weight of %d, or what a norm makes of one', async (bad) => {
    const weights = noise(OUTPUTS * INPUTS, 1).with(70, bad);
    const inWeight = await products(inIntegers, 'int8', noise(INPUTS, 2), weights);
    expect([...inWeight.copy.subarray(0, 2)].map(Number.isFinite)).toEqual([false, true]);
    const inRow = await products(inIntegers, 'int8', new Float32Array(INPUTS).fill(bad));
    expect(inRow.copy.some(Number.isFinite)).toBe(false);
  });

  test('gives the same numbers when the runtime packs it', async () => {
    const x = noise(3 * INPUTS, 2);
    const packed = await products((device) => integerCopier(device, true), 'int8', x);
    expect(packed.copy).toEqual((await products(inIntegers, 'int8', x)).copy);
  });

  test.each([
    ['int8', 'qwen2'],
    ['int8', 'gpt2'],
    ['int4', 'qwen3'],
  ])('samples at %s nearly as the learner scores in %s', async (precision, family) => {
    const engine = await openEngine(tinySource(family), 'cpu', { precision, scalesRows: true });
    expect(await samplerGap(engine)).toBeLessThan(0.1);
    expect(engine.sampler.newTrace()).toBeUndefined();
  });
});

test.each([1, 4, 6])('the cache of answers serves %d heads that share their keys', async (heads) => {
  const source = tinySource('llama', { num_attention_heads: heads, num_key_value_heads: 1, head_dim: 8 });
  expect(await samplerGap(await openEngine(source))).toBeLessThan(1e-4);
});

test('long answers keep their cache as it grows, in place and into new memory, while rows leave', async () => {
  const source = tinySource('llama');
  const asked = [20, 150, 90, 150, 150, 45].map((maxTokens, key) => ({ prompt: [key + 1], key, maxTokens }));
  expect(await samplerGap(await openEngine(source), asked, { ...options, maxTokens: 150 })).toBeLessThan(
    1e-4,
  );
});

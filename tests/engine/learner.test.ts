import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { buildPrefixTree, planBatches } from '../../src/engine/learner/prefix-tree';
import { Layered } from '../../src/engine/lora/layered';
import { zeroLayers } from '../../src/engine/lora/layout';
import { hasWebGpu, providers } from '../support/devices';
import { differentiate, openEngine, tinySource } from '../support/engines';
import { flatten, relativeError } from '../support/numbers';
import { randomLayers, referenceBatch } from '../support/reference-cases';

const { sequences } = referenceBatch;
const settings = { learningRate: 0.01, weightDecay: 0.1, maxGradientNorm: 1 };

function expectSame(actual, expected, tolerance = 1e-5) {
  expect(relativeError(flatten(actual.logprobs), flatten(expected.logprobs))).toBeLessThan(tolerance);
  expect(relativeError(flatten(actual.gradient), flatten(expected.gradient))).toBeLessThan(tolerance);
}

async function freshMoments({ device, layout }) {
  const zeros = () => Layered.upload(device, zeroLayers(layout));
  return { first: await zeros(), second: await zeros(), updates: 0 };
}

describe.each(['llama', 'gpt2'])('%s', (family) => {
  test('a packed tree equals its sequences one by one', async () => {
    const engine = await openEngine(tinySource(family));
    const packed = await differentiate(engine, referenceBatch, [[...sequences.keys()]]);
    expectSame(
      packed,
      await differentiate(
        engine,
        referenceBatch,
        sequences.map((_, i) => [i]),
      ),
    );
  });

  test.each([1, 12, 30])('micro-batches of %i tokens give the same gradient', async (batchTokens) => {
    const [whole, cut] = [
      await openEngine(tinySource(family)),
      await openEngine(tinySource(family), 'cpu', { batchTokens }),
    ];
    expect(whole.learner.microBatches(sequences)).toHaveLength(1);
    expect(cut.learner.microBatches(sequences).length).toBeGreaterThan(1);
    expectSame(await differentiate(cut, referenceBatch), await differentiate(whole, referenceBatch));
  });

  test.each(providers)('attention in blocks on %s equals attention over the whole tree', async (provider) => {
    const expected = await differentiate(await openEngine(tinySource(family)), referenceBatch);
    for (const blockTokens of provider === 'cpu' ? [1, 7, 20] : [20]) {
      const engine = await openEngine(tinySource(family), provider, { blockTokens });
      expectSame(await differentiate(engine, referenceBatch), expected);
    }
  });

  test.each(providers)('recomputing a layer on %s equals keeping its products', async (provider) => {
    const recomputing = await openEngine(tinySource(family), provider, { keptBytes: 0 });
    const keeping = await openEngine(tinySource(family));
    expectSame(
      await differentiate(recomputing, referenceBatch),
      await differentiate(keeping, referenceBatch),
    );
  });

  test.skipIf(!hasWebGpu)('training steps on WebGPU equal those on the CPU', async () => {
    const changes = [];
    for (const provider of ['cpu', 'webgpu']) {
      const engine = await openEngine(tinySource(family), provider);
      const moments = await freshMoments(engine);
      for (let step = 0; step < 2; step++) {
        using gradient = await Layered.upload(
          engine.device,
          (await differentiate(engine, referenceBatch)).gradient,
        );
        await engine.optimizer.update(engine.adapter, gradient, moments, settings);
      }
      const start = flatten(randomLayers(engine.layout));
      changes.push(flatten(await engine.adapter.download()).map((value, i) => value - start[i]));
      expect(engine.adapter.at(0).tensor.location).toBe(provider === 'cpu' ? 'cpu' : 'gpu-buffer');
    }
    expect(relativeError(changes[1], changes[0])).toBeLessThan(2e-3);
  });
});

describe.each(providers)('on %s', (provider) => {
  test('AdamW follows its formula, with clipping and decay', async () => {
    const engine = await openEngine(tinySource('llama'), provider);
    const moments = await freshMoments(engine);
    let weights = flatten(randomLayers(engine.layout));
    let [first, second] = [weights.map(() => 0), weights.map(() => 0)];
    // The second gradient is below the clipping norm.
    for (const [i, scale] of [1, 0.01, 3].entries()) {
      const layers = randomLayers(engine.layout, i + 2).map((layer) => layer.map((x) => x * scale));
      const norm = Math.hypot(...flatten(layers));
      const g = flatten(layers).map((x) => x * Math.min(1, 1 / norm));
      first = first.map((m, n) => 0.9 * m + 0.1 * g[n]);
      second = second.map((v, n) => 0.999 * v + 0.001 * g[n] ** 2);
      const move = (n) =>
        first[n] / (1 - 0.9 ** (i + 1)) / (Math.sqrt(second[n] / (1 - 0.999 ** (i + 1))) + 1e-8);
      weights = weights.map((w, n) => w * (1 - 0.01 * 0.1) - 0.01 * move(n));
      using gradient = await Layered.upload(engine.device, layers);
      expect(await engine.optimizer.update(engine.adapter, gradient, moments, settings)).toBeCloseTo(norm, 3);
    }
    expect(relativeError(flatten(await engine.adapter.download()), weights)).toBeLessThan(1e-5);
  });

  test.each([NaN, Infinity])('a gradient holding %d changes nothing', async (bad) => {
    const engine = await openEngine(tinySource('llama'), provider);
    const moments = await freshMoments(engine);
    const layers = randomLayers(engine.layout, 2);
    layers[1][77] = bad;
    const gradient = await Layered.upload(engine.device, layers);
    expect(Number.isFinite(await engine.optimizer.update(engine.adapter, gradient, moments, settings))).toBe(
      false,
    );
    expect(await engine.adapter.download()).toEqual(randomLayers(engine.layout));
    expect(await moments.second.download()).toEqual(zeroLayers(engine.layout));
    expect(moments.updates).toBe(0);
  });

  test('a pass leaves no tensor behind, even when it is stopped', async () => {
    const engine = await openEngine(tinySource('llama'), provider);
    const before = engine.device.liveValues;
    await differentiate(engine, referenceBatch);
    await engine.learner.score(engine.adapter, sequences, { temperature: 1 });
    const stopped = engine.learner.forward(engine.adapter, sequences, {
      temperature: 1,
      signal: AbortSignal.abort(),
    });
    await expect(stopped).rejects.toThrow(/abort/);
    expect(engine.device.liveValues).toBe(before);
  });
});

test('a tree holds a shared prefix once', () => {
  const tree = buildPrefixTree([
    [5, 6, 7],
    [5, 6, 8],
    [6, 7],
  ]);
  expect(tree).toMatchObject({
    tokens: [5, 6, 7, 8, 6, 7],
    positions: [0, 1, 2, 2, 0, 1],
    parents: [-1, 0, 1, 1, -1, 4],
  });
});

test('a plan uses each sequence once and keeps to its limits', () => {
  const rows = fc.array(fc.array(fc.nat(2), { minLength: 1, maxLength: 9 }), { maxLength: 30 });
  const property = fc.property(rows, fc.integer({ min: 1, max: 20 }), (all, tokens) => {
    const batches = planBatches(all, { tokens, rows: 5 });
    expect(batches.flat().sort((a, b) => a - b)).toEqual([...all.keys()]);
    for (const batch of batches) {
      const tree = buildPrefixTree(batch.map((index) => all[index]));
      const trunk = tree.paths[0].filter((node) => tree.paths.every((path) => path.includes(node)));
      expect(tree.tokens.length - trunk.length).toBeLessThanOrEqual(tokens);
      expect(batch.length).toBeLessThanOrEqual(5);
    }
  });
  fc.assert(property, { seed: 1 });
});

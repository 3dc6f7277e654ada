/** What a training step asks of WebGPU. docs/performance.md states the same budget. */
import { expect, test } from 'vitest';
import { openModel } from '../../src/engine/source';
import { sum } from '../../src/shared/statistics';
import { BenchSession } from '../../src/training/benchmark/session';
import { hasWebGpu } from '../support/devices';
import { scratchFolder } from '../support/folders';
import { writeTinyModel } from '../support/tiny-model';
import { watchRuns } from '../support/traffic';

const [ROWS, TOKENS] = [4, 6];
const step = {
  method: 'grpo',
  questions: ['One?', 'Two?'].map((content) => ({ prompt: [{ role: 'user', content }] })),
  answers: ROWS / 2,
  // Half of the rows end early, and so are dropped from the cache.
  lengths: [TOKENS, 3, TOKENS, 2],
};

/** A whole step of the loop, in a model of this depth. */
async function measure(layers, takeRuns) {
  const config = { num_hidden_layers: layers };
  const model = await openModel(writeTinyModel(scratchFolder(), { config }));
  await using session = await BenchSession.open(model, [step], {
    name: 'tiny',
    device: 'webgpu',
    precision: 'float32',
  });
  const { device, layout } = session.engine;
  const live = device.liveValues;
  takeRuns();
  const { promptTokens, trainedTokens } = await session.train(step);
  expect(device.liveValues).toBe(live);
  const runs = takeRuns();
  // The benchmark ends its timing with a download, which is no part of the step.
  expect(runs.pop().down).toBe(4 * layout.layerSize);
  const total = (field) => sum(runs.map((run) => run[field]));
  const decoding = runs.find(({ outputs }) => outputs.includes('out:keys0') && outputs.includes('out:x'));
  return {
    runs: runs.length,
    up: total('up'),
    down: total('down'),
    byToken: decoding.operations,
    promptTokens,
    trainedTokens,
  };
}

test.skipIf(!hasWebGpu)('a step on WebGPU keeps to its budget of runs, operations and bytes', async () => {
  const takeRuns = watchRuns();
  const [shallow, deep] = [await measure(2, takeRuns), await measure(3, takeRuns)];

  // No weight, activation, gradient or cache crosses: a layer adds only AdamW's four factors and one squared norm.
  expect(deep.up - shallow.up).toBe(16);
  expect(deep.down - shallow.down).toBe(4);
  expect(deep.runs - shallow.runs).toBeLessThanOrEqual(9);
  expect(deep.byToken - shallow.byToken).toBeLessThanOrEqual(32);

  const { promptTokens, trainedTokens } = shallow;
  const [nodes, headSize] = [promptTokens + trainedTokens, 8];
  expect(shallow.runs).toBeLessThanOrEqual(2 * TOKENS + 9 * 2 + 16);
  expect(shallow.down).toBeLessThanOrEqual(16 * ROWS * TOKENS + 4 * 2);
  const masks = promptTokens ** 2 + ROWS * TOKENS * (promptTokens + TOKENS) + nodes * (nodes + trainedTokens);
  const byPlace = (headSize + 8) * (promptTokens + ROWS * TOKENS + nodes);
  expect(shallow.up).toBeLessThanOrEqual(4 * (masks + byPlace));
});

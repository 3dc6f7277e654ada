import { expect, test, vi } from 'vitest';
import { CardUse } from '../../src/engine/devices/card-use';
import { weighDevices } from '../../src/engine/devices/choose';
import { USUAL_DEMAND } from '../../src/engine/devices/pace';
import { layerSeconds, withDevice } from '../../src/engine/devices/probe';
import { thisSystem } from '../../src/engine/fit/system';
import { openModel } from '../../src/engine/source';
import { DEFAULT_BENCHMARK, WORKLOADS } from '../../src/shared/benchmark';
import { sum } from '../../src/shared/statistics';
import { compareWithCpu, relativeError } from '../../src/training/benchmark/agreement';
import { generatedQuestions } from '../../src/training/benchmark/generated';
import { BenchSession } from '../../src/training/benchmark/session';
import { stepsOf } from '../../src/training/benchmark/steps';
import { runBenchmark } from '../../src/worker/benchmark';
import { JobStopped } from '../../src/worker/client';
import { hasWebGpu } from '../support/devices';
import { scratchFolder } from '../support/folders';
import { writeTinyModel } from '../support/tiny-model';

const tiny = () => openModel(writeTinyModel(scratchFolder(), { config: { max_position_embeddings: 1024 } }));
const options = { name: 'tiny', device: 'cpu', precision: 'auto' } as const;

test('gives every step of C the same uneven lengths, in another order', () => {
  const [, first, second] = stepsOf(WORKLOADS.C, () => ({ prompt: [] }), 2, 'short');
  expect(first.lengths).not.toEqual(second.lengths);
  for (const { lengths } of [first, second])
    expect(lengths.toSorted((a, b) => a - b)).toEqual(Array.from({ length: 16 }, (_, i) => 32 * (i + 1)));
});

test.each(['B-grpo', 'B-sft'])('%s trains every token that its step names', async (name) => {
  const model = await tiny();
  const { tokenizer } = model;
  const steps = stepsOf(WORKLOADS[name], generatedQuestions(tokenizer, WORKLOADS[name]), 1, 'short');
  const [, step] = steps;
  await using session = await BenchSession.open(model, steps, options);
  const { promptTokens, trainedTokens } = await session.train(step);

  const { questions, lengths } = step;
  const written = questions.map(({ prompt, reply }) => tokenizer.encodeReply(prompt, reply).length);
  expect(trainedTokens).toBe(sum(name === 'B-sft' ? written : lengths));
  expect(promptTokens).toBe(sum(questions.map(({ prompt }) => tokenizer.encodePrompt(prompt).length)));
  expect(new Set(questions.map(({ prompt }) => prompt[0].content)).size).toBe(1);
  expect(tokenizer.encode(questions[0].prompt[0].content)).toHaveLength(559);
});

test.runIf(hasWebGpu)('finds that WebGPU agrees with the CPU', async () => {
  const agreement = await compareWithCpu(await tiny(), { ...options, device: 'webgpu' });
  expect(agreement).toMatchObject({ agrees: true, precision: 'float32' });
  expect(agreement.gradientError).toBeGreaterThan(0);
  expect(relativeError([Float32Array.of(3, 5)], [Float32Array.of(3, 4)])).toBeCloseTo(0.2);
});

test('ends the benchmark at a stop, and not at a crash', async () => {
  const run = vi
    .fn()
    .mockResolvedValueOnce({ device: 'webgpu', workloads: [] })
    .mockRejectedValueOnce(new Error('It crashed.'))
    .mockRejectedValueOnce(new JobStopped());
  const seen = [];
  await expect(runBenchmark(DEFAULT_BENCHMARK, run, (report) => seen.push(report))).rejects.toThrow(
    JobStopped,
  );
  expect(seen.at(-1).workloads).toEqual([{ name: 'A', problem: 'It crashed.' }]);
  expect(run).toHaveBeenCalledTimes(3);
  expect(run).toHaveBeenLastCalledWith(expect.objectContaining({ workload: 'B-grpo', device: 'webgpu' }));
});

test("leaves out of a card's figure what another program takes between steps", async () => {
  const free = [9000, 8000, 5000, 4500, 4500, 4700];
  const card = new CardUse('webgpu', {
    ...thisSystem,
    list: () => [],
    run: async () => `10000, ${free.shift()}\n`,
  });
  for (let i = 0; i < 3; i++) await card.during(async () => undefined);
  expect(card.peakBytes).toBe(1500 * 2 ** 20);
});

const SMALL = { parameters: 135e6, layers: 30, samples: true };

test.each([
  ['a small model stays on many cores', SMALL, 700, 0, 'cpu'],
  ['a small model leaves two cores', SMALL, 100, 0, 'webgpu'],
  ['a larger model leaves many cores', USUAL_DEMAND, 700, 0, 'webgpu'],
  ['cores that skip the forward pass keep a middling model', { ...SMALL, parameters: 400e6 }, 700, 0, 'cpu'],
  ['a small model that samples nothing leaves many cores', { ...SMALL, samples: false }, 700, 0, 'webgpu'],
  ['a slight lead in products is not enough', { ...SMALL, samples: false }, 4000, 0, 'cpu'],
  ['wrong gradients rule a card out', USUAL_DEMAND, 100, NaN, 'cpu'],
])('beside a fast card that is slow to start operations, %s', async (_, demand, cpu, error, kind) => {
  const chosen = await weighDevices(demand, {
    products: async (device) => (device === 'cpu' ? cpu : 5000),
    layerSeconds: async (device) => (device === 'cpu' ? 0.0003 : 0.003),
    gradientError: async () => error,
  });
  expect(chosen.kind).toBe(kind);
});

test('measures what a layer adds to a token', async () => {
  expect(await withDevice('cpu', layerSeconds)).toBeGreaterThan(0);
});

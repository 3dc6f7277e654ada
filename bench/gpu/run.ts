/** Checks WebGPU against the CPU at a real model's size, and times a step on it. See docs/performance.md. */
import { spawnSync } from 'node:child_process';
import { Command } from 'commander';
import { probeGradient, probeGroup, withDevice, type Probe } from '../../src/engine/devices/probe';
import { createEngine } from '../../src/engine/engine';
import { Layered } from '../../src/engine/lora/layered';
import { layOutLora, zeroLayers } from '../../src/engine/lora/layout';
import { parseArchitecture } from '../../src/engine/models/families';
import { generateWeights } from '../../src/engine/models/generated';
import type { Device } from '../../src/engine/runtime/device';
import { uniform } from '../../src/shared/random';
import { median } from '../common';
import { SHAPES } from '../shapes';

const [PROMPTS, ANSWERS, PROMPT_TOKENS, NEW_TOKENS] = [4, 8, 96, 64];

const command = new Command('npm run bench:gpu --')
  .argument('<shape>', Object.keys(SHAPES).join(', '))
  .option('--steps <n>', 'timed steps, after one to warm up', Number, 3)
  .option('--no-check', 'leave out the comparison with the CPU')
  .parse();
const { steps, check } = command.opts<{ steps: number; check: boolean }>();
const [shape] = command.args;
if (!(shape in SHAPES)) command.error(`Choose a shape from ${Object.keys(SHAPES).join(', ')}.`);

const architecture = parseArchitecture(SHAPES[shape], shape);
const layout = layOutLora(architecture, { rank: 16, alpha: 32, targets: 'all-linear' });

async function load(device: Device): Promise<Probe> {
  const engine = await createEngine(
    { architecture, layout, weights: generateWeights(architecture, 1) },
    device,
  );
  const layers = zeroLayers(layout).map((flat, layer) => flat.map((_, i) => (uniform(layer, i) - 0.5) / 50));
  return { ...engine, layers, adapter: await Layered.upload(device, layers) };
}

async function results(probe: Probe) {
  const sequences = probeGroup(probe, 4, 24);
  return {
    logprobs: await probe.learner.score(probe.adapter, sequences, { temperature: 1 }),
    gradient: await probeGradient(probe, sequences),
  };
}

function relativeError(ours: Float32Array[], reference: Float32Array[]): number {
  let [error, size] = [0, 0];
  reference.forEach((row, r) =>
    row.forEach((value, i) => {
      error += (ours[r][i] - value) ** 2;
      size += value ** 2;
    }),
  );
  return Math.sqrt(error / size);
}

/** Undefined without NVIDIA's tool, since WebGPU itself does not tell. */
function deviceMib(): number | undefined {
  const query = ['--query-gpu=memory.used', '--format=csv,noheader,nounits'];
  return parseInt(spawnSync('nvidia-smi', query, { encoding: 'utf8' }).stdout) || undefined;
}

async function timeSteps(probe: Probe) {
  const { sampler, learner, optimizer, adapter } = probe;
  const moments = { first: await learner.zeroGradient(), second: await learner.zeroGradient(), updates: 0 };
  const timed = [];
  for (let step = 0; step <= steps; step++) {
    const requests = Array.from({ length: PROMPTS * ANSWERS }, (_, row) => {
      const group = step * PROMPTS + Math.floor(row / ANSWERS);
      const token = (_: unknown, i: number) => Math.floor(uniform(group, i) * architecture.vocabulary);
      // Prompts vary in length, as real ones do, so that a cost for each new size shows.
      return { prompt: Array.from({ length: PROMPT_TOKENS - (group % 13) }, token), key: 1000 * step + row };
    });
    const start = performance.now();
    const samples = await sampler.sample(adapter, requests, {
      maxTokens: NEW_TOKENS,
      temperature: 1,
      stopTokens: [],
    });
    const sampled = performance.now();
    const sequences = requests.map(({ prompt }, i) => ({
      tokens: [...prompt, ...samples[i].tokens],
      start: prompt.length,
    }));
    using gradient = await learner.zeroGradient();
    let gap = 0;
    for (const batch of learner.microBatches(sequences)) {
      const members = batch.map((index) => sequences[index]);
      using pass = await learner.forward(adapter, members, { temperature: 1 });
      batch.forEach((index, i) =>
        pass.logprobs[i].forEach(
          (value, t) => (gap = Math.max(gap, Math.abs(value - samples[index].logprobs[t]))),
        ),
      );
      await pass.backward(
        batch.map((index) => new Float32Array(NEW_TOKENS).fill(index % 2 ? 1e-3 : -1e-3)),
        gradient,
      );
    }
    await optimizer.update(adapter, gradient, moments, {
      learningRate: 1e-5,
      weightDecay: 0,
      maxGradientNorm: 1,
    });
    // A download waits for the work that is still queued.
    await probe.device.download(adapter.at(adapter.length - 1));
    timed.push({ sample: sampled - start, learn: performance.now() - sampled, gap, mib: deviceMib() });
  }
  const [first, ...warm] = timed;
  const seconds = (milliseconds: number) => Math.round(milliseconds / 10) / 100;
  return {
    firstStepSeconds: seconds(first.sample + first.learn),
    sampleSeconds: seconds(median(warm.map(({ sample }) => sample))),
    learnSeconds: seconds(median(warm.map(({ learn }) => learn))),
    largestSamplerGap: Math.max(...timed.map(({ gap }) => gap)),
    deviceMib: timed.map(({ mib }) => mib),
  };
}

const cpu = check ? await withDevice('cpu', async (device) => results(await load(device))) : undefined;
await withDevice('webgpu', async (device) => {
  const probe = await load(device);
  const gpu = await results(probe);
  const errors = cpu && {
    logprobError: relativeError(gpu.logprobs, cpu.logprobs),
    gradientError: relativeError(gpu.gradient, cpu.gradient),
  };
  console.log(JSON.stringify({ shape, ...errors, ...(await timeSteps(probe)) }));
});

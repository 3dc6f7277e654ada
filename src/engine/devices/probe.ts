/** Short measurements of a device on generated models, which need no download. */
import { randomKey, uniform } from '../../shared/random';
import { sum } from '../../shared/statistics';
import { createEngine, type Engine } from '../engine';
import type { Provider } from '../graph/onnx';
import { input } from '../graph/tensor';
import type { Sequence } from '../learner/micro-batch';
import { Layered } from '../lora/layered';
import { layOutLora, zeroLayers } from '../lora/layout';
import { parseArchitecture } from '../models/families';
import { loadFrozen } from '../models/frozen';
import { generateWeights } from '../models/generated';
import { Device } from '../runtime/device';
import { free } from '../runtime/value';
import { ROWS } from './pace';

/** A Llama with this hidden size, heads of 64 and LoRA rank 16. */
export interface ProbeShape {
  hidden: number;
  layers: number;
  vocabulary: number;
}

export interface Probe extends Engine {
  layers: Float32Array[];
  adapter: Layered;
}

export async function withDevice<T>(kind: Provider, use: (device: Device) => Promise<T>): Promise<T> {
  const device = new Device(kind);
  try {
    return await use(device);
  } finally {
    await device.close();
  }
}

/** WebGPU offers float16 as a feature, and a shader that needs it fails to build on a device without. */
export async function hasFloat16(device: Device): Promise<boolean> {
  if (device.kind === 'cpu') return false;
  const size = 64;
  const ones = (): Float32Array => new Float32Array(size * size).fill(1);
  try {
    const matrix = await loadFrozen(device, { dims: [size, size], read: ones }, 'float16');
    const product = device.program({ y: input('x', [size, size]).matmul(matrix.input('w')) });
    using y = (await product({ x: { data: ones(), dims: [size, size] }, ...matrix.feeds('w') })).y;
    return (await device.download(y)).every((sum) => sum === size);
  } catch {
    return false;
  }
}

export async function loadProbe(
  device: Device,
  { hidden, layers: depth, vocabulary }: ProbeShape,
): Promise<Probe> {
  const config = {
    model_type: 'llama',
    vocab_size: vocabulary,
    hidden_size: hidden,
    intermediate_size: 3 * hidden,
    num_hidden_layers: depth,
    num_attention_heads: hidden / 64,
    num_key_value_heads: hidden / 128,
  };
  const architecture = parseArchitecture(config, 'the probe');
  const layout = layOutLora(architecture, { rank: 16, alpha: 32, targets: 'all-linear' });
  const engine = await createEngine(
    { architecture, layout, weights: generateWeights(architecture, 1) },
    device,
  );
  return withNoisyAdapter(engine, 0.05);
}

/** The adapter's numbers are seeded, and lie within `spread` of 0. */
export async function withNoisyAdapter(engine: Engine, spread: number): Promise<Probe> {
  const layers = zeroLayers(engine.layout).map((flat, layer) =>
    flat.map((_, i) => (2 * uniform(layer, i) - 1) * spread),
  );
  return { ...engine, layers, adapter: await Layered.upload(engine.device, layers) };
}

/** Answers to one prompt, all of `length` tokens, as is the prompt. */
export function probeGroup({ architecture }: Probe, answers: number, length: number): Sequence[] {
  const tokens = (key: number): number[] =>
    Array.from({ length }, (_, i) => Math.floor(uniform(randomKey(key), i) * architecture.vocabulary));
  return Array.from({ length: answers }, (_, i) => ({
    tokens: [...tokens(0), ...tokens(i + 1)],
    start: length,
  }));
}

/** The gradient of the sum of the sequences' log-probabilities. */
export async function probeGradient(
  { learner, adapter }: Probe,
  sequences: Sequence[],
): Promise<Float32Array[]> {
  using gradient = await learner.zeroGradient();
  using pass = await learner.forward(adapter, sequences, { temperature: 1 });
  await pass.backward(
    pass.logprobs.map((row) => row.map(() => 1)),
    gradient,
  );
  return await gradient.download();
}

/** The relative gap between the gradient's norm and a finite difference along it, on a tiny model. */
export async function gradientError(device: Device): Promise<number> {
  const probe = await loadProbe(device, { hidden: 128, layers: 2, vocabulary: 300 });
  const sequences = probeGroup(probe, 2, 6);
  const gradient = await probeGradient(probe, sequences);
  const norm = Math.sqrt(sum(gradient.map((layer) => sum(layer.map((g) => g * g)))));
  const objective = async (distance: number): Promise<number> => {
    const moved = probe.layers.map((layer, l) => layer.map((w, i) => w + (distance * gradient[l][i]) / norm));
    using adapter = await Layered.upload(device, moved);
    return sum((await probe.learner.score(adapter, sequences, { temperature: 1 })).map(sum));
  };
  const step = 0.003;
  return Math.abs(((await objective(step)) - (await objective(-step))) / (2 * step) / norm - 1);
}

/** Runs of `work` a second. The first run is not timed, as it compiles; `work` is given how many to make. */
export async function rate(work: (runs: number) => Promise<unknown>, atLeastMs: number): Promise<number> {
  await work(1);
  for (let runs = 1; ; runs *= 2) {
    const start = performance.now();
    await work(runs);
    const elapsed = performance.now() - start;
    if (elapsed >= atLeastMs) return (1000 * runs) / elapsed;
  }
}

/** GFLOP/s of a chain of matrix products that stays on the device. */
export async function productSpeed(device: Device, size = 1024): Promise<number> {
  const rows = size / 4;
  const product = device.program({ x: input('x', [rows, size]).matmul(input('w', [size, size])) });
  using w = await device.upload({ data: new Float32Array(size * size).fill(1 / size), dims: [size, size] });
  const perSecond = await rate(async (runs) => {
    let x = await device.upload({ data: new Float32Array(rows * size).fill(1), dims: [rows, size] });
    for (let i = 0; i < runs; i++) {
      const previous = x;
      ({ x } = await product({ x, w }));
      free([previous]);
    }
    await device.download(x);
    free([x]);
  }, 100);
  return (perSecond * 2 * rows * size * size) / 1e9;
}

/** What a layer adds to each sampled token, in seconds, in a model too narrow for arithmetic to matter. */
export async function layerSeconds(device: Device): Promise<number> {
  const [layers, maxTokens] = [8, 8];
  const { sampler, adapter } = await loadProbe(device, { hidden: 128, layers, vocabulary: 300 });
  const requests = Array.from({ length: ROWS }, (_, key) => ({ prompt: [0], key }));
  const perSecond = await rate(async (runs) => {
    for (let i = 0; i < runs; i++)
      await sampler.sample(adapter, requests, { maxTokens, temperature: 1, stopTokens: [] });
  }, 100);
  return 1 / (perSecond * maxTokens * layers);
}

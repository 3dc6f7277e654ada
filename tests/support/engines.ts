import { onTestFinished } from 'vitest';
import { createEngine, DEFAULT_PLANS } from '../../src/engine/engine';
import { Layered } from '../../src/engine/lora/layered';
import { layOutLora } from '../../src/engine/lora/layout';
import { parseArchitecture } from '../../src/engine/models/families';
import { generateWeights } from '../../src/engine/models/generated';
import { Device } from '../../src/engine/runtime/device';
import { randomLayers, referenceLora } from './reference-cases';
import { tinyConfigs } from './tiny-model';

export function tinySource(family) {
  const architecture = parseArchitecture(tinyConfigs[family], family);
  return {
    architecture,
    weights: generateWeights(architecture, 1),
    layout: layOutLora(architecture, referenceLora),
  };
}

/** An engine with a non-zero adapter, closed when the test ends. Its head is cut into three uneven pieces. */
export async function openEngine(source, provider = 'cpu', plan = {}) {
  const device = new Device(provider, 1);
  onTestFinished(() => device.close());
  const engine = await createEngine(source, device, { ...DEFAULT_PLANS[provider], pieceRows: 128, ...plan });
  return { ...engine, adapter: await Layered.upload(device, randomLayers(engine.layout)) };
}

/** Log-probabilities and the gradient of Σ coefficient × log-probability, over the given micro-batches. */
export async function differentiate(
  { learner, adapter },
  { sequences, temperature, trace },
  batches = undefined,
) {
  using gradient = await learner.zeroGradient();
  const logprobs = [];
  for (const batch of batches ?? learner.microBatches(sequences, trace)) {
    const members = batch.map((index) => sequences[index]);
    using pass = await learner.forward(adapter, members, { temperature, trace });
    await pass.backward(
      members.map((member) => member.coefficients),
      gradient,
    );
    batch.forEach((index, i) => (logprobs[index] = pass.logprobs[i]));
  }
  return { logprobs, gradient: await gradient.download() };
}

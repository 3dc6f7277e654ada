import { expect, onTestFinished, vi } from 'vitest';
import { createEngine, DEFAULT_PLANS } from '../../src/engine/engine';
import { TreeLayers } from '../../src/engine/learner/tree-layers';
import { Layered } from '../../src/engine/lora/layered';
import { layOutLora } from '../../src/engine/lora/layout';
import { parseArchitecture } from '../../src/engine/models/families';
import { generateWeights } from '../../src/engine/models/generated';
import { Device } from '../../src/engine/runtime/device';
import { flatten, relativeError } from './numbers';
import { randomLayers, referenceLora } from './reference-cases';
import { tinyConfigs } from './tiny-model';

export function tinySource(family, changes = {}) {
  const architecture = parseArchitecture({ ...tinyConfigs[family], ...changes }, family);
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

/** Holds the gradient from a trace to the one from a forward pass. Returns how many sequences the trace held. */
export async function expectSameGradient(engine, batch, trace) {
  const { sequences } = batch;
  const held = sequences.filter((sequence) => trace.find(sequence)).length;
  const expected = await differentiate(engine, batch);

  using embed = vi.spyOn(TreeLayers.prototype, 'embed');
  const actual = await differentiate(engine, { ...batch, trace });
  expect(embed.mock.calls.length > 0).toBe(held < sequences.length);
  expect(relativeError(flatten(actual.logprobs), flatten(expected.logprobs))).toBeLessThan(2e-5);
  // The trace holds some numbers in float16.
  expect(relativeError(flatten(actual.gradient), flatten(expected.gradient))).toBeLessThan(1e-3);
  return held;
}

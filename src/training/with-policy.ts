import { chooseDevice } from '../engine/devices/choose';
import { createEngine } from '../engine/engine';
import { Layered } from '../engine/lora/layered';
import { NO_LORA } from '../engine/lora/layout';
import { checkMemory } from '../engine/memory';
import { Device } from '../engine/runtime/device';
import type { ModelSource } from '../engine/source';
import type { Policy } from '../rollouts/generate';
import type { DeviceChoice } from '../shared/recipe';
import type { RunControl } from '../shared/run';
import type { AdaptedModel } from './trained-model';

interface PolicySource {
  model: ModelSource;
  device: DeviceChoice;
  /** Without it, the model answers as it came. */
  trained?: AdaptedModel;
}

/** Loads a model for sampling, and frees it when `work` is done. */
export async function withPolicy<T>(
  { model, device: choice, trained }: PolicySource,
  { signal, onEvent }: RunControl,
  work: (policy: Policy) => Promise<T>,
): Promise<T> {
  const { architecture, tokenizer } = model;
  const { kind } = await chooseDevice(choice);
  checkMemory(architecture, kind, model.files.source);
  const device = new Device(kind);
  try {
    onEvent?.({ type: 'activity', message: 'Loading the model' });
    const source = { architecture, weights: await model.weights(), layout: trained?.layout ?? NO_LORA };
    const { sampler } = await createEngine(source, device);
    return await work({
      sampler,
      adapter: await Layered.upload(device, trained?.layers ?? []),
      tokenizer,
      signal,
    });
  } finally {
    await device.close();
  }
}

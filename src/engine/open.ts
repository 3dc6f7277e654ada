/** The one way to load a model: the device, the precision and the plan are chosen, or it is refused. */
import type { Precision, PrecisionChoice } from '../shared/precision';
import type { DeviceChoice } from '../shared/recipe';
import { chooseDevice, type ChosenDevice } from './devices/choose';
import { createEngine, DEFAULT_PLANS, type BatchPlan, type Engine } from './engine';
import type { LoraLayout } from './lora/layout';
import { checkMemory } from './memory';
import type { Architecture } from './models/architecture';
import { Device } from './runtime/device';
import type { StoredTensors } from './weights/safetensors';

export interface EngineRequest {
  /** Names the model in messages. */
  name: string;
  architecture: Architecture;
  layout: LoraLayout;
  /** Not called for a model that is refused, so nothing is downloaded in vain. */
  weights(): Promise<StoredTensors>;
  device: DeviceChoice;
  /** `auto` takes the most exact that fits. Any other is honoured or refused. */
  precision: PrecisionChoice;
  work: { promptTokens: number; answerTokens: number; rows: number; samples: boolean; learns: boolean };
}

export interface EngineChoice {
  device: ChosenDevice;
  threads?: number;
  plan: BatchPlan;
}

/** Disposing of it closes its device. */
export interface OpenEngine extends Engine, AsyncDisposable {
  precision: Precision;
}

export async function chooseEngine(request: EngineRequest): Promise<EngineChoice> {
  const device = await chooseDevice(request.device);
  const precision = request.precision === 'auto' ? 'float32' : request.precision;
  if (precision === 'float32') checkMemory(request.architecture, device.kind, request.name);
  return { device, plan: { ...DEFAULT_PLANS[device.kind], precision } };
}

/** `choice` is for a caller that has other things to do between the refusal and the loading. */
export async function openEngine(request: EngineRequest, choice?: EngineChoice): Promise<OpenEngine> {
  const { device: chosen, threads, plan } = choice ?? (await chooseEngine(request));
  const { architecture, layout } = request;
  const weights = await request.weights();
  const device = new Device(chosen.kind, threads);
  try {
    const engine = await createEngine({ architecture, layout, weights }, device, plan);
    return { ...engine, precision: plan.precision ?? 'float32', [Symbol.asyncDispose]: () => device.close() };
  } catch (error) {
    await device.close();
    throw error;
  }
}

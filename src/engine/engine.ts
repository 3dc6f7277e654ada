import type { Provider } from './graph/onnx';
import { AdamW } from './learner/adamw';
import { AttentionMaps } from './learner/attention-maps';
import { Distiller } from './learner/distiller';
import { InputGradients } from './learner/input-gradients';
import { Learner } from './learner/learner';
import type { LearnerPlan } from './learner/passes';
import { TreeLayers, type TreePlan } from './learner/tree-layers';
import type { LoraLayout } from './lora/layout';
import type { Architecture } from './models/architecture';
import { loadModel, type ModelPlan } from './models/model';
import type { Device } from './runtime/device';
import type { SamplerPlan } from './sampler/plan';
import { Sampler } from './sampler/sampler';
import type { StoredTensors } from './weights/safetensors';

/** Everything that decides how work is cut up, and so the order of rounding. A checkpoint records it. */
export interface BatchPlan extends ModelPlan, TreePlan, LearnerPlan, SamplerPlan {}

const MIB = 2 ** 20;

/** The CPU is fastest on what fits its caches; a GPU wants few, wide operations. */
export const DEFAULT_PLANS: Record<Provider, BatchPlan> = {
  cpu: {
    batchTokens: 1024,
    blockTokens: 96,
    keptBytes: 1024 * MIB,
    rows: 64,
    promptTokens: 640,
    cacheBytes: 768 * MIB,
    traceBytes: 1920 * MIB,
  },
  webgpu: {
    batchTokens: 1024,
    blockTokens: 1024,
    keptBytes: 1024 * MIB,
    rows: 256,
    promptTokens: 1024,
    cacheBytes: 1024 * MIB,
    traceBytes: 0,
  },
};

/** A loaded model as the rest of the product sees it. Closing its device frees it. */
export interface Engine {
  architecture: Architecture;
  layout: LoraLayout;
  device: Device;
  plan: BatchPlan;
  sampler: Sampler;
  learner: Learner;
  optimizer: AdamW;
  attentionMaps: AttentionMaps;
  inputGradients: InputGradients;
  distiller: Distiller;
}

export interface EngineSource {
  architecture: Architecture;
  weights: StoredTensors;
  layout: LoraLayout;
}

export async function createEngine(
  { architecture, weights, layout }: EngineSource,
  device: Device,
  plan = DEFAULT_PLANS[device.kind],
  signal?: AbortSignal,
): Promise<Engine> {
  const layers = new TreeLayers(await loadModel(architecture, weights, device, plan, signal), layout, plan);
  return {
    architecture,
    layout,
    device,
    plan,
    sampler: new Sampler(layers, plan),
    learner: new Learner(layers, plan),
    optimizer: new AdamW(device),
    attentionMaps: new AttentionMaps(layers, plan),
    inputGradients: new InputGradients(layers, plan),
    distiller: new Distiller(layers, plan),
  };
}

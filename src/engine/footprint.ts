/** The memory that an engine will need, worked out before any weight is read. */
import { sum } from '../shared/statistics';
import type { BatchPlan } from './engine';
import type { Provider } from './graph/onnx';
import { elementCount } from './graph/shape';
import type { LoraLayout } from './lora/layout';
import type { Architecture } from './models/architecture';
import { checkpointShapes } from './models/inventory';

export interface Work {
  /** The longest prompt and the longest answer. */
  promptTokens: number;
  answerTokens: number;
  /** The most answers in one call to the sampler or the learner. */
  rows: number;
  samples: boolean;
  learns: boolean;
}

export interface Load {
  architecture: Architecture;
  layout: LoraLayout;
  provider: Provider;
  plan: BatchPlan;
  work: Work;
}

/** In bytes. On the CPU `total` is the process's peak resident size; on WebGPU it is device memory. */
export type Footprint = Record<'weights' | 'adapter' | 'sampling' | 'learning' | 'runtime' | 'total', number>;

const BYTES = { float32: 4, float16: 2, int8: 1.125, int4: 0.625 };

export function estimateMemory({ architecture, layout, provider, plan, work }: Load): Footprint {
  const { layers, kvHeads, headSize, hidden } = architecture;
  const parameters = sum([...checkpointShapes(architecture).values()].map(elementCount));
  const copies = provider === 'cpu' && work.samples && plan.samplerCopy !== false ? 2 : 1;
  const length = work.promptTokens + work.answerTokens;
  const nodes = Math.min(work.rows * length, plan.batchTokens + length);
  const cache = 8 * layers * kvHeads * headSize * Math.min(work.rows, plan.rows) * work.answerTokens;
  const parts = {
    weights: copies * BYTES[plan.precision ?? 'float32'] * parameters,
    adapter: 4 * layout.layers * layout.layerSize * (work.learns ? 5 : 2),
    sampling: work.samples ? Math.min(plan.cacheBytes, cache) + 400 * nodes * hidden : 0,
    learning: work.learns ? plan.keptBytes + 4 * nodes * hidden * (layers + 100) : 0,
    runtime: 250e6,
  };
  return { ...parts, total: sum(Object.values(parts)) };
}

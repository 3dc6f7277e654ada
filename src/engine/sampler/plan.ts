import type { Precision } from '../../shared/precision';
import type { Provider } from '../graph/onnx';
import type { Architecture } from '../models/architecture';
import { vocabularyPrecision, type ModelPlan } from '../models/model';
import { MAX_BUFFER_BYTES } from '../models/vocabulary';

/** How work is cut up. CPU results are bit-identical for the same plan. */
export interface SamplerPlan {
  /** Rows decoded together. */
  rows: number;
  /** Prompt tokens cached together, beyond the prefix that all rows share. */
  promptTokens: number;
  /** Bound on the keys and values of answers, waiting ones too, should every row reach its token limit. */
  cacheBytes: number;
  /** Bound on a trace. Each answer that it holds saves the learner a forward pass. */
  traceBytes: number;
  /** With `false` the sampler never has a copy of the weights of its own, which is slower where it would. */
  samplerCopy?: boolean;
  /** The CPU's sampler holds 8-bit matrices with one scale a row. That is faster from about 8 rows up. */
  scalesRows?: boolean;
  /** It has one more copy of those, or of float32 ones, laid out for its kernels. That is faster, most of all on few rows. */
  packsCopy?: boolean;
}

/**
 * How the sampler reads frozen matrices.
 * - `borrowed`: as constants that point at the learner's.
 * - `fed`: as the learner does, as inputs.
 * - `tiled`: as a float32 copy for the kernels of `graph/tiles.ts`, or where there are none, one that the runtime packs.
 * - `packed`: as a copy of quantised blocks that the runtime packs. It also rounds activations.
 * - `integer`: as an 8-bit copy for `graph/integers.ts`. It also rounds activations.
 * - `packedInteger`: the same, with a further copy that the runtime packs.
 * - `merged`: as a copy with the adapter added in, which saves a GPU two dispatches for each linear layer.
 */
export type WeightForm = 'borrowed' | 'fed' | 'tiled' | 'packed' | 'integer' | 'packedInteger' | 'merged';
export type WeightForms = Record<'linears' | 'head', WeightForm>;

function formOf(
  provider: Provider,
  precision: Precision,
  { samplerCopy = true, scalesRows, packsCopy }: SamplerPlan,
): WeightForm {
  if (provider === 'webgpu') return precision === 'float32' && samplerCopy ? 'merged' : 'fed';
  if (precision === 'float32') return packsCopy ? 'tiled' : 'borrowed';
  if (precision === 'float16' || !samplerCopy) return 'fed';
  if (precision === 'int4' || !scalesRows) return 'packed';
  return packsCopy ? 'packedInteger' : 'integer';
}

export function weightForms(provider: Provider, plan: SamplerPlan & ModelPlan): WeightForms {
  const { precision = 'float32' } = plan;
  return {
    linears: formOf(provider, precision, plan),
    head: formOf(provider, vocabularyPrecision(precision), plan),
  };
}

/** A trace is in the host's memory, and needs the learner's arithmetic. */
export function canTrace(provider: Provider, plan: SamplerPlan & ModelPlan): boolean {
  const rounds = ['packed', 'integer', 'packedInteger'].includes(weightForms(provider, plan).linears);
  return provider === 'cpu' && plan.traceBytes > 0 && !rounds;
}

/** Of one token's keys and values. */
export function cachedBytes({ layers, kvHeads, headSize }: Architecture): number {
  return 2 * 4 * layers * kvHeads * headSize;
}

/** The most rows that are decoded together. */
export function rowLimit(architecture: Architecture, plan: SamplerPlan, maxTokens: number): number {
  const byCache = plan.cacheBytes / (maxTokens * cachedBytes(architecture));
  const byLogits = MAX_BUFFER_BYTES / (4 * architecture.vocabulary);
  return Math.max(1, Math.floor(Math.min(plan.rows, byCache, byLogits)));
}

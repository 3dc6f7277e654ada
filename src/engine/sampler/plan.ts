import type { Provider } from '../graph/onnx';
import type { Architecture } from '../models/architecture';
import { MAX_BUFFER_BYTES } from '../models/vocabulary';

/** How work is cut up. CPU results are bit-identical for the same plan. */
export interface SamplerPlan {
  /** Rows decoded together. */
  rows: number;
  /** Prompt tokens cached together, beyond the prefix that all rows share. */
  promptTokens: number;
  /** Bound on the answers' keys and values, should every row reach the token limit. */
  cacheBytes: number;
  /**
   * On the CPU the sampler's weights are constants, which the runtime packs once into a second copy for its kernels.
   * With `false` it reads the learner's, as on a GPU, and packs or widens them at every token: slower, in half the memory.
   */
  samplerCopy?: boolean;
}

export function hasOwnCopy(provider: Provider, { samplerCopy = true }: SamplerPlan): boolean {
  return provider === 'cpu' && samplerCopy;
}

/** The most rows that are decoded together. */
export function rowLimit(architecture: Architecture, plan: SamplerPlan, maxTokens: number): number {
  const { layers, kvHeads, headSize, vocabulary } = architecture;
  const byCache = plan.cacheBytes / (maxTokens * layers * kvHeads * headSize * 2 * 4);
  const byLogits = MAX_BUFFER_BYTES / (4 * vocabulary);
  return Math.max(1, Math.floor(Math.min(plan.rows, byCache, byLogits)));
}

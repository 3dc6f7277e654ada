import { zeroLayers } from '../../src/engine/lora/layout';
import { noise } from './numbers';

/** Between them the cases cover every family, stored type, sharding, tying and arrangement of windows. */
export const referenceCases = {
  llama: { family: 'llama' },
  'llama-biased': {
    family: 'llama',
    tied: false,
    config: { attention_bias: true, mlp_bias: true, rope_scaling: { type: 'linear', factor: 2 } },
  },
  llama3: { family: 'llama3', dtype: 'BF16', shards: 3 },
  qwen2: { family: 'qwen2', dtype: 'F16' },
  qwen3: { family: 'qwen3', dtype: 'BF16' },
  gpt2: { family: 'gpt2', shards: 2 },
  'qwen2-window': { family: 'qwen2', config: { use_sliding_window: true, max_window_layers: 1 } },
  gemma3: { family: 'gemma3', dtype: 'BF16' },
  // Spelt as Transformers 5 does, and with scores scaled by something other than the head's size, as in the 27B.
  'gemma3-vision': {
    family: 'gemma3',
    vision: true,
    shards: 2,
    config: {
      query_pre_attn_scalar: 24,
      layer_types: ['full_attention', 'sliding_attention'],
      rope_parameters: {
        full_attention: { rope_type: 'linear', factor: 4, rope_theta: 2000 },
        sliding_attention: { rope_type: 'default', rope_theta: 50 },
      },
      sliding_window_pattern: undefined,
      rope_scaling: undefined,
      rope_theta: undefined,
      rope_local_base_freq: undefined,
    },
  },
  mistral: { family: 'mistral', dtype: 'BF16', shards: 2 },
  phi3: { family: 'phi3', dtype: 'BF16' },
};

export const referenceLora = { rank: 2, alpha: 6, targets: 'all-linear' };

/** Non-zero in both A and B, so that neither gradient vanishes. */
export const randomLayers = (layout, seed = 1) =>
  zeroLayers(layout).map((flat, layer) => noise(flat.length, 100 * seed + layer, 0.15));

export const randomTokens = (count, seed) =>
  [...noise(count, seed)].map((x) => 3 + Math.floor(Math.abs(x) * 316));

function sequence(prompt, answer, seed) {
  return {
    tokens: [...prompt, ...answer],
    start: prompt.length,
    coefficients: [...noise(answer.length, seed)],
  };
}

const system = randomTokens(9, 1);
const [first, second] = [2, 3].map((seed) => [...system, ...randomTokens(3 + seed, seed)]);
const answer = randomTokens(7, 4);

/** A tree with a shared system prompt, answers that fork midway, a repeat, a prefix of another, and a second root. */
export const referenceBatch = {
  temperature: 0.7,
  /** How far each sequence's prompt is continued greedily. */
  greedyTokens: 12,
  sequences: [
    sequence(first, answer, 1),
    sequence(second, randomTokens(24, 5), 2),
    sequence(first, [...answer.slice(0, 3), ...randomTokens(5, 6)], 3),
    sequence(randomTokens(1, 7), randomTokens(4, 8), 4),
    sequence(first, answer, 5),
    sequence(first, answer.slice(0, 2), 6),
  ],
};

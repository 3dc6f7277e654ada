import type { Sizing } from './memory';

export interface CuratedModel {
  id: string;
  name: string;
  goodFor: string;
  parameters: number;
  downloadBytes: number;
  licence: string;
  /** The hub gives it only to an account that has accepted its terms. */
  gated?: true;
  /** Enough of a config.json to estimate memory before anything is fetched. It is never run. */
  config: Record<string, unknown>;
}

/** Chat models of the supported families, smallest first. */
export const CURATED_MODELS: readonly CuratedModel[] = [
  {
    id: 'HuggingFaceTB/SmolLM2-135M-Instruct',
    name: 'SmolLM2 135M',
    goodFor: 'Trying an idea in minutes. Labels and short formats, in English.',
    parameters: 134_515_008,
    downloadBytes: 271e6,
    licence: 'Apache 2.0',
    config: {
      model_type: 'llama',
      vocab_size: 49_152,
      hidden_size: 576,
      intermediate_size: 1536,
      num_hidden_layers: 30,
      num_attention_heads: 9,
      num_key_value_heads: 3,
      max_position_embeddings: 8192,
      tie_word_embeddings: true,
    },
  },
  {
    id: 'google/gemma-3-270m-it',
    name: 'Gemma 3 270M',
    goodFor: 'One narrow task, such as labels or pulling out fields.',
    parameters: 268_098_176,
    downloadBytes: 570e6,
    licence: 'Gemma Terms of Use',
    gated: true,
    config: {
      model_type: 'gemma3_text',
      vocab_size: 262_144,
      hidden_size: 640,
      intermediate_size: 2048,
      num_hidden_layers: 18,
      num_attention_heads: 4,
      num_key_value_heads: 1,
      max_position_embeddings: 32_768,
      tie_word_embeddings: true,
      sliding_window: 512,
    },
  },
  {
    id: 'HuggingFaceTB/SmolLM2-360M-Instruct',
    name: 'SmolLM2 360M',
    goodFor: 'Harder labels and short replies, in English.',
    parameters: 361_821_120,
    downloadBytes: 726e6,
    licence: 'Apache 2.0',
    config: {
      model_type: 'llama',
      vocab_size: 49_152,
      hidden_size: 960,
      intermediate_size: 2560,
      num_hidden_layers: 32,
      num_attention_heads: 15,
      num_key_value_heads: 5,
      max_position_embeddings: 8192,
      tie_word_embeddings: true,
    },
  },
  {
    id: 'Qwen/Qwen2.5-0.5B-Instruct',
    name: 'Qwen2.5 0.5B',
    goodFor: 'An all-rounder: JSON, tool calls and many languages.',
    parameters: 494_032_768,
    downloadBytes: 995e6,
    licence: 'Apache 2.0',
    config: {
      model_type: 'qwen2',
      vocab_size: 151_936,
      hidden_size: 896,
      intermediate_size: 4864,
      num_hidden_layers: 24,
      num_attention_heads: 14,
      num_key_value_heads: 2,
      max_position_embeddings: 32_768,
      tie_word_embeddings: true,
    },
  },
  {
    id: 'Qwen/Qwen3-0.6B',
    name: 'Qwen3 0.6B',
    goodFor: 'Tasks that need thinking before the answer, such as maths.',
    parameters: 596_049_920,
    downloadBytes: 1.51e9,
    licence: 'Apache 2.0',
    config: {
      model_type: 'qwen3',
      vocab_size: 151_936,
      hidden_size: 1024,
      intermediate_size: 3072,
      num_hidden_layers: 28,
      num_attention_heads: 16,
      num_key_value_heads: 8,
      max_position_embeddings: 40_960,
      tie_word_embeddings: true,
    },
  },
  {
    id: 'google/gemma-3-1b-it',
    name: 'Gemma 3 1B',
    goodFor: 'Short replies and rewriting. Slow without a graphics card.',
    parameters: 999_885_952,
    downloadBytes: 2.03e9,
    licence: 'Gemma Terms of Use',
    gated: true,
    config: {
      model_type: 'gemma3_text',
      vocab_size: 262_144,
      hidden_size: 1152,
      intermediate_size: 6912,
      num_hidden_layers: 26,
      num_attention_heads: 4,
      num_key_value_heads: 1,
      max_position_embeddings: 32_768,
      tie_word_embeddings: true,
      sliding_window: 512,
    },
  },
  {
    id: 'meta-llama/Llama-3.2-1B-Instruct',
    name: 'Llama 3.2 1B',
    goodFor: 'Writing and summaries. Slow without a graphics card.',
    parameters: 1_235_814_400,
    downloadBytes: 2.48e9,
    licence: 'Llama 3.2 Community',
    gated: true,
    config: {
      model_type: 'llama',
      vocab_size: 128_256,
      hidden_size: 2048,
      intermediate_size: 8192,
      num_hidden_layers: 16,
      num_attention_heads: 32,
      num_key_value_heads: 8,
      max_position_embeddings: 131_072,
      tie_word_embeddings: true,
    },
  },
  {
    id: 'Qwen/Qwen2.5-1.5B-Instruct',
    name: 'Qwen2.5 1.5B',
    goodFor: 'SQL, maths and longer answers. Slow without a graphics card.',
    parameters: 1_543_714_304,
    downloadBytes: 3.09e9,
    licence: 'Apache 2.0',
    config: {
      model_type: 'qwen2',
      vocab_size: 151_936,
      hidden_size: 1536,
      intermediate_size: 8960,
      num_hidden_layers: 28,
      num_attention_heads: 12,
      num_key_value_heads: 2,
      max_position_embeddings: 32_768,
      tie_word_embeddings: true,
    },
  },
  {
    id: 'microsoft/Phi-4-mini-instruct',
    name: 'Phi-4 mini 3.8B',
    goodFor: 'Maths and code, in rows of up to 4,096 tokens. For a graphics card.',
    parameters: 3_836_021_760,
    downloadBytes: 7.69e9,
    licence: 'MIT',
    config: {
      model_type: 'phi3',
      vocab_size: 200_064,
      hidden_size: 3072,
      intermediate_size: 8192,
      num_hidden_layers: 32,
      num_attention_heads: 24,
      num_key_value_heads: 8,
      max_position_embeddings: 4096,
      tie_word_embeddings: true,
      partial_rotary_factor: 0.75,
    },
  },
  {
    id: 'google/gemma-3-4b-it',
    name: 'Gemma 3 4B',
    goodFor: 'Writing in many languages. Text only here. For a graphics card.',
    parameters: 3_880_263_168,
    downloadBytes: 8.63e9,
    licence: 'Gemma Terms of Use',
    gated: true,
    config: {
      model_type: 'gemma3_text',
      vocab_size: 262_208,
      hidden_size: 2560,
      intermediate_size: 10_240,
      num_hidden_layers: 34,
      num_attention_heads: 8,
      num_key_value_heads: 4,
      max_position_embeddings: 131_072,
      tie_word_embeddings: true,
      sliding_window: 1024,
    },
  },
  {
    id: 'mistralai/Mistral-7B-Instruct-v0.3',
    name: 'Mistral 7B',
    goodFor: 'Writing and following instructions. For a large graphics card.',
    parameters: 7_248_023_552,
    downloadBytes: 14.5e9,
    licence: 'Apache 2.0',
    config: {
      model_type: 'mistral',
      vocab_size: 32_768,
      hidden_size: 4096,
      intermediate_size: 14_336,
      num_hidden_layers: 32,
      num_attention_heads: 32,
      num_key_value_heads: 8,
      max_position_embeddings: 32_768,
      tie_word_embeddings: false,
      sliding_window: null,
    },
  },
  {
    id: 'Qwen/Qwen3-8B',
    name: 'Qwen3 8B',
    goodFor: 'Hard tasks that need thinking. For a large graphics card.',
    parameters: 8_190_735_360,
    downloadBytes: 16.4e9,
    licence: 'Apache 2.0',
    config: {
      model_type: 'qwen3',
      vocab_size: 151_936,
      hidden_size: 4096,
      intermediate_size: 12_288,
      num_hidden_layers: 36,
      num_attention_heads: 32,
      num_key_value_heads: 8,
      max_position_embeddings: 40_960,
      tie_word_embeddings: false,
    },
  },
];

/** `partialBytes` is what an unfinished download has left. */
export type Presence = { kind: 'folder' | 'downloaded' } | { kind: 'absent'; partialBytes: number };

/** For a usual run, at the most exact precision that fits, or else at the one that comes nearest. */
export interface MemoryFit extends Pick<Sizing, 'device' | 'precision' | 'neededBytes' | 'room'> {
  /** `tight`: it fits only once other programs are closed. */
  verdict: 'fits' | 'tight' | 'too-large';
}

/** What is known of a model without asking the hub. */
export interface ModelStanding {
  presence: Presence;
  /** Unknown for a hub model whose `config.json` has never been fetched. */
  size?: { parameters: number; fit: MemoryFit };
}

/** Configurations at the sizes of published models, each spelt and abridged as its file is. */

const linear = { factor: 8, rope_type: 'linear' };
const gemma270m = {
  model_type: 'gemma3_text',
  vocab_size: 262_144,
  hidden_size: 640,
  intermediate_size: 2048,
  num_hidden_layers: 18,
  num_attention_heads: 4,
  num_key_value_heads: 1,
  head_dim: 256,
  max_position_embeddings: 32_768,
  sliding_window: 512,
  attn_logit_softcapping: null,
  final_logit_softcapping: null,
};
const withVision = (text: object) => ({
  model_type: 'gemma3',
  text_config: { model_type: 'gemma3_text', rope_scaling: linear, sliding_window: 1024, ...text },
});

const mistral = {
  model_type: 'mistral',
  vocab_size: 32_000,
  hidden_size: 4096,
  intermediate_size: 14_336,
  num_hidden_layers: 32,
  num_attention_heads: 32,
  num_key_value_heads: 8,
  max_position_embeddings: 32_768,
  rms_norm_eps: 1e-5,
};

const phi = {
  model_type: 'phi3',
  vocab_size: 32_064,
  hidden_size: 3072,
  intermediate_size: 8192,
  num_hidden_layers: 32,
  num_attention_heads: 32,
  original_max_position_embeddings: 4096,
  rope_theta: 10_000,
};
const longPhi = { ...phi, max_position_embeddings: 131_072, sliding_window: 262_144 };
/** Made up, and as many as the real ones. */
const factors = {
  short_factor: Array.from({ length: 48 }, (_, i) => 1 + i / 25),
  long_factor: Array.from({ length: 48 }, (_, i) => 1.5 + i),
};
const phi4Mini = {
  ...longPhi,
  vocab_size: 200_064,
  num_attention_heads: 24,
  num_key_value_heads: 8,
  tie_word_embeddings: true,
};

export const publishedConfigs = {
  'Gemma 3 270M, saved by Transformers 5': {
    ...gemma270m,
    layer_types: Array.from({ length: 18 }, (_, i) => (i % 6 === 5 ? 'full_attention' : 'sliding_attention')),
    rope_parameters: {
      full_attention: { rope_theta: 1e6, rope_type: 'default' },
      sliding_attention: { rope_theta: 1e4, rope_type: 'default' },
    },
    use_bidirectional_attention: false,
  },
  'Gemma 3 1B': {
    ...gemma270m,
    hidden_size: 1152,
    intermediate_size: 6912,
    num_hidden_layers: 26,
    rope_local_base_freq: 10_000,
    rope_scaling: null,
    rope_theta: 1e6,
    sliding_window_pattern: 6,
  },
  'Gemma 3 4B': withVision({ hidden_size: 2560, intermediate_size: 10_240, num_hidden_layers: 34 }),
  'Gemma 3 27B': withVision({
    head_dim: 128,
    hidden_size: 5376,
    intermediate_size: 21_504,
    num_attention_heads: 32,
    num_hidden_layers: 62,
    num_key_value_heads: 16,
    query_pre_attn_scalar: 168,
  }),
  'Mistral 7B v0.1': { ...mistral, rope_theta: 10_000, sliding_window: 4096 },
  'Mistral 7B v0.3': { ...mistral, vocab_size: 32_768, rope_theta: 1e6, sliding_window: null },
  'Mistral Nemo, saved by Transformers 5': {
    ...mistral,
    vocab_size: 131_072,
    hidden_size: 5120,
    head_dim: 128,
    num_hidden_layers: 40,
    rope_parameters: { rope_theta: 1e6, rope_type: 'default' },
    sliding_window: null,
  },
  'Phi-3 mini 4k': { ...phi, max_position_embeddings: 4096, rope_scaling: null, sliding_window: 2047 },
  'Phi-3 mini 128k, as first released': { ...longPhi, rope_scaling: { ...factors, type: 'su' } },
  'Phi-4 mini': { ...phi4Mini, partial_rotary_factor: 0.75, rope_scaling: { ...factors, type: 'longrope' } },
  'Phi-4 mini, saved by Transformers 5': {
    ...phi4Mini,
    rope_theta: undefined,
    rope_parameters: { ...factors, rope_type: 'longrope', rope_theta: 20_000, partial_rotary_factor: 0.75 },
  },
};

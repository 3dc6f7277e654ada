/** The sizes of published models, to be filled with generated weights. */
const qwen = { model_type: 'qwen2', vocab_size: 151_936, num_key_value_heads: 2, tie_word_embeddings: true };

export const SHAPES: Record<string, object> = {
  '135M': {
    model_type: 'llama',
    vocab_size: 49_152,
    hidden_size: 576,
    intermediate_size: 1536,
    num_hidden_layers: 30,
    num_attention_heads: 9,
    num_key_value_heads: 3,
    tie_word_embeddings: true,
  },
  '0.5B': {
    ...qwen,
    hidden_size: 896,
    intermediate_size: 4864,
    num_hidden_layers: 24,
    num_attention_heads: 14,
  },
  '1.5B': {
    ...qwen,
    hidden_size: 1536,
    intermediate_size: 8960,
    num_hidden_layers: 28,
    num_attention_heads: 12,
  },
  // Llama 3.1 8B.
  '8B': {
    model_type: 'llama',
    vocab_size: 128_256,
    hidden_size: 4096,
    intermediate_size: 14_336,
    num_hidden_layers: 32,
    num_attention_heads: 32,
    num_key_value_heads: 8,
  },
};

/** The model that llama.cpp would make of a file, from the file alone. */
import { z } from 'zod';
import type { EngineSource } from '../../engine/engine';
import { size } from '../../engine/models/common';
import { parseArchitecture } from '../../engine/models/families';
import { requireTensor, type StoredTensors } from '../../engine/weights/safetensors';
import { entriesOf, type GgufFile } from './read';
import { fixedScoreScale, GEMMA_PERIOD, GGUF_FAMILIES, type GgufFamily } from './shape';
import { placeTensors, restored } from './tensors';

const WHERE = 'The GGUF file';
/** Rotary positions go on past the file's context, and the comparison should show what happens there. */
const ANY_LENGTH = 2 ** 24;

const positive = z.number().positive();

const SIZES = {
  vocab_size: size,
  context_length: size,
  embedding_length: size,
  feed_forward_length: size,
  block_count: size,
  'attention.head_count': size,
};

const ROTARY = {
  'attention.head_count_kv': size,
  'attention.key_length': size,
  'attention.layer_norm_rms_epsilon': positive,
  'rope.dimension_count': size,
  'rope.freq_base': positive,
  'rope.scaling.factor': positive.default(1),
  'rope.scaling.attn_factor': positive.default(1),
};

const WINDOWS = {
  'attention.sliding_window': size.optional(),
  'attention.sliding_window_pattern': size.default(GEMMA_PERIOD),
  'rope.freq_base_swa': positive.default(10_000),
};

function gpt2Config(file: GgufFile): object {
  const entries = entriesOf(file, 'gpt2', { ...SIZES, 'attention.layer_norm_epsilon': positive });
  return {
    vocab_size: entries.vocab_size,
    n_positions: entries.context_length,
    n_embd: entries.embedding_length,
    n_inner: entries.feed_forward_length,
    n_layer: entries.block_count,
    n_head: entries['attention.head_count'],
    layer_norm_epsilon: entries['attention.layer_norm_epsilon'],
  };
}

function rotaryConfig(file: GgufFile, family: GgufFamily): object {
  const entries = entriesOf(file, family, { ...SIZES, ...ROTARY });
  const { block_count: layers, embedding_length: hidden, 'attention.head_count': heads } = entries;
  const { 'attention.key_length': headSize, 'rope.dimension_count': turning } = entries;
  const stored = file.tensors
    .get(family === 'phi3' ? 'rope_factors_short.weight' : 'rope_freqs.weight')
    ?.read();
  // LongRoPE is the one kind of scaling that can spell out all the others.
  const factors = Array.from(
    { length: turning / 2 },
    (_, i) => (stored?.[i] ?? 1) * entries['rope.scaling.factor'],
  );
  const config = {
    vocab_size: entries.vocab_size,
    max_position_embeddings: ANY_LENGTH,
    original_max_position_embeddings: ANY_LENGTH,
    hidden_size: hidden,
    intermediate_size: entries.feed_forward_length,
    num_hidden_layers: layers,
    num_attention_heads: heads,
    num_key_value_heads: entries['attention.head_count_kv'],
    head_dim: headSize,
    rms_norm_eps: entries['attention.layer_norm_rms_epsilon'],
    attention_bias: file.tensors.has('blk.0.attn_output.bias'),
    mlp_bias: file.tensors.has('blk.0.ffn_up.bias'),
    // The half keeps the count whole when it is multiplied out and rounded down.
    partial_rotary_factor: Math.min(1, (turning + 0.5) / headSize),
    rope_theta: entries['rope.freq_base'],
    rope_scaling: {
      rope_type: 'longrope',
      short_factor: factors,
      long_factor: factors,
      attention_factor: entries['rope.scaling.attn_factor'],
    },
  };
  if (family !== 'gemma3') return config;
  const windows = entriesOf(file, family, WINDOWS);
  const window = windows['attention.sliding_window'];
  return {
    ...config,
    model_type: 'gemma3_text',
    query_pre_attn_scalar: fixedScoreScale({ layers, hidden, heads, headSize }) ** -2,
    sliding_window: window,
    sliding_window_pattern: window ? windows['attention.sliding_window_pattern'] : 1,
    rope_local_base_freq: windows['rope.freq_base_swa'],
  };
}

export function reopenModel(file: GgufFile): Pick<EngineSource, 'architecture' | 'weights'> {
  const { architecture: family } = entriesOf(file, 'general', { architecture: z.enum(GGUF_FAMILIES) });
  const config = {
    model_type: family,
    tie_word_embeddings: !file.tensors.has('output.weight'),
    ...(family === 'gpt2' ? gpt2Config(file) : rotaryConfig(file, family)),
  };
  const architecture = parseArchitecture(config, WHERE);
  const weights: StoredTensors = new Map();
  for (const placement of placeTensors(architecture)) {
    const stored = requireTensor(file.tensors, [placement.name], placement.dims, WHERE);
    weights.set(placement.source, restored(stored, placement));
  }
  return { architecture, weights };
}

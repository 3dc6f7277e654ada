import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArchitecture } from '../../src/engine/models/families';
import { generateWeights } from '../../src/engine/models/generated';
import { SENTENCEPIECE_VOCABULARY } from './tiny-sentencepiece';
import { tinyTokenizers, writeTinyTokenizer } from './tiny-tokenizer';
import { withVisionConfig, withVisionTensors } from './tiny-vision';

const tokens = { vocab_size: 320, bos_token_id: 1, eos_token_id: 2 };
const llama = {
  ...tokens,
  model_type: 'llama',
  hidden_size: 32,
  intermediate_size: 48,
  num_hidden_layers: 2,
  num_attention_heads: 4,
  num_key_value_heads: 2,
  max_position_embeddings: 512,
  rms_norm_eps: 1e-5,
  rope_theta: 1000,
  tie_word_embeddings: true,
};

/** The window is shorter than a chat's first turn. */
const windowed = {
  ...llama,
  vocab_size: SENTENCEPIECE_VOCABULARY,
  sliding_window: 6,
  tie_word_embeddings: false,
};
const phi3End = tinyTokenizers.phi3().tokens.indexOf('<|endoftext|>');

export const tinyConfigs = {
  llama,
  // The short original context puts channels in all three bands of the scaling.
  llama3: {
    ...llama,
    tie_word_embeddings: false,
    rope_scaling: {
      rope_type: 'llama3',
      factor: 8,
      low_freq_factor: 1,
      high_freq_factor: 4,
      original_max_position_embeddings: 64,
    },
  },
  qwen2: {
    ...llama,
    model_type: 'qwen2',
    num_key_value_heads: 1,
    use_sliding_window: false,
    sliding_window: 4,
  },
  qwen3: {
    ...llama,
    model_type: 'qwen3',
    head_dim: 16,
    tie_word_embeddings: false,
    rope_theta: undefined,
    rope_parameters: { rope_type: 'default', rope_theta: 500 },
  },
  gpt2: { ...tokens, model_type: 'gpt2', n_embd: 32, n_layer: 2, n_head: 4, n_positions: 512 },
  // One local layer, then a global one.
  gemma3: {
    ...windowed,
    model_type: 'gemma3_text',
    bos_token_id: 2,
    eos_token_id: [1, 5],
    head_dim: 16,
    query_pre_attn_scalar: 16,
    sliding_window_pattern: 2,
    rope_local_base_freq: 100,
    rope_scaling: { rope_type: 'linear', factor: 8 },
    tie_word_embeddings: undefined,
  },
  mistral: { ...windowed, model_type: 'mistral', head_dim: 16 },
  // Like Phi-4-mini, it turns three quarters of each head.
  phi3: {
    ...windowed,
    model_type: 'phi3',
    eos_token_id: phi3End,
    pad_token_id: phi3End,
    max_position_embeddings: 4096,
    original_max_position_embeddings: 512,
    partial_rotary_factor: 0.75,
    rope_scaling: { type: 'longrope', short_factor: [1, 1.5, 2.5], long_factor: [2, 5, 9] },
  },
};

/** Cuts off the low bits; a float16 result flushes what is too small for a normal number to zero. */
function narrow(values, dtype) {
  if (dtype === 'F32') return values;
  return Uint16Array.from(new Uint32Array(values.buffer), (bits) => {
    if (dtype === 'BF16') return bits >>> 16;
    const exponent = ((bits >>> 23) & 0xff) - 112;
    return exponent <= 0 ? 0 : ((bits >>> 16) & 0x8000) | (exponent << 10) | ((bits >>> 13) & 0x3ff);
  });
}

function writeShard(path, tensors, dtype) {
  const header = { __metadata__: { format: 'pt' } };
  let offset = 0;
  const body = tensors.map(([name, tensor]) => {
    const bytes = Buffer.from(narrow(tensor.read(), dtype).buffer);
    header[name] = { dtype, shape: tensor.dims, data_offsets: [offset, (offset += bytes.length)] };
    return bytes;
  });
  const json = Buffer.from(JSON.stringify(header));
  writeFileSync(
    path,
    Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, ...body]),
  );
}

/** Writes a seeded model folder as Transformers lays one out. `dtype` is F32, F16 or BF16. `vision` is for gemma3. */
export function writeTinyModel(
  folder,
  {
    family = 'llama',
    seed = 1,
    dtype = 'F32',
    shards = 1,
    tied = undefined,
    config = {},
    tokenizer = {},
    vision = false,
  } = {},
) {
  const text = { ...tinyConfigs[family], ...config };
  const json = vision ? withVisionConfig(text) : text;
  if (tied !== undefined) json.tie_word_embeddings = tied;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'config.json'), JSON.stringify(json, null, 2));
  writeTinyTokenizer(folder, { kind: family, ...tokenizer });

  const weights = generateWeights(parseArchitecture(json, family), seed);
  const tensors = [...(vision ? withVisionTensors(weights, text.hidden_size) : weights)];
  const fileOf = (i) =>
    shards === 1 ? 'model.safetensors' : `model-0000${(i % shards) + 1}-of-0000${shards}.safetensors`;
  for (let shard = 0; shard < shards; shard++) {
    writeShard(
      join(folder, fileOf(shard)),
      tensors.filter((_, i) => i % shards === shard),
      dtype,
    );
  }
  if (shards > 1) {
    const index = {
      metadata: {},
      weight_map: Object.fromEntries(tensors.map(([name], i) => [name, fileOf(i)])),
    };
    writeFileSync(join(folder, 'model.safetensors.index.json'), JSON.stringify(index));
  }
  return folder;
}

import { z } from 'zod';
import type { Tensor } from '../graph/tensor';
import type { Architecture, Blocks } from './architecture';
import { commonFacts, commonSchema, layerAttention, layerTypesSchema, preNormed, size } from './common';
import { rotaryOf } from './rope';

const configSchema = commonSchema.extend({
  model_type: z.enum(['llama', 'mistral', 'qwen2', 'qwen3']),
  attention_bias: z.boolean().default(false),
  mlp_bias: z.boolean().default(false),
  // Qwen's files may hold 0 here while the window is switched off.
  sliding_window: size.or(z.literal(0)).nullable().default(4096),
  use_sliding_window: z.boolean().default(false),
  max_window_layers: z.number().int().default(28),
  layer_types: layerTypesSchema,
});

/** Mistral has its window in every layer. Qwen has one only when asked to, and spares its first layers. */
function slides(config: z.output<typeof configSchema>, layer: number): boolean {
  if (config.model_type === 'mistral') return true;
  return config.model_type !== 'llama' && config.use_sliding_window && layer >= config.max_window_layers;
}

/**
 * Llama, and its near relations: Mistral adds a sliding window; Qwen2 adds biases to q, k and v; Qwen3 normalises
 * each head of q and k.
 */
export function llama(json: unknown): Architecture {
  const config = configSchema.parse(json);
  const isQwen3 = config.model_type === 'qwen3';
  const headSize = config.head_dim ?? (isQwen3 ? 128 : config.hidden_size / config.num_attention_heads);
  const rotary = rotaryOf(headSize, config.rope_scaling ?? config.rope_parameters, config);
  const full = { window: Infinity, rotary };
  const sliding = config.sliding_window ? { window: config.sliding_window, rotary } : full;
  const facts = commonFacts(
    config,
    headSize,
    layerAttention(config, { full, sliding }, (layer) => slides(config, layer)),
  );
  const { hidden, inner, heads, kvHeads } = facts;
  const qkv = { bias: config.attention_bias || config.model_type === 'qwen2' };
  const mlp = { bias: config.mlp_bias };

  const norm = (b: Blocks, name: string, x: Tensor, width = hidden): Tensor =>
    x.rmsNorm(b.weight(`${name}.weight`, width), config.rms_norm_eps);

  function attention(b: Blocks, x: Tensor): Tensor {
    const project = (name: string, count: number): Tensor =>
      b.linear(`self_attn.${name}_proj`, x, count * headSize, qkv).reshape(x.dim(0), count, headSize);
    const place = (name: string, y: Tensor): Tensor =>
      b.rotate(isQwen3 ? norm(b, `self_attn.${name}_norm`, y, headSize) : y);
    const mixed = b.attend(
      place('q', project('q', heads)),
      place('k', project('k', kvHeads)),
      project('v', kvHeads),
    );
    return b.linear('self_attn.o_proj', mixed, hidden, { bias: config.attention_bias });
  }

  function feedForward(b: Blocks, x: Tensor): Tensor {
    const gate = b.linear('mlp.gate_proj', x, inner, mlp).apply('silu');
    return b.linear('mlp.down_proj', gate.mul(b.linear('mlp.up_proj', x, inner, mlp)), hidden, mlp);
  }

  return { ...facts, family: config.model_type, ...preNormed(norm, attention, feedForward) };
}

import { z } from 'zod';
import type { Tensor } from '../graph/tensor';
import type { Architecture, Attention, Blocks } from './architecture';
import { commonFacts, commonSchema, preNormed, size } from './common';
import { rotaryOf } from './rope';

const configSchema = commonSchema.extend({
  max_position_embeddings: size.default(4096),
  original_max_position_embeddings: size.default(4096),
  rms_norm_eps: z.number().positive().default(1e-5),
  partial_rotary_factor: z.number().positive().max(1).default(1),
  sliding_window: size.nullish(),
});

/** Phi-3, 3.5 and 4: Llama with q, k and v in one matrix, and gate and up in another. */
export function phi3(json: unknown): Architecture {
  const config = configSchema.parse(json);
  const headSize = config.head_dim ?? config.hidden_size / config.num_attention_heads;
  const rope = config.rope_scaling ?? config.rope_parameters;
  const turning = Math.floor(headSize * (rope.partial_rotary_factor ?? config.partial_rotary_factor));
  const kind = { window: config.sliding_window ?? Infinity, rotary: rotaryOf(turning, rope, config) };
  const facts = commonFacts(config, headSize, new Array<Attention>(config.num_hidden_layers).fill(kind));
  const { hidden, inner, heads, kvHeads, epsilon } = facts;

  const norm = (b: Blocks, name: string, x: Tensor): Tensor =>
    x.rmsNorm(b.weight(`${name}.weight`, hidden), epsilon);

  function attention(b: Blocks, x: Tensor): Tensor {
    const count = heads + 2 * kvHeads;
    const [q, k, v] = b
      .linear('self_attn.qkv_proj', x, count * headSize)
      .reshape(x.dim(0), count, headSize)
      .split(1, [heads, kvHeads, kvHeads]);
    return b.linear('self_attn.o_proj', b.attend(b.rotate(q), b.rotate(k), v), hidden);
  }

  function feedForward(b: Blocks, x: Tensor): Tensor {
    const [gate, up] = b.linear('mlp.gate_up_proj', x, 2 * inner).split(1, [inner, inner]);
    return b.linear('mlp.down_proj', gate.apply('silu').mul(up), hidden);
  }

  return { ...facts, family: 'phi3', ...preNormed(norm, attention, feedForward) };
}

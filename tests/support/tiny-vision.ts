/** Gemma 3 as its larger models are published: the text model is one part of the checkpoint, beside a vision tower. */
import { elementCount } from '../../src/engine/graph/shape';
import type { StoredTensors } from '../../src/engine/weights/safetensors';

const WIDTH = 8;

export function withVisionConfig({ bos_token_id, eos_token_id, ...text }: Record<string, unknown>) {
  return {
    model_type: 'gemma3',
    bos_token_id,
    eos_token_id,
    mm_tokens_per_image: 1,
    text_config: text,
    vision_config: {
      model_type: 'siglip_vision_model',
      hidden_size: WIDTH,
      intermediate_size: WIDTH,
      num_hidden_layers: 1,
      num_attention_heads: 1,
      image_size: 2,
      patch_size: 2,
      vision_use_head: false,
    },
  };
}

/** Gives the text tensors their published names, and adds the tower, whose attention has the same module names. */
export function withVisionTensors(text: StoredTensors, hidden: number): StoredTensors {
  const tower = 'vision_tower.vision_model';
  const layer = `${tower}.encoder.layers.0`;
  const linears = ['q_proj', 'k_proj', 'v_proj', 'out_proj'].map((name) => `self_attn.${name}`);
  const modules: Record<string, number[]> = {
    [`${tower}.embeddings.patch_embedding`]: [WIDTH, 3, 2, 2],
    [`${tower}.post_layernorm`]: [WIDTH],
    [`${layer}.layer_norm1`]: [WIDTH],
    [`${layer}.layer_norm2`]: [WIDTH],
  };
  for (const name of [...linears, 'mlp.fc1', 'mlp.fc2']) modules[`${layer}.${name}`] = [WIDTH, WIDTH];
  const shapes: Record<string, number[]> = {
    [`${tower}.embeddings.position_embedding.weight`]: [1, WIDTH],
    'multi_modal_projector.mm_input_projection_weight': [WIDTH, hidden],
    'multi_modal_projector.mm_soft_emb_norm.weight': [WIDTH],
  };
  for (const [name, dims] of Object.entries(modules)) {
    shapes[`${name}.weight`] = dims;
    shapes[`${name}.bias`] = [WIDTH];
  }

  const tensors: StoredTensors = new Map();
  for (const [name, dims] of Object.entries(shapes)) {
    tensors.set(name, { dims, read: () => new Float32Array(elementCount(dims)).fill(0.5) });
  }
  for (const [name, tensor] of text) {
    tensors.set(`language_model.${name.replace('language_model.', '')}`, tensor);
  }
  return tensors;
}

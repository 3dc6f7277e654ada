import type { Tensor } from '../graph/tensor';
import type { Rotary } from './rope';

export interface LinearOptions {
  bias?: boolean;
  /** The file stores the weight as [inputs, outputs], as GPT-2 does, instead of [outputs, inputs]. */
  inputsFirst?: boolean;
}

/** What a model family is written in. The learner and the sampler each supply their own. */
export interface Blocks {
  /** A frozen tensor, by its name in the checkpoint below the layer or the model's trunk. */
  weight(name: string, ...dims: number[]): Tensor;
  /** A linear layer with its LoRA update, if it has one. */
  linear(name: string, x: Tensor, outputs: number, options?: LinearOptions): Tensor;
  /** Each token's position, as int32. */
  positions: Tensor;
  /** Rotates [tokens, heads, size] by each token's position. Channels beyond the rotary ones pass through. */
  rotate(x: Tensor): Tensor;
  /** Causal attention from [tokens, heads, size] to [tokens, heads × size], with the layer's window and `scoreScale`. */
  attend(q: Tensor, k: Tensor, v: Tensor): Tensor;
}

/** What may differ between the layers of one model. */
export interface Attention {
  /** How many of the latest tokens a token sees, itself included. Infinity when it sees them all. */
  window: number;
  /** Absent when positions are learnt. It has the same number of frequencies in every layer. */
  rotary?: Rotary;
}

export type Family = 'llama' | 'mistral' | 'qwen2' | 'qwen3' | 'gemma3' | 'phi3' | 'gpt2';

/** A decoder-only transformer: its sizes, where its tensors are in a checkpoint, and its arithmetic on [tokens, hidden]. */
export interface Architecture {
  family: Family;
  vocabulary: number;
  hidden: number;
  /** The width inside the feed-forward block. */
  inner: number;
  layers: number;
  heads: number;
  kvHeads: number;
  headSize: number;
  /** The longest sequence that the engine runs. */
  context: number;
  /** The context that config.json states. It is longer than `context` with LongRoPE. */
  statedContext: number;
  /** Of every norm. */
  epsilon: number;
  /** Multiplies the product of a query and a key. */
  scoreScale: number;
  /** The head is the embedding matrix. */
  tied: boolean;
  /** One for each layer. Layers of a kind share one object. */
  attention: readonly Attention[];
  /** As Transformers names the modules once loaded, which is what PEFT's keys follow. */
  names: {
    trunk: string;
    layers: string;
    embedding: string;
    /** Set when the text model is one part of its checkpoint: what published files put before its usual names. */
    part?: string;
  };
  /** From token embeddings to the first layer's input. */
  enter(blocks: Blocks, x: Tensor): Tensor;
  layer(blocks: Blocks, x: Tensor): Tensor;
  /** From the last layer's output to the head's input. */
  exit(blocks: Blocks, x: Tensor): Tensor;
}

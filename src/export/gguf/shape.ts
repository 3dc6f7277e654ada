/** An architecture as llama.cpp's metadata. Much of each family is fixed in its code, and the rest is refused. */
import type { Architecture, Attention } from '../../engine/models/architecture';
import { takeInventory } from '../../engine/models/inventory';
import type { Rotary } from '../../engine/models/rope';
import { under, type Metadata } from './header';
import { refuse } from './refusal';

export const GGUF_FAMILIES = ['llama', 'qwen2', 'qwen3', 'gemma3', 'phi3', 'gpt2'] as const;
export type GgufFamily = (typeof GGUF_FAMILIES)[number];

export interface Shape {
  metadata: Metadata;
  /** What divides each rotary frequency, by the name of its tensor. */
  factors: Record<string, Float32Array>;
  /** The longest sequence on which llama.cpp computes what training did. */
  context: number;
  notes: string[];
}

/** Unless the file says otherwise, every sixth layer of Gemma 3 sees the whole sequence. */
export const GEMMA_PERIOD = 6;
/** llama.cpp rounds its context up to a multiple of this before it chooses between LongRoPE's factors. */
const CONTEXT_STEP = 256;
/** Within its window, sliding attention is ordinary attention. A window this long makes a context worth having. */
const USABLE_WINDOW = 2048;

export function ggufFamily({ family }: Architecture): GgufFamily {
  return family === 'mistral' ? 'llama' : family;
}

/** llama.cpp takes any Gemma 3 of 62 layers for the 27B model, which scales its scores differently. */
export function fixedScoreScale(
  sizes: Pick<Architecture, 'layers' | 'hidden' | 'heads' | 'headSize'>,
): number {
  return (sizes.layers === 62 ? Math.floor(sizes.hidden / sizes.heads) : sizes.headSize) ** -0.5;
}

function checkFixedParts(architecture: Architecture): void {
  const { hidden, heads, headSize } = architecture;
  const family = ggufFamily(architecture);
  if ((family === 'qwen2' || family === 'phi3') && heads * headSize !== hidden) {
    refuse(
      `llama.cpp's ${family} needs heads that add up to the hidden size, and ${heads} × ${headSize} is not ${hidden}`,
    );
  }
  const bias = takeInventory(architecture).layer.find(({ name }) => /(o|gate)_proj\.bias$/.test(name));
  if (bias && family !== 'llama') refuse(`llama.cpp's ${family} has no place for ${bias.name}`);
}

function rotaryParts(family: GgufFamily, rotary: Rotary): Pick<Shape, 'metadata' | 'factors'> {
  const { base, scaling, frequencies, amplitude, reach } = rotary;
  const metadata: Metadata = { freq_base: { float: base }, dimension_count: 2 * frequencies.length };
  if (scaling.rope_type === 'default') return { metadata, factors: {} };
  if (scaling.rope_type === 'linear') {
    return {
      metadata: { ...metadata, 'scaling.type': 'linear', 'scaling.factor': { float: scaling.factor } },
      factors: {},
    };
  }
  if (amplitude !== 1) metadata['scaling.attn_factor'] = { float: amplitude };
  const short = frequencies.map((frequency, pair) => base ** (-pair / frequencies.length) / frequency);
  if (family === 'llama') return { metadata, factors: { 'rope_freqs.weight': short } };
  if (family !== 'phi3') refuse(`llama.cpp's ${family} has no "${scaling.rope_type}" scaling of positions`);
  metadata['scaling.original_context_length'] = Math.ceil(reach / CONTEXT_STEP) * CONTEXT_STEP;
  const long = scaling.rope_type === 'longrope' ? Float32Array.from(scaling.long_factor) : short;
  return { metadata, factors: { 'rope_factors_long.weight': long, 'rope_factors_short.weight': short } };
}

function gemmaWindows(attention: readonly Attention[]): Metadata {
  const sliding = attention.find(({ window }) => window < Infinity);
  if (!sliding) return {};
  const firstFull = attention.findIndex((kind) => kind !== sliding);
  const period = firstFull < 0 ? Math.max(GEMMA_PERIOD, attention.length + 1) : firstFull + 1;
  if (attention.some((kind, layer) => (kind === sliding) === ((layer + 1) % period === 0))) {
    refuse(
      "llama.cpp's gemma3 needs the layers of full attention at even intervals, and layer_types has them otherwise",
    );
  }
  const { base, scaling } = sliding.rotary as Rotary;
  if (scaling.rope_type !== 'default')
    refuse("llama.cpp's gemma3 does not scale the positions of sliding layers");
  return {
    'attention.sliding_window': sliding.window,
    'attention.sliding_window_pattern': period === GEMMA_PERIOD ? undefined : period,
    'rope.freq_base_swa': { float: base },
    // Ollama's name for the same.
    'rope.local.freq_base': { float: base },
  };
}

function contextNotes({ context, statedContext }: Architecture, window: number): string[] {
  if (window < context) {
    return [
      `The file's context is ${window} tokens, not ${statedContext}. That is this model's sliding window, which ` +
        'llama.cpp does not apply to its family, so it answers longer chats differently.',
    ];
  }
  if (context === statedContext) return [];
  return [
    `The file's context is ${context} tokens, not ${statedContext}. Given a longer one, llama.cpp can encode ` +
      'positions differently from training, even in short chats.',
  ];
}

/** `maxLength` is the most tokens that the run allowed in a prompt and its answer. */
export function describeShape(architecture: Architecture, maxLength: number): Shape {
  checkFixedParts(architecture);
  const { attention, headSize } = architecture;
  const family = ggufFamily(architecture);
  const { rotary } = attention.find(({ window }) => window === Infinity) ?? attention[0];
  const rope = rotary ? rotaryParts(family, rotary) : { metadata: {}, factors: {} };
  const ignored = family === 'gemma3' ? Infinity : Math.min(...attention.map(({ window }) => window));
  // The last token of a sequence is never read.
  if (ignored < Math.min(maxLength, USABLE_WINDOW) - 1) {
    refuse(
      `llama.cpp applies no sliding window to ${architecture.family} models, so it would answer differently ` +
        `in any chat of more than ${ignored} tokens`,
    );
  }
  const context = Math.min(architecture.context, ignored);
  const own: Metadata = {
    vocab_size: architecture.vocabulary,
    context_length: context,
    embedding_length: architecture.hidden,
    feed_forward_length: architecture.inner,
    block_count: architecture.layers,
    'attention.head_count': architecture.heads,
    'attention.head_count_kv': architecture.kvHeads,
    'attention.key_length': headSize,
    'attention.value_length': headSize,
    [`attention.layer_norm${family === 'gpt2' ? '' : '_rms'}_epsilon`]: { float: architecture.epsilon },
    ...under('rope', rope.metadata),
    ...(family === 'gemma3' ? gemmaWindows(attention) : {}),
    // Older builds insist on this entry. 0 is no window.
    ...(family === 'phi3' ? { 'attention.sliding_window': 0 } : {}),
  };
  return {
    metadata: { 'general.architecture': family, ...under(family, own) },
    factors: rope.factors,
    context,
    notes: contextNotes(architecture, ignored),
  };
}

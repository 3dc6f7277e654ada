/** What llama.cpp calls each tensor of a checkpoint, and how it wants the numbers arranged. */
import type { Architecture } from '../../engine/models/architecture';
import { checkpointShapes, HEAD_NAME, layerPath, takeInventory } from '../../engine/models/inventory';
import { discard } from '../../engine/runtime/value';
import { transposed } from '../../engine/weights/numbers';
import type { StoredTensor } from '../../engine/weights/safetensors';
import { piecesOf, type MergedTensor } from '../merge';
import { fixedScoreScale, ggufFamily } from './shape';

const MODULES: Record<string, string> = {
  embed_tokens: 'token_embd',
  norm: 'output_norm',
  input_layernorm: 'attn_norm',
  'self_attn.q_proj': 'attn_q',
  'self_attn.k_proj': 'attn_k',
  'self_attn.v_proj': 'attn_v',
  'self_attn.qkv_proj': 'attn_qkv',
  'self_attn.q_norm': 'attn_q_norm',
  'self_attn.k_norm': 'attn_k_norm',
  'self_attn.o_proj': 'attn_output',
  post_attention_layernorm: 'ffn_norm',
  'mlp.gate_proj': 'ffn_gate',
  'mlp.up_proj': 'ffn_up',
  'mlp.gate_up_proj': 'ffn_up',
  'mlp.down_proj': 'ffn_down',
  wte: 'token_embd',
  wpe: 'position_embd',
  ln_f: 'output_norm',
  ln_1: 'attn_norm',
  'attn.c_attn': 'attn_qkv',
  'attn.c_proj': 'attn_output',
  ln_2: 'ffn_norm',
  'mlp.c_fc': 'ffn_up',
  'mlp.c_proj': 'ffn_down',
};

const GEMMA_MODULES: Record<string, string> = {
  ...MODULES,
  post_attention_layernorm: 'post_attention_norm',
  pre_feedforward_layernorm: 'ffn_norm',
  post_feedforward_layernorm: 'post_ffw_norm',
};

export interface Placement {
  name: string;
  /** As the GGUF file has them. */
  dims: number[];
  /** Its name in the checkpoint. */
  source: string;
  change?:
    | { kind: 'transpose' }
    /** llama.cpp's Llama rotates neighbouring channels, where Transformers pairs the two halves of a head. */
    | { kind: 'interleave'; headSize: number }
    /** Gemma stores a norm's gain less 1, and llama.cpp wants the gain. */
    | { kind: 'gain'; factor: number };
}

export function placeTensors(architecture: Architecture): Placement[] {
  const { names, layers, headSize, tied, vocabulary, hidden } = architecture;
  const family = ggufFamily(architecture);
  const shapes = checkpointShapes(architecture);
  const { layer, outer, linears } = takeInventory(architecture);

  function place(source: string, local: string, block = ''): Placement {
    const [module, kind] = local.split(/\.(?=\w+$)/);
    const own = (family === 'gemma3' ? GEMMA_MODULES : MODULES)[module];
    const placement = { name: `${block}${own}.${kind}`, dims: shapes.get(source) as number[], source };
    if (kind === 'weight' && linears.some(({ name, inputsFirst }) => inputsFirst && name === module)) {
      return { ...placement, dims: placement.dims.toReversed(), change: { kind: 'transpose' } };
    }
    if (family === 'llama' && (own === 'attn_q' || own === 'attn_k')) {
      return { ...placement, change: { kind: 'interleave', headSize } };
    }
    if (family !== 'gemma3' || !own.endsWith('_norm')) return placement;
    // llama.cpp reads no scale for the scores, so the queries' gain makes up the difference.
    const factor = own === 'attn_q_norm' ? architecture.scoreScale / fixedScoreScale(architecture) : 1;
    return { ...placement, change: { kind: 'gain', factor } };
  }

  const inLayer = (index: number): Placement[] =>
    layer.map(({ name }) => place(layerPath(architecture, index, name), name, `blk.${index}.`));
  return [
    ...[names.embedding, ...outer.map(({ name }) => name)].map((name) =>
      place(`${names.trunk}.${name}`, name),
    ),
    ...(tied ? [] : [{ name: 'output.weight', dims: [vocabulary, hidden], source: HEAD_NAME }]),
    ...Array.from({ length: layers }, (_, index) => inLayer(index)).flat(),
  ];
}

/** Within each head, reads its rows as a grid of `across` columns and writes them column by column. */
function regroup(data: Float32Array, width: number, headSize: number, across: number): Float32Array {
  const result = new Float32Array(data.length);
  for (let row = 0; row * width < data.length; row++) {
    const inHead = row % headSize;
    const target = row - inHead + (inHead % across) * (headSize / across) + Math.floor(inHead / across);
    result.set(data.subarray(row * width, (row + 1) * width), target * width);
  }
  discard(data);
  return result;
}

/** A tensor's numbers in the file's order, some rows at a time. */
export function arrangedPieces(
  tensor: MergedTensor,
  { dims, change }: Placement,
): AsyncIterable<Float32Array> {
  if (!change) return piecesOf(tensor);
  const [rows, width = 1] = dims;
  if (change.kind === 'interleave') {
    const { headSize } = change;
    return piecesOf({
      dims: [rows / headSize, headSize * width],
      read: async (first = 0, count = rows / headSize) =>
        regroup(await tensor.read(first * headSize, count * headSize), width, headSize, headSize / 2),
    });
  }
  const read = async (): Promise<Float32Array> => {
    const data = await tensor.read();
    return change.kind === 'gain'
      ? data.map((less) => (less + 1) * change.factor)
      : transposed(data, width, rows);
  };
  return piecesOf({ dims: [1, rows * width], read });
}

/** A tensor of the file, as the checkpoint would hold it. */
export function restored(stored: StoredTensor, { dims, change }: Placement): StoredTensor {
  if (!change) return stored;
  const [rows, width = 1] = dims;
  if (change.kind === 'gain') {
    return {
      dims,
      read: (first, count) => stored.read(first, count).map((gain) => gain / change.factor - 1),
    };
  }
  const [own, size] = change.kind === 'transpose' ? [[width, rows], rows] : [dims, width];
  return {
    dims: own,
    read(first = 0, count = own[0]) {
      const all =
        change.kind === 'transpose'
          ? transposed(stored.read(), rows, width)
          : regroup(stored.read(), width, change.headSize, 2);
      return count === own[0] ? all : all.slice(first * size, (first + count) * size);
    },
  };
}

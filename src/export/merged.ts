/** A whole model in the layout of Transformers, with the adapter folded into its weights. */
import { fetchWeights, SHARD_INDEX, WEIGHTS } from '../engine/hub';
import { elementCount } from '../engine/graph/shape';
import { NO_LORA } from '../engine/lora/layout';
import { parameterCount } from '../engine/models/known';
import { readArchitecture } from '../engine/models/families';
import { selectWeights } from '../engine/models/model';
import { discard } from '../engine/runtime/value';
import { FLOAT_BYTES, fromFloat32, type FloatType } from '../engine/weights/numbers';
import { openSafetensors, safetensorsHeader } from '../engine/weights/safetensors';
import { sum } from '../shared/statistics';
import type { Format, Output } from './format';
import { piecesOf, type MergedTensors } from './merge';
import {
  CONFIG_FILE,
  jsonText,
  modelConfig,
  reopenTokenizer,
  sizeOfFiles,
  textFiles,
  writeFiles,
} from './model-files';
import { transformersUsage } from './transformers-usage';

const TYPES = {
  f32: { stored: 'F32', dtype: 'float32' },
  bf16: { stored: 'BF16', dtype: 'bfloat16' },
  f16: { stored: 'F16', dtype: 'float16' },
} as const;

const SHARD_BYTES = 5e9;

async function* shardContent(tensors: MergedTensors, type: FloatType): AsyncGenerator<Uint8Array> {
  yield safetensorsHeader(tensors, type);
  for (const [name, tensor] of tensors) {
    for await (const piece of piecesOf(tensor)) {
      const bytes = fromFloat32(piece, type, name);
      yield bytes;
      if (bytes.buffer !== piece.buffer) discard(bytes);
    }
  }
}

/** One file, or shards and their index. A tensor larger than `shardBytes` has a shard to itself. */
export async function writeWeights(
  tensors: MergedTensors,
  type: FloatType,
  output: Output,
  shardBytes = SHARD_BYTES,
): Promise<void> {
  const shards: { tensors: MergedTensors; bytes: number }[] = [];
  for (const [name, tensor] of tensors) {
    const bytes = elementCount(tensor.dims) * FLOAT_BYTES[type];
    let shard = shards.at(-1);
    if (!shard || shard.bytes + bytes > shardBytes) shards.push((shard = { tensors: new Map(), bytes: 0 }));
    shard.tensors.set(name, tensor);
    shard.bytes += bytes;
  }
  if (shards.length === 1) return output.write(WEIGHTS, shardContent(tensors, type));

  const padded = (number: number): string => String(number).padStart(5, '0');
  const places: Record<string, string> = {};
  for (const [i, shard] of shards.entries()) {
    const file = `model-${padded(i + 1)}-of-${padded(shards.length)}.safetensors`;
    await output.write(file, shardContent(shard.tensors, type));
    for (const name of shard.tensors.keys()) places[name] = file;
  }
  const metadata = { total_size: sum(shards.map(({ bytes }) => bytes)) };
  await output.write(SHARD_INDEX, jsonText({ metadata, weight_map: places }));
}

export const merged: Format<'merged'> = {
  library: 'transformers',
  reader: "Whetstone's engine",

  async size({ trained, quant }) {
    const weights = parameterCount(trained.model.architecture) * FLOAT_BYTES[TYPES[quant].stored];
    return weights + sizeOfFiles(await textFiles(trained));
  },

  async write({ trained, quant }, tensors, output) {
    const { part } = trained.model.architecture.names;
    const renamed = (name: string): string => (part === undefined ? name : name.replace(`.${part}.`, '.'));
    const named = new Map([...(await tensors())].map(([name, tensor]) => [renamed(name), tensor]));
    await writeWeights(named, TYPES[quant].stored, output);
    await writeFiles(output, await textFiles(trained));
    await output.write(CONFIG_FILE, jsonText(modelConfig(trained, TYPES[quant].dtype)));
    return part === undefined
      ? []
      : ['The base model also reads images. The export is its text model alone.'];
  },

  async reopen(folder, { trained }) {
    const architecture = readArchitecture(folder, 'The export');
    const stored = openSafetensors(await fetchWeights({ source: folder, revision: null, folder }));
    return {
      tokenizer: await reopenTokenizer(folder, trained),
      source: { architecture, layout: NO_LORA, weights: selectWeights(architecture, stored, 'The export') },
      layers: [],
    };
  },

  usage(place, subject, asking) {
    const imports = ['from transformers import AutoModelForCausalLM, AutoTokenizer'];
    const loading = ['model = AutoModelForCausalLM.from_pretrained(path)'];
    return transformersUsage('Transformers', { imports, loading }, place, subject, asking);
  },
};

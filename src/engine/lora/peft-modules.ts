/** Accounts for every tensor of a PEFT adapter, as one half of the update to one of the model's linear layers. */
import { InputError } from '../../shared/errors';
import type { Architecture } from '../models/architecture';
import { layerPath, takeInventory, type LinearSpec } from '../models/inventory';
import type { StoredTensor, StoredTensors } from '../weights/safetensors';
import { isTargeted, MERGE_INSTEAD, sizeOf } from './peft-config';
import type { PeftAdapter } from './peft-files';

export interface AdaptedModule {
  layer: number;
  name: string;
  rank: number;
  scale: number;
  /** [rank, inputs] */
  a: StoredTensor;
  /** [outputs, rank] */
  b: StoredTensor;
}

/** What compilers and distributed trainers leave in a key. */
const WRAPPERS =
  /(?<=^|\.)(_orig_mod|module|pretrained_model|_fsdp_wrapped_module|_checkpoint_wrapped_module)\./g;
/** Some releases keep the adapter's name before `weight`. */
const KEY = /^(?:base_model\.model\.)*((?:\w+\.)*?)(\w+)\.(\d+)\.(.+)\.lora_([AB])(?:\.[^.]+)?\.weight$/;

function describe(key: string): string {
  if (key.includes('lora_magnitude_vector')) return 'a DoRA magnitude';
  if (/\b(embed_tokens|wte|wpe|lm_head)\b/.test(key))
    return key.includes('.lora_')
      ? 'LoRA on the embedding or the head'
      : 'a copy of the embedding or the head';
  if (key.endsWith('.bias')) return 'a trained bias';
  return key.includes('.lora_') ? "LoRA outside the model's blocks" : "a weight that is not LoRA's";
}

/** Halves go by `LAYER.NAME.A` or `.B`. `trunk` is what stands before the list of layers, as the adapter spells it. */
function indexHalves(
  { names, layers }: Architecture,
  linears: readonly LinearSpec[],
  tensors: StoredTensors,
  refuse: { misfit: (why: string) => never; source: string },
): { halves: Map<string, StoredTensor>; trunk: string } {
  const halves = new Map<string, StoredTensor>();
  const trunkWords = ['', 'model', 'language_model', ...names.trunk.split('.')];
  let trunk = '';
  for (const [key, tensor] of tensors) {
    const [, before = '', list, layer, name, half] = KEY.exec(key.replace(WRAPPERS, '')) ?? [];
    if (!half || (list === names.layers && !before.split('.').every((word) => trunkWords.includes(word)))) {
      throw new InputError(
        `${refuse.source} holds ${describe(key)} (${key}), which cannot be trained here. ${MERGE_INSTEAD}`,
      );
    }
    if (list !== names.layers || Number(layer) >= layers || !linears.some((spec) => spec.name === name))
      refuse.misfit(`the model has no layer for ${key}`);
    const place = `${Number(layer)}.${name}.${half}`;
    if (halves.has(place))
      throw new InputError(
        `${refuse.source} holds more than one adapter (${key}). Save the one that you want by itself.`,
      );
    halves.set(place, tensor);
    trunk = before;
  }
  return { halves, trunk };
}

/** `model` names the model in messages. */
export async function adaptedModules(
  adapter: PeftAdapter,
  architecture: Architecture,
  model: string,
): Promise<AdaptedModule[]> {
  const { source, config } = adapter;
  const base = config.base_model_name_or_path;
  const misfit = (why: string): never => {
    const fix =
      base === model
        ? 'Check that its weights are whole and belong with its adapter_config.json.'
        : `Choose the model that it was trained on${base ? `, ${base}` : ''}.`;
    throw new InputError(`${source} does not fit ${model}: ${why}. ${fix}`);
  };
  const { linears } = takeInventory(architecture);
  const { halves, trunk } = indexHalves(architecture, linears, await adapter.tensors(), { misfit, source });
  if (halves.size === 0)
    throw new InputError(`${source} holds no tensors, so it was not saved whole. Save or download it again.`);

  const found: AdaptedModule[] = [];
  for (let layer = 0; layer < architecture.layers; layer++) {
    for (const { name, inputs, outputs } of linears) {
      const path = `${trunk}${architecture.names.layers}.${layer}.${name}`;
      const [a, b] = ['A', 'B'].map((half) => halves.get(`${layer}.${name}.${half}`));
      // A tool that renamed the keys will have left the config's patterns as they were.
      const isWanted =
        isTargeted(config, path, layer) || isTargeted(config, layerPath(architecture, layer, name), layer);
      if (!a && !b && !isWanted) continue;
      if (!a || !b) return misfit(`it has no lora_${a ? 'B' : 'A'} for ${path}`);
      if (isWanted === false) {
        throw new InputError(
          `${source} holds weights for ${path}, which its adapter_config.json does not target. Check that the two files belong together.`,
        );
      }
      const { rank, scale } = sizeOf(config, path);
      const [has, needs] = [
        [a.dims, b.dims],
        [
          [rank, inputs],
          [outputs, rank],
        ],
      ].map((pair) => pair.map((dims) => `[${dims.join(', ')}]`).join(' and '));
      if (has !== needs) misfit(`its matrices for ${path} are ${has}, where rank ${rank} needs ${needs}`);
      found.push({ layer, name, rank, scale, a, b });
    }
  }
  return found;
}

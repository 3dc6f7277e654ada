/** Lays a PEFT adapter out as ours are: one rank, one scale and the same targets in every layer. */
import { InputError } from '../../shared/errors';
import { MAX_RANK, type LoraSettings } from '../../shared/recipe';
import type { Architecture } from '../models/architecture';
import { takeInventory } from '../models/inventory';
import { initialLayers, layOutLora, type LoraLayout, type LoraTarget } from './layout';
import { MERGE_INSTEAD, sizeOf } from './peft-config';
import type { PeftAdapter } from './peft-files';
import { adaptedModules, type AdaptedModule } from './peft-modules';

export interface ImportedAdapter {
  lora: LoraSettings;
  layout: LoraLayout;
  layers: Float32Array[];
  /** How it now differs from its own config, though it computes the same. */
  notes: string[];
}

/** By their last words, as people write them, wherever that names the same layers. */
function targetsOf(architecture: Architecture, modules: readonly AdaptedModule[]): LoraSettings['targets'] {
  const all = takeInventory(architecture).linears.map(({ name }) => name);
  const used = all.filter((name) => modules.some((module) => module.name === name));
  if (used.length === all.length) return 'all-linear';
  return used.map((name) => {
    const last = name.slice(name.lastIndexOf('.') + 1);
    return all.filter((other) => other.endsWith(`.${last}`)).length === 1 ? last : name;
  });
}

function place(flat: Float32Array, target: LoraTarget, module: AdaptedModule, layout: LoraLayout): void {
  const { inputs, outputs } = target;
  const [a, b] = [module.a.read(), module.b.read()];
  const factor = module.scale / (layout.alpha / layout.rank);
  for (let r = 0; r < module.rank; r++) {
    for (let i = 0; i < inputs; i++) flat[target.a.offset + i * layout.rank + r] = a[r * inputs + i];
    for (let o = 0; o < outputs; o++)
      flat[target.b.offset + r * outputs + o] = b[o * module.rank + r] * factor;
  }
}

/**
 * What the adapter lacks, of layers or of rank, starts as a new adapter does: A drawn from `seed` and B zero.
 * That adds nothing to the output and can still learn. A scale of a module's own is folded into its B.
 */
export async function importAdapter(
  adapter: PeftAdapter,
  architecture: Architecture,
  model: string,
  seed: number,
): Promise<ImportedAdapter> {
  const { source, config } = adapter;
  const modules = await adaptedModules(adapter, architecture, model);
  const rank = Math.max(...modules.map((module) => module.rank));
  if (rank > MAX_RANK)
    throw new InputError(`${source} has rank ${rank}, and the most is ${MAX_RANK}. ${MERGE_INSTEAD}`);
  const { scale } = sizeOf(config);
  const alpha = rank === config.r && !config.use_rslora ? config.lora_alpha : scale * rank;
  const lora = { rank, alpha, targets: targetsOf(architecture, modules) };
  const layout = layOutLora(architecture, lora);
  const layers = initialLayers(layout, seed);
  for (const target of layout.targets) {
    for (const module of modules.filter(({ name }) => name === target.name))
      place(layers[module.layer], target, module, layout);
  }
  if (!layers.every((flat) => flat.every(Number.isFinite))) {
    throw new InputError(
      `${source} holds NaN or infinite numbers, as after training that diverged. Choose an earlier checkpoint of it.`,
    );
  }

  const notes: string[] = [];
  if (config.use_rslora)
    notes.push(
      `The adapter uses rsLoRA. Its scale is kept, as alpha ${Number(alpha.toFixed(3))} at rank ${rank}.`,
    );
  if (modules.some((module) => module.rank !== rank || module.scale !== scale))
    notes.push(
      `The adapter's layers differ in rank or alpha. All are trained at rank ${rank}, from the same outputs.`,
    );
  if (modules.length < layout.layers * layout.targets.length)
    notes.push(
      'The adapter covers only some of the layers. All are trained, and the others start unchanged.',
    );
  if (modules.every(({ b }) => b.read().every((value) => value === 0)))
    notes.push('The adapter changes nothing: its B matrices are all zero, as before any training.');
  return { lora, layout, layers, notes };
}

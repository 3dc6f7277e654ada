/** Someone else's `adapter_config.json`, read as PEFT reads it. */
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { InputError, messageOf } from '../../shared/errors';
import { isMapping } from '../../shared/mapping';
import { parseOptions } from '../../shared/options';

const modules = z.union([z.string(), z.array(z.string())]).nullish();

const configSchema = z.object({
  base_model_name_or_path: z.string().nullish(),
  revision: z.string().nullish(),
  r: z.number().int().min(1).default(8),
  lora_alpha: z.number().positive().default(8),
  use_rslora: z.boolean().nullish(),
  rank_pattern: z.record(z.string(), z.number().int().min(1)).nullish(),
  alpha_pattern: z.record(z.string(), z.number()).nullish(),
  target_modules: modules,
  exclude_modules: modules,
  layers_to_transform: z.union([z.number(), z.array(z.number())]).nullish(),
});

export type PeftConfig = z.output<typeof configSchema>;

export const MERGE_INSTEAD =
  "Merge it into its base model with PEFT's merge_and_unload(), and train the result as the model.";

/** Settings under which an adapter is more than a plain update to each of some linear layers. */
const BEYOND_LORA: Partial<Record<string, string>> = {
  use_dora: 'is a DoRA adapter',
  modules_to_save: 'replaces whole modules',
  trainable_token_indices: 'retrains token embeddings',
  lora_bias: 'has biases of its own',
  layer_replication: 'repeats layers of the model',
  target_parameters: 'adapts parameters that are not linear layers',
  alora_invocation_tokens: 'acts only after certain tokens',
  use_bdlora: 'has block-diagonal matrices',
  arrow_config: 'routes between several adapters',
  kasa_config: 'changes the base weights',
};

/** These take the adapter's first value out of the base weights, so it is wrong on the model as published. */
const CHANGES_BASE = /^(pissa|corda|astra|olora|loftq|lora_ga)/i;

function isSet(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

function refuseOtherKinds(written: Record<string, unknown>, adapter: string): void {
  const { peft_type: type, init_lora_weights: init } = written;
  if (type !== 'LORA') {
    throw new InputError(
      typeof type === 'string'
        ? `${adapter} has the peft_type "${type}", and only "LORA" can be trained further. ${MERGE_INSTEAD}`
        : `adapter_config.json of ${adapter} has no peft_type. Choose an adapter that PEFT saved.`,
    );
  }
  for (const [key, value] of Object.entries(written)) {
    // A switch that a later PEFT adds is more likely to change the arithmetic than not.
    const isVariant = key.startsWith('use_') && key !== 'use_rslora';
    const what = Object.hasOwn(BEYOND_LORA, key) ? BEYOND_LORA[key] : isVariant && 'is a variant of LoRA';
    if (what && isSet(value)) {
      const shown = Array.isArray(value) && key === 'modules_to_save' ? `${key}: ${value.join(', ')}` : key;
      throw new InputError(`${adapter} ${what} (${shown}), which plain LoRA cannot hold. ${MERGE_INSTEAD}`);
    }
  }
  if (typeof init === 'string' && CHANGES_BASE.test(init)) {
    throw new InputError(
      `${adapter} was trained on base weights that init_lora_weights: ${init} had changed. ${MERGE_INSTEAD}`,
    );
  }
}

/** `adapter` names it in messages. */
export function readPeftConfig(path: string, adapter: string): PeftConfig {
  let written: unknown;
  try {
    written = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    throw new InputError(`${path} cannot be read as JSON in UTF-8 (${messageOf(error)}). Restore that file.`);
  }
  refuseOtherKinds(isMapping(written) ? written : {}, adapter);
  return parseOptions(configSchema, written, `adapter_config.json of ${adapter}`);
}

/** Undefined for one of Python's patterns that JavaScript does not have. */
function matchesWhole(pattern: string, path: string): boolean | undefined {
  if (/\\[AZ]/.test(pattern)) return undefined;
  try {
    return new RegExp(`^(?:${pattern.replaceAll('(?P<', '(?<')})$`).test(path);
  } catch {
    return undefined;
  }
}

function isAmong(listed: string | string[], path: string): boolean | undefined {
  if (typeof listed !== 'string') return listed.some((name) => `.${path}`.endsWith(`.${name}`));
  return listed.toLowerCase() === 'all-linear' || matchesWhole(listed, path);
}

/** Whether PEFT would adapt the linear layer at `path`. Undefined when the config does not tell. */
export function isTargeted(config: PeftConfig, path: string, layer: number): boolean | undefined {
  const { target_modules: targets, exclude_modules: excluded } = config;
  const isExcluded = excluded ? isAmong(excluded, path) : false;
  if (isExcluded) return false;
  if (!targets || isExcluded === undefined) return undefined;
  const layers = [config.layers_to_transform ?? []].flat();
  const isNamedInFull = Array.isArray(targets) && targets.includes(path);
  return (isNamedInFull || layers.length === 0 || layers.includes(layer)) && isAmong(targets, path);
}

function patterned(patterns: PeftConfig['alpha_pattern'], path: string): number | undefined {
  return Object.entries(patterns ?? {}).find(([pattern]) => {
    const isMatch = matchesWhole(`(.*\\.)?(${pattern})`, path);
    if (isMatch !== undefined) return isMatch;
    throw new InputError(
      `The pattern "${pattern}" in adapter_config.json cannot be read. Write the layers' names in its place.`,
    );
  })?.[1];
}

/** The rank of the module at `path`, and what its update is multiplied by. With no path, the usual ones. */
export function sizeOf(config: PeftConfig, path?: string): { rank: number; scale: number } {
  const rank = (path === undefined ? undefined : patterned(config.rank_pattern, path)) ?? config.r;
  const alpha = (path === undefined ? undefined : patterned(config.alpha_pattern, path)) ?? config.lora_alpha;
  return { rank, scale: alpha / (config.use_rslora ? Math.sqrt(rank) : rank) };
}

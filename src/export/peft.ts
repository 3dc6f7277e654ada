/** The adapter alone, for PEFT to load on top of the base model. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { layOutLora } from '../engine/lora/layout';
import { adapterConfig, decodeAdapter, encodeAdapter } from '../engine/lora/peft';
import { ADAPTER_FILE } from '../training/state';
import type { Format } from './format';
import { jsonText, reopenTokenizer, sizeOfFiles, textFiles, writeFiles } from './model-files';
import { python, transformersUsage } from './transformers-usage';

const CONFIG_FILE = 'adapter_config.json';

const configSchema = z.object({ r: z.number(), lora_alpha: z.number(), target_modules: z.array(z.string()) });

export const peft: Format<'peft'> = {
  library: 'peft',
  reader: "Whetstone's engine",

  async size({ trained }) {
    return 4 * trained.layout.layers * trained.layout.layerSize + sizeOfFiles(await textFiles(trained));
  },

  async write({ trained }, _merged, output) {
    const { recipe, model, layout, layers } = trained;
    const { modelRevision } = recipe.resolved;
    await output.write(ADAPTER_FILE, encodeAdapter(model.architecture, layout, layers));
    await writeFiles(output, await textFiles(trained));
    await output.write(CONFIG_FILE, jsonText(adapterConfig(layout, recipe.model, modelRevision)));
    return modelRevision === null ? [`The base model is a folder, and ${CONFIG_FILE} holds its path.`] : [];
  },

  async reopen(folder, { trained }) {
    const { architecture } = trained.model;
    const config = configSchema.parse(JSON.parse(readFileSync(join(folder, CONFIG_FILE), 'utf8')));
    const layout = layOutLora(architecture, {
      rank: config.r,
      alpha: config.lora_alpha,
      targets: config.target_modules,
    });
    return {
      tokenizer: await reopenTokenizer(folder, trained),
      source: { architecture, layout, weights: await trained.model.weights() },
      layers: decodeAdapter(architecture, layout, readFileSync(join(folder, ADAPTER_FILE)), ADAPTER_FILE),
    };
  },

  usage(place, subject, asking) {
    const { modelRevision } = subject.trained.recipe.resolved;
    const revision = modelRevision === null ? '' : `, revision=${python(modelRevision)}`;
    const imports = [
      'from peft import PeftModel',
      'from transformers import AutoModelForCausalLM, AutoTokenizer, GenerationConfig',
    ];
    const loading = [
      `base = AutoModelForCausalLM.from_pretrained(${python(asking.base)}${revision}, dtype="float32")`,
      'base.generation_config = GenerationConfig.from_pretrained(path)',
      'model = PeftModel.from_pretrained(base, path)',
    ];
    return transformersUsage('PEFT', { imports, loading }, place, subject, asking);
  },
};

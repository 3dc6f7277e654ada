import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Device } from '../../src/engine/runtime/device';
import { gguf } from '../../src/export/gguf';
import { mergeAdapter } from '../../src/export/merge';
import { openTrainedModel } from '../../src/training/trained-model';
import { noisyRun } from './exports';
import { tinyConfigs } from './tiny-model';

/** Every tiny family, and the options that change its file. llama.cpp has a sliding window only for Gemma. */
export const GGUF_MODELS = {
  ...Object.fromEntries(Object.keys(tinyConfigs).map((family) => [family, { family }])),
  mistral: { family: 'mistral', config: { sliding_window: null } },
  phi3: { family: 'phi3', config: { sliding_window: null } },
  'gemma3 that also reads images': { family: 'gemma3', vision: true },
  'llama with biases and linear scaling': {
    config: { attention_bias: true, mlp_bias: true, rope_scaling: { rope_type: 'linear', factor: 4 } },
  },
  'gemma3 with its own score scale': { family: 'gemma3', config: { query_pre_attn_scalar: 5 } },
  'gemma3 with the published pattern of layers': {
    family: 'gemma3',
    config: { num_hidden_layers: 7, sliding_window_pattern: 6 },
  },
};

/** Wide enough for the K types, but for the 96 columns of `ffn_down`, which fall back. */
export const WIDE_MODEL = { config: { hidden_size: 256, intermediate_size: 96 } };

export const AWKWARD_TEXTS = [
  'a\n\nb <sku> 12345 café',
  "  Two  spaces,\ttabs\r\nand it's HE'LL   the end \n",
  '测试 ½ ٣٤ 🦙 \u00a0x\ufeffy «user» the assistant',
  '<think>\nYes\n</think>\n\n\nNo {{ braces }} """ \\n',
];

/** Writes a run's last checkpoint with the format alone, without the comparison that an export makes. */
export async function writeGguf(dir: string, quant = 'f32', name = 'tuned') {
  const subject = { trained: await openTrainedModel(dir, 'last'), quant, name, prefix: '' };
  const folder = `${dir}-${name}-${quant}`;
  mkdirSync(folder);
  const output = {
    async write(file, content) {
      for await (const piece of typeof content === 'string' ? [content] : content)
        appendFileSync(join(folder, file), piece);
    },
  };
  const device = new Device('cpu', 1);
  const notes = await gguf
    .write(subject, () => mergeAdapter(subject.trained, device), output)
    .finally(() => device.close());
  return {
    subject,
    notes,
    folder,
    file: join(folder, `${name}.gguf`),
    modelfile: readFileSync(join(folder, 'Modelfile'), 'utf8'),
    tokenizer: subject.trained.model.tokenizer,
    reopen: () => gguf.reopen(folder, subject),
  };
}

export function editJson(file: string, change: (json) => void): void {
  const json = JSON.parse(readFileSync(file, 'utf8'));
  change(json);
  writeFileSync(file, JSON.stringify(json));
}

/** Adds a token as `add_tokens` does: after all others, and not to the BPE vocabulary. Gives its id. */
export function addToken(base: string, content: string, options = {}): number {
  let id = 0;
  editJson(join(base, 'tokenizer.json'), ({ added_tokens: added, model }) => {
    id = 1 + Math.max(...Object.values<number>(model.vocab), ...added.map((token) => token.id));
    added.push({ ...added[0], id, content, special: false, ...options });
  });
  return id;
}

/** A tiny model with an added token `<sku>`, as a GGUF file. */
export async function tinyGguf(model, quant = 'f32', settings = {}) {
  const { dir, base } = await noisyRun({
    model: { ...model, config: { vocab_size: 400, ...model.config } },
    ...settings,
  });
  const sku = addToken(base, '<sku>', { rstrip: model.family === 'phi3' });
  return { sku, dir, ...(await writeGguf(dir, quant)) };
}

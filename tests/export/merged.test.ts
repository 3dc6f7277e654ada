import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Device } from '../../src/engine/runtime/device';
import { openModel } from '../../src/engine/source';
import { loadTokenizer } from '../../src/engine/text';
import { openSafetensors } from '../../src/engine/weights/safetensors';
import { mergeAdapter, piecesOf } from '../../src/export/merge';
import { writeWeights } from '../../src/export/merged';
import { placeOf } from '../../src/export/place';
import { Staging } from '../../src/export/staging';
import { openTrainedModel } from '../../src/training/trained-model';
import { noisyRun, TOOL, TOOL_TEMPLATE } from '../support/exports';
import { folderWith, refusal } from '../support/scratch-files';
import { writeTinyModel } from '../support/tiny-model';
import { exported, jsonIn, textIn, treeOf } from './support';

const HI = [{ role: 'user', content: 'Hi' }];
const namesIn = (folder: string, file = 'model.safetensors') => [
  ...openSafetensors([join(folder, file)]).keys(),
];

async function mergedTensors(dir: string) {
  const device = new Device('cpu', 1);
  onTestFinished(() => device.close());
  return mergeAdapter(await openTrainedModel(dir, 'last'), device);
}

describe('tied embeddings', () => {
  test('stay tied under an adapter on attention', async () => {
    const run = await noisyRun({
      model: { dtype: 'BF16' },
      lora: { rank: 2, alpha: 6, targets: ['q_proj', 'v_proj'] },
    });
    const { path, verification } = await exported(run);
    expect(verification).toMatchObject({ verdict: 'same', learnt: expect.closeTo(1, 3) });
    expect(jsonIn(path, 'config.json')).toMatchObject({ tie_word_embeddings: true, dtype: 'float32' });
    expect(namesIn(path)).not.toContain('lm_head.weight');
  });

  test('cannot be given an adapter on the head, which is refused before training', async () => {
    expect(await refusal(() => noisyRun({ lora: { targets: ['lm_head'] } }))).toMatch(
      /"lm_head", which is not a linear layer inside/,
    );
  });
});

test('an adapter has the keys that PEFT looks for, and no others', async () => {
  const run = await noisyRun({ lora: { rank: 2, alpha: 6, targets: ['q_proj', 'v_proj'] } });
  const { path, tensors } = await exported(run, { format: 'peft' });
  const keys = [0, 1].flatMap((layer) =>
    ['q_proj.lora_A', 'q_proj.lora_B', 'v_proj.lora_A', 'v_proj.lora_B'].map(
      (name) => `base_model.model.model.layers.${layer}.self_attn.${name}.weight`,
    ),
  );
  expect(namesIn(path, 'adapter_model.safetensors')).toEqual(keys);
  expect(tensors).toBe(keys.length);
  expect(jsonIn(path, 'adapter_config.json')).toMatchObject({ r: 2, lora_alpha: 6 });
});

test('a Gemma 3 that reads images becomes a text model', async () => {
  const { path, notes, verification } = await exported(
    await noisyRun({ model: { family: 'gemma3', vision: true } }),
  );
  expect(verification.verdict).toBe('same');
  expect(jsonIn(path, 'config.json')).toMatchObject({
    model_type: 'gemma3_text',
    architectures: ['Gemma3ForCausalLM'],
  });
  expect(namesIn(path).filter((name) => !/^model\.(layers|norm|embed_tokens)\./.test(name))).toEqual([]);
  expect(notes.join()).toContain('its text model alone');
});

describe('weights', () => {
  test.each(['llama', 'gpt2'])('of %s merge to the same numbers by rows as whole', async (family) => {
    const tensors = await mergedTensors((await noisyRun({ model: { family } })).dir);
    const [, tensor] = [...tensors].find(([name]) => /mlp\.(up_proj|c_fc)\.weight/.test(name));
    const width = tensor.dims[1];
    expect(await tensor.read(5, 7)).toEqual((await tensor.read()).slice(5 * width, 12 * width));
  });

  test('are read in pieces of at most 8 MiB, however large the tensor', async () => {
    const reads = [];
    const read = async (first: number, count: number) => (reads.push([first, count]), new Float32Array(1));
    for await (const piece of piecesOf({ dims: [1200, 4096], read })) expect(piece).toHaveLength(1);
    expect(reads).toEqual([
      [0, 512],
      [512, 512],
      [1024, 176],
    ]);
  });

  test('are cut into shards, with an index, past the limit', async () => {
    const { dir, folder } = await noisyRun();
    const tensors = await mergedTensors(dir);
    const out = join(folder, 'out');
    using staging = new Staging(placeOf(out, 'merged'));
    await writeWeights(tensors, 'F32', staging, 35_000);
    await staging.commit();
    const { weight_map: places, metadata } = jsonIn(out, 'model.safetensors.index.json');
    const shards = [1, 2, 3].map((i) => `model-0000${i}-of-00003.safetensors`);
    expect(treeOf(out)).toEqual([...shards, 'model.safetensors.index.json']);
    let bytes = 0;
    for (const [name, tensor] of tensors) {
      const stored = openSafetensors([join(out, places[name])])
        .get(name)
        .read();
      expect(stored).toEqual(await tensor.read());
      bytes += stored.byteLength;
    }
    expect(metadata.total_size).toBe(bytes);
  });

  test('too large for float16 are refused', async () => {
    const run = await noisyRun({ spread: 400 });
    expect(await refusal(() => exported(run, { quant: 'f16' }))).toMatch(
      /_proj\.weight holds .* too large for f16/,
    );
    expect(existsSync(join(run.folder, 'out'))).toBe(false);
  });
});

describe.each(['peft', 'merged'])('the text files of %s', (format) => {
  test('keep a template that was only in chat_template.jinja, byte for byte', async () => {
    const model = writeTinyModel(folderWith({ 'chat_template.jinja': TOOL_TEMPLATE }), {
      tokenizer: { chatTemplate: null },
    });
    const { path } = await exported(await noisyRun({ model }), { format, rows: 1 });
    expect(textIn(path, 'chat_template.jinja')).toBe(TOOL_TEMPLATE);
    expect(jsonIn(path, 'tokenizer_config.json').chat_template).toBe(TOOL_TEMPLATE);
    expect((await loadTokenizer(path)).renderPrompt(HI, { tools: [TOOL] })).toBe(
      '{"type": "function", "function": {"name": "fit", "description": "size < 5 é"}}\n[Hi]\n',
    );
  });

  test("give a base model the plain template, one BOS and every stop token, and none of the base's sampling", async () => {
    const run = await noisyRun({ model: { tokenizer: { chatTemplate: null, addBos: true } } });
    const settings = { eos_token_id: 9, repetition_penalty: 1.3, do_sample: true, top_k: 20 };
    writeFileSync(join(run.base, 'generation_config.json'), JSON.stringify(settings));
    const { path, usage } = await exported(run, { format, rows: 1 });
    const tokenizer = await loadTokenizer(path);
    expect(tokenizer.renderPrompt(HI)).toBe('<|endoftext|>User: Hi\nAssistant:');
    expect(tokenizer.encodePrompt(HI)).toEqual((await openModel(run.base)).tokenizer.encodePrompt(HI));
    const generation = {
      bos_token_id: 1,
      eos_token_id: [2, 9],
      pad_token_id: 2,
      do_sample: false,
      repetition_penalty: 1,
    };
    expect(jsonIn(path, 'generation_config.json')).toEqual(generation);
    expect(usage[0].text).toContain('stop_strings=["\\nUser:", "\\nAssistant:"]');
  });
});

test('named templates all survive', async () => {
  const chatTemplate = [
    { name: 'default', template: TOOL_TEMPLATE },
    { name: 'tool_use', template: `Tools! ${TOOL_TEMPLATE}` },
  ];
  const { path } = await exported(await noisyRun({ model: { tokenizer: { chatTemplate } } }), { rows: 1 });
  expect((await loadTokenizer(path)).renderPrompt(HI, { tools: [TOOL] })).toMatch(/^Tools!/);
});

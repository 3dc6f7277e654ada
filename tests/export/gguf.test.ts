import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { exportCheckpoint } from '../../src/export';
import { gguf } from '../../src/export/gguf';
import { encodeHeader } from '../../src/export/gguf/header';
import { readGguf } from '../../src/export/gguf/read';
import { reopenModel } from '../../src/export/gguf/reopen-model';
import { decode, encode } from '../../src/export/gguf/tensor-types';
import { openTrainedModel } from '../../src/training/trained-model';
import { noisyRun } from '../support/exports';
import { GGUF_MODELS, tinyGguf, WIDE_MODEL, writeGguf } from '../support/gguf';
import { noise, relativeError } from '../support/numbers';
import { folderWith, refusal } from '../support/scratch-files';
import { project, rowsOf, sft } from '../training/project';

const exportTo = (dir: string, out: string, quant: string) =>
  exportCheckpoint({ dir, checkpoint: 'last', format: 'gguf', quant, out, rows: 2 });

test.each(Object.keys(GGUF_MODELS))('%s reads back with the same answers', async (name) => {
  const { dir, folder } = await noisyRun({ model: GGUF_MODELS[name] });
  const { verification } = await exportTo(dir, join(folder, 'out'), 'f32');
  expect(verification.identical).toBe(2);
  expect(verification.logprobGap.max).toBeLessThan(1e-4);
});

test('an overfitted model still says "marmalade" and stops, with its template and stop tokens', async () => {
  const { run, folder } = project(rowsOf({ 'Password?': 'marmalade' }), {
    data: { heldout: 'heldout.jsonl' },
  });
  const { dir } = await run([sft({ steps: 60, batch: 1, learningRate: 0.02 })]);
  const report = await exportTo(dir, join(folder, "Zoë's model.gguf"), 'q8_0');
  expect(report.verification).toMatchObject({ identical: 1, stopped: { export: 1 }, scores: { export: 1 } });
  const modelfile = readFileSync(join(folder, "Zoë's model.Modelfile"), 'utf8');
  expect(modelfile).toContain(`FROM """./Zoë's model.gguf"""\nTEMPLATE """`);
  expect(modelfile).toContain('PARAMETER stop <|im_end|>\n');
  expect(report.usage.at(-1).text).toMatch(/^ollama create zo-s-model -f .+\nollama run zo-s-model$/);
});

test.each([
  ['f16', ['F16', 'F32']],
  ['q8_0', ['F32', 'Q8_0']],
  ['q4_0', ['F32', 'Q4_0', 'Q6_K']],
  ['q4_k_m', ['F32', 'Q4_K', 'Q5_0', 'Q6_K', 'Q8_0']],
])('%s has the size that was announced, and the types %j', async (quant, types) => {
  const { file, subject } = await tinyGguf(WIDE_MODEL, quant);
  expect(statSync(file).size).toBe(await gguf.size(subject));
  expect([...new Set([...readGguf(file).tensors.values()].map(({ type }) => type))].sort()).toEqual(types);
});

test('rows that no block fits stay in float16, and a note says why q4_k_m is large', async () => {
  const { file, notes } = await tinyGguf({}, 'q4_k_m');
  expect(readGguf(file).tensors.get('blk.0.ffn_down.weight').type).toBe('F16');
  expect(notes.join()).toContain("multiple of 256 long, and this model's are 32");
});

test.each(['llama', 'gpt2', 'gemma3'])(
  'any rows of a %s tensor read as they do in the whole',
  async (family) => {
    const { source } = await (await tinyGguf({ family })).reopen();
    for (const tensor of source.weights.values()) {
      const width = tensor.dims[1] ?? 1;
      expect(tensor.read(3, 7)).toEqual(tensor.read().slice(3 * width, 10 * width));
    }
  },
);

test('queries of more than one piece keep their rows', async () => {
  const config = { hidden_size: 1536, num_attention_heads: 12, num_key_value_heads: 1, num_hidden_layers: 1 };
  const written = await tinyGguf({ config }, 'f32', { spread: 0 });
  const name = 'model.layers.0.self_attn.q_proj.weight';
  const [ours, base] = [
    (await written.reopen()).source.weights,
    await written.subject.trained.model.weights(),
  ];
  expect(relativeError(ours.get(name).read(), base.get(name).read())).toBe(0);
});

describe.each([
  ['Q8_0', 0.005],
  ['Q6_K', 0.025],
  ['Q5_0', 0.07],
  ['Q4_K', 0.09],
  ['Q4_0', 0.14],
])('%s', (type, step) => {
  const rounded = (weights: Float32Array) => decode(encode(weights, type, 'w').buffer, type);

  test.each([
    ['noise', noise(1024, 1, 0.05)],
    ['one sign', noise(512, 2).map((value) => 2 + value)],
    ['the other sign', noise(512, 2).map((value) => -2 - value)],
    ['a constant', new Float32Array(256).fill(0.3)],
    ['a negative constant', new Float32Array(256).fill(-0.3)],
    ['an outlier', noise(256, 3, 0.01).with(70, -40)],
    ['groups of zeros', noise(256, 4).fill(0, 32, 96)],
  ])('stays within a step of %s', (_, weights) => {
    expect(relativeError(rounded(weights), weights)).toBeLessThan(step);
  });

  test('keeps zeros, and takes what is too small for a scale as zero', () => {
    for (const scale of [0, 1e-12, 1e-42])
      expect(rounded(noise(256, 5, scale)).every((v) => v === 0)).toBe(true);
  });

  test('refuses weights that are not numbers or too large', async () => {
    expect(await refusal(() => rounded(noise(256, 6).with(9, NaN)))).toContain('w holds NaN');
    expect(await refusal(() => rounded(noise(256, 6, 1e12)))).toContain('too large to quantise');
  });
});

describe('what llama.cpp cannot run is refused before anything is written', () => {
  const llama3 = {
    rope_type: 'llama3',
    factor: 8,
    low_freq_factor: 1,
    high_freq_factor: 4,
    original_max_position_embeddings: 64,
  };
  const uneven = {
    num_hidden_layers: 3,
    layer_types: ['full_attention', 'sliding_attention', 'full_attention'],
  };
  test.each([
    [
      'mistral',
      {},
      'no sliding window to mistral models, so it would answer differently in any chat of more than 6',
    ],
    ['phi3', {}, 'no sliding window to phi3'],
    ['qwen2', { use_sliding_window: true, max_window_layers: 1 }, 'no sliding window to qwen2'],
    ['qwen2', { head_dim: 16 }, '4 × 16 is not 32'],
    ['qwen2', { rope_scaling: llama3 }, 'no "llama3" scaling'],
    ['qwen3', { attention_bias: true }, 'no place for self_attn.o_proj.bias'],
    ['gemma3', uneven, 'at even intervals'],
  ])('%s with %j', async (family, config, cause) => {
    const { dir, folder } = await noisyRun({ model: { family, config } });
    const before = readdirSync(folder);
    expect(await refusal(() => exportTo(dir, join(folder, 'out'), 'f16'))).toContain(cause);
    expect(readdirSync(folder)).toEqual(before);
  });
});

test("Phi-3's published window becomes the context, and a note says so", async () => {
  const config = { sliding_window: 2047, rope_scaling: null };
  const { file, notes, modelfile } = await tinyGguf({ family: 'phi3', config });
  expect(readGguf(file).metadata['phi3.context_length']).toBe(2047);
  expect(modelfile).toContain('num_ctx 2047\n');
  expect(notes.join()).toContain('2047 tokens, not 4096');
});

test('the commands carry the system message, the stop strings and the thinking switch, each on one line', async () => {
  const { dir } = await noisyRun({ model: { family: 'gpt2' } });
  const subject = { trained: await openTrainedModel(dir, 'last'), quant: 'f16', name: 'a b', prefix: '' };
  const messages = [{ role: 'system', content: 'One\nC:\\new' }];
  const [chat] = gguf.usage('.', subject, { messages, thinking: false });
  expect(chat.text.replaceAll('"', "'")).toBe(
    String.raw`llama-cli -m 'a b.gguf' -c 512 --temp 0 --reasoning off -r '\nUser:' -r '\nAssistant:' -sys 'One\nC:\x5cnew'`,
  );
});

describe('the reader', () => {
  test('gives back every kind of value, and a byte-order mark', () => {
    const plain = {
      text: '\ufeffé',
      yes: true,
      count: 2 ** 32 - 1,
      names: ['', '\ufeff', 'x'.repeat(2 ** 21)],
    };
    const header = encodeHeader(
      { ...plain, half: { float: 0.5 }, ids: Int32Array.of(-1, 7), none: undefined },
      [],
    );
    const { metadata } = readGguf(join(folderWith({ 'a.gguf': header }), 'a.gguf'));
    expect(metadata).toEqual({ ...plain, half: 0.5, ids: [-1, 7] });
  });

  test('says where a file is cut off, or that it is of another kind', async () => {
    const { file } = await tinyGguf({});
    truncateSync(file, statSync(file).size - 40);
    expect(() => readGguf(file)).toThrow('ends before the tensor blk.1.');
    truncateSync(file, 900);
    expect(() => readGguf(file)).toThrow('ends inside its header');
    writeFileSync(file, 'FROM ./tuned.gguf');
    expect(() => readGguf(file)).toThrow('does not start as GGUF');
  });

  test('takes the architecture from the file, so a wrong entry shows', async () => {
    const { dir } = await noisyRun({ model: { family: 'llama3' } });
    const written = await writeGguf(dir);
    const file = readGguf(written.file);
    const frequencies = () => reopenModel(file).architecture.attention[0].rotary.frequencies;
    const wanted = written.subject.trained.model.architecture.attention[0].rotary.frequencies;
    expect(relativeError(frequencies(), wanted)).toBeLessThan(1e-6);
    file.tensors.delete('rope_freqs.weight');
    expect(relativeError(frequencies(), wanted)).toBeGreaterThan(0.01);
    file.metadata['llama.feed_forward_length'] = 64;
    expect(frequencies).toThrow('blk.0.ffn_gate.weight in the shape');
    delete file.metadata['llama.rope.freq_base'];
    expect(frequencies).toThrow('llama.rope.freq_base is missing');
  });
});

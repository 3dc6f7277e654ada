import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fromBinary } from '@bufbuild/protobuf';
import { ModelProtoSchema } from 'onnx-buf';
import { expect, test } from 'vitest';
import { ort } from '../../src/engine/runtime/ort';
import { transposed } from '../../src/engine/weights/numbers';
import { BLOCK, emptyQuantised, quantiseRows } from '../../src/engine/weights/quantise';
import { exportCheckpoint } from '../../src/export';
import { onnxFormat } from '../../src/export/onnx';
import { openRunner } from '../../src/export/onnx/runner';
import { noisyRun } from '../support/exports';
import { flatten, largestGap } from '../support/numbers';
import { refusal } from '../support/scratch-files';
import { tinyConfigs } from '../support/tiny-model';
import { asking, engineAnswers, openInFloats, tokensOf, writeOnnx } from './onnx-support';

const readJson = (folder, name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
const field = (samples, name) => flatten(samples.map((sample) => sample[name]));

const sequencesOf = (requests, samples) =>
  requests.map(({ prompt }, i) => ({ tokens: [...prompt, ...samples[i].tokens], start: prompt.length }));

async function tinyExport(model = {}, quant = 'f32', format = undefined) {
  return writeOnnx((await noisyRun({ model })).dir, quant, format);
}

test.each(Object.keys(tinyConfigs))('a tiny %s answers and scores as its checkpoint does', async (family) => {
  const { trained, tokenizer, open } = await tinyExport({ family });
  const [requests, options] = asking(tokenizer, 16);
  expect(requests).toEqual(asking(trained.model.tokenizer, 16)[0]);
  const expected = await engineAnswers(trained, requests, options);

  await using runner = await open();
  const samples = await runner.sample(requests, options);
  expect(tokensOf(samples)).toEqual(tokensOf(expected));
  expect(largestGap(field(samples, 'logprobs'), field(expected, 'logprobs'))).toBeLessThan(1e-4);
  expect(largestGap(field(samples, 'entropies'), field(expected, 'entropies'))).toBeLessThan(1e-4);
  const scores = await runner.score(sequencesOf(requests, expected));
  expect(largestGap(flatten(scores), field(expected, 'logprobs'))).toBeLessThan(1e-4);
});

test('rows that end at different times, small batches and prompts in parts change nothing', async () => {
  const { folder, trained, tokenizer } = await tinyExport({ family: 'mistral', tied: false });
  const [chats, unlimited] = asking(tokenizer, 12);
  const requests = [...chats, chats[0], { prompt: [7], key: 0 }];
  const whole = tokensOf(await engineAnswers(trained, requests, unlimited));
  const options = {
    ...unlimited,
    stopTokens: [whole[1].find((id) => ![0, 2].some((row) => whole[row].includes(id)))],
    stopWhen: (tokens) => tokens.join() === whole[2].slice(0, 5).join(),
  };
  const expected = await engineAnswers(trained, requests, options);
  expect(new Set(expected.map(({ stop }) => stop)).size).toBe(3);

  for (const limits of [
    undefined,
    { cacheBytes: 60_000, logitBytes: 10_000 },
    { cacheBytes: 1, logitBytes: 1 },
  ]) {
    await using runner = await openRunner(join(folder, 'onnx/model.onnx'), limits);
    const samples = await runner.sample(requests, options);
    expect(samples).toMatchObject(expected.map(({ tokens, stop }) => ({ tokens, stop })));
    const scores = await runner.score(sequencesOf(requests, expected));
    expect(largestGap(flatten(scores), field(expected, 'logprobs'))).toBeLessThan(1e-4);
  }
});

test('a cancelled read-back stops at the next token', async () => {
  const { tokenizer, open } = await tinyExport();
  const [requests, options] = asking(tokenizer, 12);
  const control = new AbortController();
  const lengths = [];
  const onToken = ({ length }) => {
    lengths.push(length);
    control.abort();
  };
  await using runner = await open();
  await expect(runner.sample(requests, { ...options, onToken, signal: control.signal })).rejects.toThrow(
    /abort/,
  );
  expect(lengths).toEqual([1, 1, 1, 1]);
});

test('the graph has the inputs and outputs of a Transformers.js decoder', async () => {
  const { folder } = await tinyExport();
  const session = await ort().InferenceSession.create(join(folder, 'onnx/model.onnx'));
  const described = (values) =>
    Object.fromEntries(values.map(({ name, type, shape }) => [name, [type, ...shape]]));
  const cache = (prefix, length) =>
    Object.fromEntries(
      ['0.key', '0.value', '1.key', '1.value'].map((name) => [
        `${prefix}.${name}`,
        ['float32', 'batch_size', 2, length, 8],
      ]),
    );
  const total = 'past_sequence_length+sequence_length';
  expect(described(session.inputMetadata)).toEqual({
    input_ids: ['int64', 'batch_size', 'sequence_length'],
    attention_mask: ['int64', 'batch_size', total],
    position_ids: ['int64', 'batch_size', 'sequence_length'],
    ...cache('past_key_values', 'past_sequence_length'),
  });
  expect(described(session.outputMetadata)).toEqual({
    logits: ['float32', 'batch_size', 'sequence_length', 320],
    ...cache('present', total),
  });
  await session.release();
});

test.each(['f32', 'q4'])(
  'at %s a tied head is stored once, and the size is known beforehand',
  async (quant) => {
    for (const tied of [true, false]) {
      const { folder, subject } = await tinyExport({ tied }, quant);
      const file = join(folder, 'onnx', quant === 'q4' ? 'model_q4.onnx' : 'model.onnx');
      const { initializer } = fromBinary(ModelProtoSchema, readFileSync(file)).graph;
      const vocabularies = initializer.filter(
        ({ name, dims }) => dims[0] === 320n && !name.endsWith('scales'),
      );
      expect(vocabularies).toHaveLength(tied ? 1 : 2);
      const sizes = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, name)));
      const written = sizes.reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0);
      expect(await onnxFormat().size(subject)).toBe(written);
    }
  },
);

test('weights go on in further files, named and counted as Transformers.js expects', async () => {
  const { folder, trained, tokenizer, open } = await tinyExport({}, 'f32', onnxFormat(30_000));
  const names = ['model.onnx_data', 'model.onnx_data_1', 'model.onnx_data_2', 'model.onnx_data_3'];
  expect(readdirSync(join(folder, 'onnx')).sort()).toEqual(['model.onnx', ...names]);
  const [embedding, ...rest] = names.map((name) => statSync(join(folder, 'onnx', name)).size);
  expect(embedding).toBe(320 * 32 * 4);
  expect(Math.max(...rest)).toBeLessThanOrEqual(30_000);
  expect(readJson(folder, 'config.json')['transformers.js_config']).toEqual({
    dtype: 'fp32',
    use_external_data_format: { 'model.onnx': 4 },
  });
  const asked = asking(tokenizer, 6);
  await using runner = await open();
  expect(tokensOf(await runner.sample(...asked))).toEqual(tokensOf(await engineAnswers(trained, ...asked)));
});

test('a model that needs more files than Transformers.js loads is refused', async () => {
  const { subject } = await tinyExport({ config: { num_hidden_layers: 12 } });
  expect(await refusal(() => onnxFormat(1).size(subject))).toMatch(/110 files.*at most 100.*as q4/);
});

/** A [rows, columns] matrix after rounding, with blocks along its rows. */
function rounded(data, columns, bits) {
  const { codes, scales } = emptyQuantised(data.length / columns, columns, bits);
  quantiseRows(data, columns, bits, { codes, scales });
  return data.map((_, i) => {
    const at = Math.floor(i / columns) * Math.ceil(columns / BLOCK) * BLOCK + (i % columns);
    const code = bits === 8 ? codes[at] : (codes[at >> 1] >> (4 * (at & 1))) & 15;
    return (code - 2 ** (bits - 1)) * scales[Math.floor(at / BLOCK)];
  });
}

test.each(['llama', 'gemma3', 'phi3', 'qwen3', 'gpt2'])(
  'a q4 %s is its weights rounded, and no more',
  async (family) => {
    const { dir } = await noisyRun({ model: { family }, spread: 0 });
    const { folder, trained, tokenizer, open } = await writeOnnx(dir, 'q4');
    const weights = new Map(await trained.model.weights());
    for (const [name, tensor] of weights) {
      if (tensor.dims.length === 1 || name.includes('wpe')) continue;
      const [rows, columns] = tensor.dims;
      const data = name.includes('.c_')
        ? transposed(rounded(transposed(tensor.read(), rows, columns), rows, 4), columns, rows)
        : rounded(tensor.read(), columns, /embed|wte|lm_head/.test(name) ? 8 : 4);
      const read = (first = 0, count = rows) => data.slice(first * columns, (first + count) * columns);
      weights.set(name, { dims: tensor.dims, read });
    }
    const asked = asking(tokenizer, 8);
    const expected = await engineAnswers(
      { ...trained, model: { ...trained.model, weights: () => weights } },
      ...asked,
    );
    async function gap(opening) {
      await using runner = await opening;
      const scores = await runner.score(sequencesOf(asked[0], expected));
      return largestGap(flatten(scores), field(expected, 'logprobs'));
    }
    expect(await gap(openInFloats(folder))).toBeLessThan(1e-4);
    // The head's input is rounded to 8 bits.
    expect(await gap(open())).toBeLessThan(0.03);
  },
);

test.each(['f32', 'q4'])('an export at %s passes its check against the checkpoint', async (quant) => {
  const { dir } = await noisyRun({ model: { family: 'gemma3', vision: true } });
  const report = await exportCheckpoint({
    dir,
    checkpoint: 'last',
    format: 'onnx',
    quant,
    out: `${dir}-out`,
  });
  expect(report.files).toContain(quant === 'q4' ? 'onnx/model_q4.onnx_data' : 'onnx/model.onnx_data');
  expect(report.verification.learnt).toBeCloseTo(1, quant === 'q4' ? 0 : 3);
  expect(readJson(report.folder, 'config.json')).toMatchObject({
    model_type: 'gemma3_text',
    hidden_size: 32,
  });
});

test('the user is told of a stop text and of a shortened context', async () => {
  expect((await tinyExport()).notes).toEqual([]);
  expect((await tinyExport({ family: 'gpt2' })).notes).toEqual([
    expect.stringContaining('cannot stop on a text'),
  ]);
  expect((await tinyExport({ family: 'phi3' })).notes).toEqual([expect.stringMatching(/up to \d+ tokens/)]);
});

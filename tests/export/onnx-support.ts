import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fromBinary, toBinary } from '@bufbuild/protobuf';
import { ModelProtoSchema } from 'onnx-buf';
import { createEngine } from '../../src/engine/engine';
import { Layered } from '../../src/engine/lora/layered';
import { Device } from '../../src/engine/runtime/device';
import { mergeAdapter } from '../../src/export/merge';
import { onnxFormat } from '../../src/export/onnx';
import { openRunner } from '../../src/export/onnx/runner';
import { openTrainedModel } from '../../src/training/trained-model';
import { EXPORT_ROWS } from '../support/exports';

const SYSTEM = { role: 'system', content: 'Answer in a word.' };

/** They differ in length and share their start, so a batch of them is padded. */
export const CHATS = EXPORT_ROWS.map(({ prompt }) => [SYSTEM, { role: 'user', content: prompt }]);

async function onCpu(use) {
  const device = new Device('cpu');
  try {
    return await use(device);
  } finally {
    await device.close();
  }
}

/** A run's last checkpoint as the format alone writes it, with no read-back. */
export async function writeOnnx(dir: string, quant = 'f32', format = onnxFormat()) {
  const trained = await openTrainedModel(dir, 'last');
  const subject = { trained, quant, name: 'model', prefix: '' };
  const folder = `${dir}-${quant}`;
  async function write(name, content) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    const whole = typeof content === 'string' || content instanceof Uint8Array;
    for await (const piece of whole ? [content] : content) appendFileSync(path, piece);
  }
  const notes = await onCpu((device) =>
    format.write(subject, () => mergeAdapter(trained, device), { write }),
  );
  return { folder, trained, subject, notes, ...(await format.reopen(folder, subject)) };
}

/** A q4 export with its head's input left unrounded, as on WebAssembly, which has no integer kernel. */
export function openInFloats(folder: string) {
  const model = fromBinary(ModelProtoSchema, readFileSync(join(folder, 'onnx/model_q4.onnx')));
  for (const attribute of model.graph.node.flatMap((node) => node.attribute)) {
    if (attribute.name === 'accuracy_level') attribute.i = 0n;
  }
  const path = join(folder, 'onnx/floats.onnx');
  writeFileSync(path, toBinary(ModelProtoSchema, model));
  return openRunner(path);
}

/** Greedy answers that end only on a stop token or at the limit. */
export function asking(tokenizer, maxTokens: number, chats = CHATS) {
  const requests = chats.map((chat) => ({ prompt: tokenizer.encodePrompt(chat), key: 0 }));
  return [requests, { maxTokens, temperature: 0, stopTokens: tokenizer.stopTokens }];
}

/** What the engine answers with the adapter beside the base weights. */
export function engineAnswers({ model, layout, layers }, requests, options) {
  return onCpu(async (device) => {
    const source = { architecture: model.architecture, weights: await model.weights(), layout };
    const { sampler } = await createEngine(source, device);
    return sampler.sample(await Layered.upload(device, layers), requests, options);
  });
}

export const tokensOf = (samples) => samples.map(({ tokens }) => tokens);

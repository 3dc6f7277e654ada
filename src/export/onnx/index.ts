/** A decoder with a cache of keys and values, in the folder layout that Transformers.js loads. */
import { join } from 'node:path';
import { InputError } from '../../shared/errors';
import { sum } from '../../shared/statistics';
import type { Format, Subject } from '../format';
import { reopenTokenizer, writeFiles } from '../model-files';
import { encodeFile, planFiles, type DataFile } from './data-files';
import { encodeGraph } from './graph-file';
import { SUBFOLDER, VARIANTS } from './names';
import { openRunner } from './runner';
import { settingsFiles } from './settings';
import { usage } from './usage';
import { planWeights, type Weight } from './weights';

/** The limit of Transformers.js. */
const MAX_DATA_FILES = 100;
const WEBASSEMBLY_BYTES = 2 ** 32;

function notes({ trained }: Subject<'onnx'>, files: readonly DataFile[]): string[] {
  const { architecture, tokenizer } = trained.model;
  const found: string[] = [];
  if (tokenizer.stopStrings.length > 0) {
    found.push(
      'This model has no chat template of its own, so its answers end at the next "User:" or "Assistant:". ' +
        'Transformers.js cannot stop on a text, so cut the answer there, as the example does.',
    );
  }
  if (architecture.context < architecture.statedContext) {
    found.push(
      `This export is for chats of up to ${architecture.context} tokens. It leaves out the base model's scaling for longer ones.`,
    );
  }
  if (sum(files.map(({ bytes }) => bytes)) > WEBASSEMBLY_BYTES) {
    found.push(
      "The weights are over the 4 GB that a browser's WebAssembly can hold. Run this export in Node.",
    );
  }
  return found;
}

/** `fileBytes` is the size at which the weights go on in a further file. */
export function onnxFormat(fileBytes = 2e9): Format<'onnx'> {
  function plan({ trained, quant }: Subject<'onnx'>): { weights: Map<string, Weight>; files: DataFile[] } {
    const weights = planWeights(trained.model.architecture, quant);
    const files = planFiles(weights.values(), VARIANTS[quant].file, fileBytes);
    if (files.length > MAX_DATA_FILES) {
      throw new InputError(
        `This model needs ${files.length} files of weights, and Transformers.js loads at most ${MAX_DATA_FILES}. ` +
          `Export it ${quant === 'q4' ? '' : 'as q4, or '}in another format.`,
      );
    }
    return { weights, files };
  }

  return {
    library: 'transformers.js',
    reader: 'ONNX Runtime',
    async size(subject) {
      const { weights, files } = plan(subject);
      const graph = encodeGraph(subject.trained.model.architecture, weights, files);
      const small = [graph, ...(await settingsFiles(subject, files.length)).values()];
      return sum([...files.map(({ bytes }) => bytes), ...small.map((file) => Buffer.byteLength(file))]);
    },
    async write(subject, merged, output) {
      const { weights, files } = plan(subject);
      const tensors = await merged();
      for (const file of files) await output.write(`${SUBFOLDER}/${file.name}`, encodeFile(file, tensors));
      const graph = encodeGraph(subject.trained.model.architecture, weights, files);
      await output.write(`${SUBFOLDER}/${VARIANTS[subject.quant].file}`, graph);
      await writeFiles(output, await settingsFiles(subject, files.length));
      return notes(subject, files);
    },
    async reopen(folder, { trained, quant }) {
      return {
        tokenizer: await reopenTokenizer(folder, trained),
        open: () => openRunner(join(folder, SUBFOLDER, VARIANTS[quant].file)),
      };
    },
    usage,
  };
}

/** A model folder of a published shape, with generated bfloat16 weights and a generated tokenizer of full size. */
import { closeSync, existsSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { elementCount } from '../../src/engine/graph/shape';
import type { Architecture } from '../../src/engine/models/architecture';
import { parseArchitecture } from '../../src/engine/models/families';
import { checkpointShapes } from '../../src/engine/models/inventory';
import { fromFloat32 } from '../../src/engine/weights/numbers';
import { safetensorsHeader } from '../../src/engine/weights/safetensors';
import { randomKey, uniform } from '../../src/shared/random';

const POOL = 2 ** 22;
const END = '<|end|>';
const TEMPLATE = `{% for m in messages %}{{ m.role + ' ' + m.content + '${END}' }}{% endfor %}assistant `;

/** Matrices are seeded stretches of one pool of noise, which writes billions of weights at the speed of the disk. */
function writeWeights(path: string, architecture: Architecture): void {
  const spread = Math.sqrt(3 / architecture.hidden);
  const noise = Float32Array.from({ length: 2 * POOL }, (_, i) => (2 * uniform(1, i) - 1) * spread);
  const pool = fromFloat32(noise, 'BF16', 'noise');
  const tensors = new Map([...checkpointShapes(architecture)].map(([name, dims]) => [name, { dims }]));
  const file = openSync(path, 'w');
  writeFileSync(file, safetensorsHeader(tensors, 'BF16'));
  for (const [name, { dims }] of tensors) {
    const count = elementCount(dims);
    if (dims.length === 1) {
      writeFileSync(
        file,
        fromFloat32(new Float32Array(count).fill(Number(name.endsWith('weight'))), 'BF16', name),
      );
      continue;
    }
    for (let done = 0; done < count; done += POOL) {
      const start = Math.floor(POOL * uniform(randomKey(name), done));
      writeFileSync(file, pool.subarray(2 * start, 2 * (start + Math.min(POOL, count - done))));
    }
  }
  closeSync(file);
}

/** A byte-level BPE over lower-case letters and the space, whose merges make every word of a few letters. */
function tokenizerOf(size: number): object {
  const letters = Array.from({ length: 26 }, (_, i) => String.fromCharCode(97 + i));
  const tokens = [END, 'Ġ', ...letters];
  const merges: string[][] = [];
  for (let stem = 2; tokens.length < size; stem++) {
    for (const letter of letters.slice(0, size - tokens.length)) {
      merges.push([tokens[stem], letter]);
      tokens.push(tokens[stem] + letter);
    }
  }
  const byteLevel = { type: 'ByteLevel', add_prefix_space: false, trim_offsets: false, use_regex: true };
  return {
    added_tokens: [{ id: 0, content: END, special: true }],
    normalizer: null,
    pre_tokenizer: byteLevel,
    post_processor: byteLevel,
    decoder: byteLevel,
    model: { type: 'BPE', vocab: Object.fromEntries(tokens.map((token, id) => [token, id])), merges },
  };
}

/** Does nothing if the folder is complete. */
export function writeModel(folder: string, config: object): void {
  const last = join(folder, 'config.json');
  if (existsSync(last)) return;
  const architecture = parseArchitecture(config, folder);
  mkdirSync(folder, { recursive: true });
  writeWeights(join(folder, 'model.safetensors'), architecture);
  writeFileSync(join(folder, 'tokenizer.json'), JSON.stringify(tokenizerOf(architecture.vocabulary)));
  const settings = { eos_token: END, chat_template: TEMPLATE };
  writeFileSync(join(folder, 'tokenizer_config.json'), JSON.stringify(settings));
  writeFileSync(last, JSON.stringify(config));
}

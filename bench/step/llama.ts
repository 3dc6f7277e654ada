/** Sampling alone, beside llama.cpp's batched decoding. A build for any x64, as some packages are, has half the speed. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { threadCount } from '../../src/engine/limits';
import { NO_LORA } from '../../src/engine/lora/layout';
import { Device } from '../../src/engine/runtime/device';
import { openModel, type ModelSource } from '../../src/engine/source';
import { gguf } from '../../src/export/gguf';
import { mergeAdapter } from '../../src/export/merge';
import { WORKLOADS } from '../../src/shared/benchmark';
import { InputError } from '../../src/shared/errors';
import { recipeSchema } from '../../src/shared/recipe';
import { stepsOf, type Question } from '../../src/training/benchmark/steps';
import { rivalEnvironment } from '../common';
import { startWhetstone } from './side';

export const QUANTS = { float32: 'f32', int8: 'q8_0', int4: 'q4_0' } as const;
export type Paired = keyof typeof QUANTS;

/** llama-batched-bench shares one prompt between all rows or none, so both sides answer one prompt. */
export const [ROWS, TOKENS] = [32, 64];

/** Flash attention or not, with a cache for each row or one for all. */
const FLAGS = ['-fa on -no-kvu', '-fa off -no-kvu', '-fa on -kvu', '-fa off -kvu'];

export interface Sampling {
  promptTokens: number;
  /** Seconds for the prompt and all answers, in each round. */
  whetstone: number[];
  llama: number[];
  /** llama.cpp's seconds under each set of flags. The rounds used the fastest. */
  trials: Record<string, number>;
  flags: string;
  llamaVersion: string;
}

export function llamaProgram(): string {
  const folder = process.env.WHETSTONE_LLAMA_CPP;
  if (folder) return join(folder, 'llama-batched-bench');
  throw new InputError(
    'Set WHETSTONE_LLAMA_CPP to the folder of llama-batched-bench, built for this processor.',
  );
}

function runLlama(args: readonly (string | number)[]): string {
  const program = llamaProgram();
  const { status, stdout, stderr, error } = spawnSync(program, args.map(String), {
    encoding: 'utf8',
    env: rivalEnvironment,
  });
  if (status !== 0) throw error ?? new Error(`${program} ended with status ${status}: ${stderr.slice(-500)}`);
  return stdout + stderr;
}

/** Weights that are read, unlike mapped ones, get huge pages. Newer builds have another flag for that. */
function unmapped(file: string): string[] {
  return [
    '-m',
    file,
    ...(runLlama(['--help']).includes('--load-mode') ? ['--load-mode', 'none'] : ['--no-mmap']),
  ];
}

/** The first token comes from the prompt's pass, so there is one pass fewer than there are tokens. */
function timeLlama(loading: readonly string[], promptTokens: number, flags: string): number {
  const context = ROWS * 256 * Math.ceil((promptTokens + TOKENS) / 256);
  const sizes = ['-c', context, '-pps', '-npp', promptTokens, '-ntg', TOKENS - 1, '-npl', ROWS];
  const machine = ['-t', threadCount(), '-ngl', 0, ...flags.split(' ')];
  const output = runLlama([...loading, ...sizes, ...machine, '--output-format', 'jsonl']);
  const line = /^\{"n_kv_max".*$/m.exec(output)?.[0];
  if (!line) throw new Error(`llama-batched-bench printed no figures: ${output.slice(-500)}`);
  return (JSON.parse(line) as { t: number }).t;
}

/** The base model alone, by the product's own exporter. */
async function writeGguf(model: ModelSource, precision: Paired, folder: string): Promise<string> {
  const written = { model: model.files.source, data: { file: 'none' }, stages: [{ method: 'sft' }] };
  const resolved = { modelRevision: null, dataHash: '', totalSteps: 0, started: new Date().toISOString() };
  const recipe = { ...recipeSchema.parse(written), resolved };
  const trained = { recipe, step: 0, model, layout: NO_LORA, layers: [] };
  await gguf.write(
    { trained, quant: QUANTS[precision], name: 'base', prefix: '' },
    () => mergeAdapter(trained, new Device('cpu')),
    { write: (name, content) => writeFile(join(folder, name), content) },
  );
  return join(folder, 'base.gguf');
}

export async function compareSampling(
  model: string,
  precision: Paired,
  question: Question,
  rounds: number,
): Promise<Sampling> {
  const folder = mkdtempSync(join(tmpdir(), 'whetstone-bench-'));
  using _folder = { [Symbol.dispose]: () => rmSync(folder, { recursive: true }) };
  const source = await openModel(model);
  const promptTokens = source.tokenizer.encodePrompt(question.prompt).length;
  const loading = unmapped(await writeGguf(source, precision, folder));
  const trials = FLAGS.map((flags) => [flags, timeLlama(loading, promptTokens, flags)] as const);
  const [[flags]] = trials.toSorted((a, b) => a[1] - b[1]);

  const workload = { ...WORKLOADS.A, prompts: 1, answers: ROWS, answerTokens: [TOKENS, TOKENS] } as const;
  const steps = stepsOf(workload, () => question, rounds, 'short');
  await using side = await startWhetstone({ model, device: 'cpu', precision, steps });
  await side.sample();
  const [whetstone, llama]: number[][] = [[], []];
  for (let round = 0; round < rounds; round++) {
    whetstone.push(await side.sample());
    llama.push(timeLlama(loading, promptTokens, flags));
    console.error(`  Whetstone: ${whetstone[round].toFixed(1)} s, llama.cpp: ${llama[round].toFixed(1)} s`);
  }
  const llamaVersion = /^version: (.*)$/m.exec(runLlama(['--version']))?.[1] ?? 'unknown';
  return { promptTokens, whetstone, llama, trials: Object.fromEntries(trials), flags, llamaVersion };
}

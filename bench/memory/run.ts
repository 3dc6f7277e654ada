/** The peak memory of `whetstone train` on generated models, beside the estimate that it shows beforehand. */
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Command, Option } from 'commander';
import { readStatus, readSteps } from '../../src/runs';
import type { Precision } from '../../src/shared/precision';
import { uniform } from '../../src/shared/random';
import { sum } from '../../src/shared/statistics';
import { lastLine, machine } from '../common';
import { SHAPES } from '../shapes';
import { writeModel } from './model';

interface Case {
  shape: string;
  precision: Precision;
  capGb: number;
  /** A word and its space are two tokens. */
  words: number;
  stage: { prompts: number; answers: number; maxTokens: number };
}

const FULL = { words: 45, stage: { prompts: 4, answers: 8, maxTokens: 64 } };
const SHORT = { words: 15, stage: { prompts: 1, answers: 4, maxTokens: 8 } };
const LONG = { words: 750, stage: { prompts: 1, answers: 4, maxTokens: 64 } };

const CASES: Record<string, Case> = {
  '135M': { shape: '135M', precision: 'float32', capGb: 4, ...FULL },
  '135M-long': { shape: '135M', precision: 'int8', capGb: 4, ...LONG },
  '1.5B': { shape: '1.5B', precision: 'int4', capGb: 4, ...FULL },
  '8B': { shape: '8B', precision: 'int4', capGb: 12, ...SHORT },
};

/** A hash of the answer, so that each has an advantage and every token is trained. */
const GRADER = `function grade({ output_text }) {
  return [...output_text].reduce((hash, letter) => (31 * hash + letter.charCodeAt(0)) % 9973, 0) / 9973;
}`;

const command = new Command('npm run bench:memory --')
  .requiredOption(
    '--out <folder>',
    'where the models (20 GB) and results are kept; a case with a result is skipped',
  )
  .addOption(new Option('--cases <name...>').choices(Object.keys(CASES)).default(Object.keys(CASES)))
  .parse();
const options = command.opts<{ out: string; cases: string[] }>();
const out = resolve(options.out);
const gigabytes = (bytes: number): number => Number((bytes / 1e9).toFixed(2));

function writeRecipe(name: string, { shape, precision, words, stage }: Case): string {
  const model = join(out, `model-${shape}`);
  writeModel(model, SHAPES[shape]);
  const word = (row: number, i: number): string => String.fromCharCode(97 + Math.floor(26 * uniform(row, i)));
  const rows = Array.from({ length: stage.prompts }, (_, row) => ({
    prompt: Array.from({ length: words }, (_, i) => word(row, i)).join(' '),
  }));
  const [file, path] = [join(out, `${name}.jsonl`), join(out, `${name}.recipe.json`)];
  writeFileSync(file, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  const recipe = {
    model,
    device: 'cpu',
    precision,
    data: { file, heldout: 0, prompt: '{{ item.prompt }}' },
    reward: [{ type: 'javascript', source: GRADER }],
    stages: [{ method: 'grpo', steps: 1, ...stage }],
  };
  writeFileSync(path, JSON.stringify(recipe));
  return path;
}

function measure(name: string): object {
  const recipe = writeRecipe(name, CASES[name]);
  const [dir, peaks] = [join(out, `run-${name}`), join(out, `${name}.peaks`)];
  for (const path of [dir, peaks]) rmSync(path, { recursive: true, force: true });
  Object.assign(process.env, {
    NODE_OPTIONS: `--import ${pathToFileURL(join(import.meta.dirname, 'peak.js')).href}`,
    PEAKS_FILE: peaks,
    WHETSTONE_MEMORY_GB: CASES[name].capGb,
  });
  lastLine(process.execPath, [
    join(import.meta.dirname, '../../bin/whetstone.js'),
    'train',
    recipe,
    '--out',
    dir,
  ]);

  const processes = readFileSync(peaks, 'utf8').trim().split('\n').map(Number);
  const worker = Math.max(...processes);
  const estimate = readStatus(dir).memory?.neededBytes ?? NaN;
  const [{ seconds, trainedTokens, skipped }] = readSteps(dir);
  if (skipped) throw new Error(`The step of ${name} made no update: ${skipped}.`);
  return {
    precision: CASES[name].precision,
    trainedTokens,
    seconds: Math.round(seconds),
    'all processes, GB': gigabytes(sum(processes)),
    'worker, GB': gigabytes(worker),
    'estimate, GB': gigabytes(estimate),
    'error, %': Math.round(100 * (estimate / worker - 1)),
  };
}

const table: Record<string, unknown> = {};
for (const name of options.cases) {
  const result = join(out, `${name}.result.json`);
  if (!existsSync(result)) writeFileSync(result, JSON.stringify(measure(name)));
  table[name] = JSON.parse(readFileSync(result, 'utf8'));
}
console.log(`Peak resident memory of one GRPO step (${machine})`);
console.table(table);

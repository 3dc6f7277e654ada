/** Learning runs on Banking77. A repeated command goes on where it was cut off. */
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { isRunFolder, readHeldout, readSteps } from '../../src/runs';
import { PRECISIONS, type Precision } from '../../src/shared/precision';
import { sum } from '../../src/shared/statistics';
import { lastLine, machine } from '../common';
import { PIPELINES, recipeFor, writeTask, type Pipeline } from './task';

interface Curve {
  accuracies: { step: number; accuracy: number }[];
  /** In steps and evaluations. */
  seconds: number;
}

const command = new Command('npm run bench:banking --')
  .argument('<folder>', "Banking77's train.csv, test.csv and categories.json")
  .requiredOption('--out <folder>', 'where the runs are kept')
  .option('--seeds <n...>', 'seeds to run', ['1', '2', '3'])
  .addOption(
    new Option('--pipelines <name...>').choices(Object.keys(PIPELINES)).default(Object.keys(PIPELINES)),
  )
  .addOption(new Option('--precision <name>', 'of the frozen weights').choices(PRECISIONS).default('float32'))
  .option('--evaluate-every <steps>', 'steps between evaluations, which do not affect training', Number, 25)
  .option('--no-example', 'leave the one worked example out of the prompt')
  .parse();
const options = command.opts<{
  out: string;
  seeds: string[];
  pipelines: Pipeline[];
  precision: Precision;
  evaluateEvery: number;
  example: boolean;
}>();

const out = resolve(options.out);
const task = await writeTask(command.args[0], out, options.example);
const whetstone = (...args: string[]): string =>
  lastLine(process.execPath, [join(import.meta.dirname, '../../scripts/whetstone.js'), ...args]);

function runWhetstone(name: string, recipe: string): Curve {
  const dir = join(out, name);
  if (isRunFolder(dir)) whetstone('resume', dir);
  else whetstone('train', recipe, '--out', dir);
  const heldout = readHeldout(dir);
  return {
    accuracies: heldout.map(({ step, reward }) => ({ step, accuracy: reward ?? NaN })),
    seconds: sum([...readSteps(dir), ...heldout].map(({ seconds }) => seconds)),
  };
}

const table: Record<string, object> = {};
function report(name: string, { accuracies, seconds }: Curve): void {
  const percents = accuracies.map(({ step, accuracy }) => [step, Number((100 * accuracy).toFixed(2))]);
  table[name] = { ...Object.fromEntries(percents), minutes: Number((seconds / 60).toFixed(1)) };
}

for (const pipeline of options.pipelines) {
  for (const seed of options.seeds.map(Number)) {
    const { evaluateEvery, precision } = options;
    const name = `${pipeline}-${precision}${options.example ? '' : '-no-example'}-seed-${seed}`;
    const recipe = join(out, `${name}.json`);
    writeFileSync(
      recipe,
      JSON.stringify({ ...recipeFor(task, pipeline, seed), precision, evaluateEvery }, null, 2),
    );
    report(name, runWhetstone(name, recipe));
  }
}
console.log(`Held-out accuracy in percent, by step (${machine})`);
console.table(table);

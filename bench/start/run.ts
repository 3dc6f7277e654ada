/** Times the built `whetstone train` from its launch to the end of its first step, by the lines that it prints. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Command, Option } from 'commander';
import { wholeNumber } from '../../src/cli/options';
import { machine, median } from '../common';

const ROOT = join(import.meta.dirname, '../..');
const STARTERS = join(ROOT, 'resources/starters');

const options = new Command('npm run bench:start --')
  .addOption(new Option('--starter <id>').choices(readdirSync(STARTERS)).default('intents'))
  .option('--runs <n>', 'timed launches, after one that fills the caches', wholeNumber(1, 100), 3)
  .option('--json', 'print JSON in place of the table')
  .parse()
  .opts<{ starter: string; runs: number; json?: true }>();

/** Each phase, in order, with the line that ends it. */
const PHASES: Record<string, RegExp> = {
  'Starting the command and its worker': /^Checking the data/,
  'Hub, tokenizer and data': /^Choosing the device/,
  'Device and memory plan': /^Preparing the reward/,
  'Reward thread and run folder': /^Loading the model/,
  'Weights and adapter': /^Checking the reward/,
  'Brief reward check': /^Training/,
  'First step, with its graphs compiled': /^step +1\//,
};

/** Seconds from the launch to the end of each phase. */
async function launch(): Promise<number[]> {
  const out = mkdtempSync(join(tmpdir(), 'whetstone-start-'));
  const args = [join(ROOT, 'bin/whetstone.js'), 'train', join(STARTERS, options.starter, 'recipe.yaml')];
  const started = performance.now();
  const child = spawn(process.execPath, [...args, '--out', out], { stdio: ['ignore', 'ignore', 'pipe'] });
  const endings = Object.values(PHASES);
  const [times, said]: [number[], string[]] = [[], []];
  createInterface(child.stderr).on('line', (line) => {
    said.push(line);
    if (endings[times.length]?.test(line)) times.push((performance.now() - started) / 1000);
    if (line.startsWith('step')) child.kill('SIGINT');
  });
  await once(child, 'close');
  rmSync(out, { recursive: true, force: true, maxRetries: 5 });
  if (times.length === endings.length) return times;
  throw new Error(`No line matched ${endings[times.length]}:\n${said.join('\n')}`);
}

await launch();
const runs: number[][] = [];
while (runs.length < options.runs) runs.push(await launch());

const middle = (read: (times: number[]) => number): number => Number(median(runs.map(read)).toFixed(2));
const names = Object.keys(PHASES);
const phases = Object.fromEntries(
  names.map((name, i) => [name, middle((times) => times[i] - (times[i - 1] ?? 0))]),
);
const [begins, ends] = [2, 1].map((back) => middle((times) => times[names.length - back]));

if (options.json) {
  console.log(
    JSON.stringify({ machine, starter: options.starter, runs: options.runs, phases, begins, ends }),
  );
} else {
  console.log(`Seconds, as the median of ${options.runs} launches of "${options.starter}" (${machine})`);
  console.table({ ...phases, 'Launch to the start of step 1': begins, 'Launch to its end': ends });
}

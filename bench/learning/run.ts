/** The same recipes in Whetstone and in TRL: held-out reward at equal steps. See docs/performance.md. */
import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { wholeNumber } from '../../src/cli/options';
import { machine, MODEL, reportingBadInput } from '../common';
import { compare, type Comparison, type Pair } from './compare';
import { PARTS, runPair, type Part } from './pair';
import { describe } from './report';
import { TASKS, type TaskName } from './tasks';

const NAMES = Object.keys(TASKS) as TaskName[];
const SEEDS = [1, 2, 3];

const command = new Command('npm run bench:learning --')
  .argument('<folder>', "Banking77's train.csv, test.csv and categories.json")
  .requiredOption('--out <folder>', 'where the runs are kept; a repeated command does only what is missing')
  .addOption(new Option('--tasks <name...>').choices(NAMES).default(NAMES))
  .option('--seeds <n...>', `(default: ${SEEDS.join(' ')})`, (text, seeds: number[] = []) => [
    ...seeds,
    wholeNumber(0, 2 ** 32 - 1)(text),
  ])
  .addOption(
    new Option('--run <part...>', "replay is Whetstone's training on TRL's answers")
      .choices(PARTS)
      .default(PARTS),
  )
  .option('--no-run', 'only report what is kept')
  .option('--again', 'replace what is kept of the parts that are run')
  .option('--json', 'print JSON in place of the tables')
  .parse();
const options = command.opts<{
  out: string;
  tasks: TaskName[];
  seeds?: number[];
  run: Part[] | false;
  again?: true;
  json?: true;
}>();

process.env.WHETSTONE_THREADS = '1';

await reportingBadInput(async () => {
  const { tasks, seeds = SEEDS, again } = options;
  const [out, run] = [resolve(options.out), options.run || []];
  const folders = { banking: command.args[0], out };
  const pairs = new Map<TaskName, Pair[]>(tasks.map((task) => [task, []]));
  for (const seed of new Set(seeds)) {
    for (const [task, done] of pairs) {
      const recipe = await TASKS[task].recipe(seed, folders);
      done.push(await runPair(task, recipe, { out, run, again }));
    }
  }

  const versions = [...pairs.values()].flat().find((pair) => pair.versions)?.versions;
  const comparisons = [...pairs].map(([task, done]): [TaskName, Comparison] => [
    task,
    compare(done, TASKS[task].target),
  ]);
  if (options.json) {
    console.log(JSON.stringify({ machine, model: MODEL, versions, tasks: Object.fromEntries(comparisons) }));
    return;
  }
  console.log(`${MODEL}. ${machine}, one thread. Seconds are processor time in training steps.`);
  if (versions)
    console.log(
      Object.entries(versions)
        .map((entry) => entry.join(' '))
        .join(', '),
    );
  for (const [task, comparison] of comparisons) console.log(`\n${describe(task, comparison)}`);
});

/** How time and memory grow with answers, length and steps. See docs/performance.md. */
import { Argument, Command } from 'commander';
import { wholeNumber } from '../../src/cli/options';
import { machine, MODEL, verdict } from '../common';
import { longCpuRun, longGpuRun } from './long-runs';
import { longSequence, moreAnswers, type Finding } from './parts';

const PARTS = {
  answers: (): Promise<Finding[]> => moreAnswers(options.model, options.rounds),
  length: (): Promise<Finding[]> => longSequence(options.model),
  steps: (): Promise<Finding[]> => longCpuRun(options.steps ?? 500, options.layers),
  webgpu: (): Promise<Finding[]> => longGpuRun(options.steps ?? 300),
};
const NAMES = Object.keys(PARTS) as (keyof typeof PARTS)[];

const command = new Command('npm run bench:scaling --')
  .addArgument(new Argument('[part...]', 'by default all but webgpu').choices(NAMES))
  .option('--model <model>', 'for answers and length: a hub id or a folder', MODEL)
  .option('--rounds <n>', 'for answers: timed steps of each size', wholeNumber(1, 100), 2)
  .option('--steps <n>', 'for steps (500) and webgpu (300): how many', wholeNumber(10, 10_000))
  .option('--layers <n>', 'for steps: the depth of the generated model', wholeNumber(1, 30), 4)
  .option('--json', 'print every figure as JSON')
  .parse();
const options = command.opts<{
  model: string;
  rounds: number;
  steps?: number;
  layers: number;
  json?: true;
}>();

const findings: Record<string, Finding[]> = {};
if (!options.json) console.log(machine);
const isWanted = (part: string): boolean =>
  command.args.length > 0 ? command.args.includes(part) : part !== 'webgpu';
for (const name of NAMES.filter(isWanted)) {
  console.error(`${name}:`);
  findings[name] = await PARTS[name]();
  if (!options.json) for (const { text, holds } of findings[name]) console.log(`${text}: ${verdict(holds)}.`);
}
if (options.json) console.log(JSON.stringify({ machine, findings }));

/** Training steps beside TRL's, and sampling beside llama.cpp's. See docs/performance.md. */
import { Command, InvalidArgumentError, Option } from 'commander';
import { wholeNumber } from '../../src/cli/options';
import { threadCount } from '../../src/engine/limits';
import { BENCHMARK_MODEL, WORKLOAD_NAMES, WORKLOADS, type WorkloadName } from '../../src/shared/benchmark';
import { stepsOf, WARM_UP } from '../../src/training/benchmark/steps';
import { machine, reportingBadInput, trlCommand } from '../common';
import { compare, type Comparison } from './compare';
import { KeptParts } from './kept';
import { compareSampling, llamaProgram, QUANTS, type Paired, type Sampling } from './llama';
import { DATA_FOLDER, readQuestions } from './questions';
import { describeSampling, describeSteps } from './report';
import type { Order, TrlSetting } from './side';

type Part = WorkloadName | Paired;

const PAIRED = Object.keys(QUANTS) as Paired[];
const PARTS: Part[] = [...WORKLOAD_NAMES, ...PAIRED];

/** Timed steps. With these, everything takes about 45 minutes on two cores. */
const STEPS: Record<Part, number> = { A: 5, 'B-grpo': 2, 'B-sft': 2, C: 3, float32: 9, int8: 9, int4: 9 };

/** The fastest that were found, on a CPU without bfloat16. On A it is too close to call. */
const TRL_ON_CPU: Record<WorkloadName, string[]> = {
  A: ['float32:2', 'float32:4'],
  'B-grpo': ['float32:1:continuous'],
  'B-sft': ['float32:1'],
  C: ['float32:1'],
};
const TRL_ON_GPU = ['bfloat16:32'];

function parseSetting(text: string): TrlSetting {
  const match = /^(float32|bfloat16):(1|2|4|8|16|32)(:continuous)?$/.exec(text);
  if (!match) throw new InvalidArgumentError('Write it as float32:4, bfloat16:8 or float32:2:continuous.');
  return { dtype: match[1] as TrlSetting['dtype'], microBatch: Number(match[2]), continuous: !!match[3] };
}

function parseSteps(text: string, earlier = STEPS): typeof STEPS {
  const [count, part] = text.split('=').reverse() as [string, Part?];
  if (part && !PARTS.includes(part)) throw new InvalidArgumentError(`The parts are ${PARTS.join(', ')}.`);
  const steps = wholeNumber(1, 100)(count);
  return { ...earlier, ...Object.fromEntries((part ? [part] : PARTS).map((name) => [name, steps])) };
}

const command = new Command('npm run bench:step --')
  .argument('<data>', DATA_FOLDER)
  .addOption(new Option('--parts <part...>', 'workloads, and precisions to sample at').choices(PARTS))
  .option('--steps <[part=]n...>', 'timed steps, such as 2, or A=5 C=1', parseSteps)
  .option('--model <model>', 'a hub id or a folder', BENCHMARK_MODEL)
  .addOption(
    new Option('--device <device>', 'on webgpu, TRL uses CUDA').choices(['cpu', 'webgpu']).default('cpu'),
  )
  .option(
    '--trl <setting...>',
    "TRL's settings, as dtype:micro-batch[:continuous]. Of several, each takes a step and the fastest is kept",
    (text, earlier: TrlSetting[] | undefined) => [...(earlier ?? []), parseSetting(text)],
  )
  .option('--no-trl', 'leave TRL out')
  .option('--out <folder>', 'keeps each finished part as JSON, and measures only those that it lacks')
  .option('--again', 'measure the parts even if --out has them')
  .option('--json', 'print every figure as JSON')
  .parse();
const options = command.opts<
  Pick<Order, 'model' | 'device'> & {
    parts?: Part[];
    steps?: typeof STEPS;
    trl?: TrlSetting[] | false;
    out?: string;
    again?: true;
    json?: true;
  }
>();
const [data] = command.args;
const { model, device, steps = STEPS } = options;
const onCpu = device === 'cpu';

async function measureWorkload(name: WorkloadName): Promise<Comparison> {
  const workload = WORKLOADS[name];
  const all = stepsOf(workload, await readQuestions(data, workload), steps[name], WARM_UP[device]);
  const settings = options.trl ?? (onCpu ? TRL_ON_CPU[name] : TRL_ON_GPU).map(parseSetting);
  return compare({ model, device, steps: all }, settings || [], onCpu && name === 'A');
}

await reportingBadInput(async () => {
  const parts = options.parts ?? (onCpu ? PARTS : WORKLOAD_NAMES);
  const names = WORKLOAD_NAMES.filter((name) => parts.includes(name));
  const precisions = PAIRED.filter((name) => parts.includes(name));
  if (!onCpu && precisions.length > 0) command.error('Sampling is compared with llama.cpp on the CPU only.');
  // Whatever is missing is to show now, and not twenty minutes in.
  if (names.length > 0 && options.trl !== false) trlCommand('step.py');
  if (precisions.length > 0) llamaProgram();
  for (const name of names) await readQuestions(data, WORKLOADS[name]);

  const conditions = { machine, threads: threadCount(), model, device };
  const kept = new KeptParts(conditions, options.out, options.again);
  const comparisons: [WorkloadName, Comparison][] = [];
  for (const name of names) comparisons.push([name, await kept.part(name, () => measureWorkload(name))]);
  const samplings: [Paired, Sampling][] = [];
  for (const precision of precisions) {
    const question = (await readQuestions(data, WORKLOADS.A))(1);
    const measure = (): Promise<Sampling> => compareSampling(model, precision, question, steps[precision]);
    samplings.push([precision, await kept.part(precision, measure)]);
  }

  if (options.json) {
    const [workloads, sampling] = [Object.fromEntries(comparisons), Object.fromEntries(samplings)];
    console.log(JSON.stringify({ ...conditions, workloads, sampling }));
    return;
  }
  console.log(`${model} on ${device}. ${machine}, threads: ${conditions.threads}.`);
  if (comparisons.length > 0) console.log(`\n${describeSteps(comparisons, onCpu)}`);
  if (samplings.length > 0) console.log(`\n${describeSampling(samplings)}`);
});

/** Times Whetstone alone on one workload, and prints each step as it ends. */
import { Argument, Command, Option } from 'commander';
import { BENCHMARK_MODEL, WORKLOAD_NAMES, WORKLOADS, type WorkloadName } from '../../src/shared/benchmark';
import { precisionSchema } from '../../src/shared/precision';
import { stepsOf, WARM_UP } from '../../src/training/benchmark/steps';
import { DATA_FOLDER, readQuestions } from './questions';
import { startWhetstone, type WhetstoneOrder } from './side';

const command = new Command('npm run bench:alone --')
  .argument('<data>', DATA_FOLDER)
  .addArgument(new Argument('<workload>').choices(WORKLOAD_NAMES))
  .option('--steps <n>', 'timed steps, after one to warm up', Number, 2)
  .option('--model <model>', 'a hub id or a folder', BENCHMARK_MODEL)
  .addOption(new Option('--device <device>').choices(['cpu', 'webgpu']).default('cpu'))
  .addOption(new Option('--precision <precision>').choices(precisionSchema.options).default('auto'))
  .option('--memory <GB>', 'the memory cap', Number)
  .option('--sample', 'only sample')
  .parse();
const options = command.opts<
  Omit<WhetstoneOrder, 'steps'> & { steps: number; memory?: number; sample?: true }
>();
const [data, name] = command.args as [string, WorkloadName];

const workload = WORKLOADS[name];
const questions = await readQuestions(data, workload);
const steps = stepsOf(workload, questions, options.steps, WARM_UP[options.device]);
await using side = await startWhetstone({ ...options, steps }, options.memory);
console.log(JSON.stringify(side.setup));
for (const step of steps.keys()) {
  const label = step === 0 ? 'warm-up' : `step ${step}`;
  if (options.sample) console.log(`${label}: ${(await side.sample()).toFixed(2)} s`);
  else {
    const { seconds, phases, cpuSeconds, promptTokens, trainedTokens, peakBytes } = await side.train();
    const split = Object.entries(phases).map(([phase, spent]) => `${phase} ${spent.toFixed(2)}`);
    console.log(
      `${label}: ${seconds.toFixed(2)} s (${split.join(', ')}), processor ${cpuSeconds.toFixed(1)} s, ` +
        `${promptTokens} + ${trainedTokens} tokens, peak ${Math.round(peakBytes / 2 ** 20)} MiB`,
    );
  }
}

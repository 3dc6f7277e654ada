/** The parts of `whetstone doctor --benchmark`. Each runs in a worker of its own, so that a peak of memory is its own. */
import { CardUse } from '../../engine/devices/card-use';
import { chooseDevice } from '../../engine/devices/choose';
import { USUAL_DEMAND } from '../../engine/devices/pace';
import { openModel } from '../../engine/source';
import {
  WORKLOADS,
  type BenchmarkReport,
  type BenchmarkRequest,
  type StepTiming,
  type WorkloadJob,
  type WorkloadResult,
} from '../../shared/benchmark';
import { InputError } from '../../shared/errors';
import type { RunControl } from '../../shared/run';
import { compareWithCpu } from './agreement';
import { generatedQuestions } from './generated';
import { BenchSession } from './session';
import { stepsOf, WARM_UP } from './steps';

/** Fetches the model, chooses the device, and compares a GPU with the CPU. */
export async function beginBenchmark(
  { model, device, precision }: BenchmarkRequest,
  control: RunControl,
): Promise<BenchmarkReport> {
  const { signal, onEvent } = control;
  onEvent?.({ type: 'activity', message: 'Opening the model' });
  const source = await openModel(model, undefined, control);
  await source.weights();
  // Any real GPU is to be measured, even with a model so small that a run would leave it alone.
  const { kind } = await chooseDevice(device, { ...USUAL_DEMAND, samples: false });
  const report: BenchmarkReport = { model, device: kind, workloads: [] };
  if (kind === 'cpu') return report;
  onEvent?.({ type: 'activity', message: 'Comparing the graphics card’s results with the processor’s' });
  try {
    const options = { name: model, device: kind, precision, signal };
    return { ...report, agreement: await compareWithCpu(source, options) };
  } catch (error) {
    // A model may fit the card and not the computer's own memory.
    if (!(error instanceof InputError)) throw error;
    return { ...report, notCompared: error.message };
  }
}

export async function timeWorkload(job: WorkloadJob, control: RunControl): Promise<WorkloadResult> {
  const { workload: name, device, precision } = job;
  const { signal, onEvent } = control;
  const workload = WORKLOADS[name];
  const say = (doing: string): void =>
    onEvent?.({ type: 'activity', message: `${workload.title} (${name}): ${doing}` });

  say('loading the model');
  const model = await openModel(job.model, undefined, control);
  const steps = stepsOf(workload, generatedQuestions(model.tokenizer, workload), job.steps, WARM_UP[device]);
  const card = new CardUse(device);
  const options = { name: job.model, device, precision, signal };
  await using session = await card.during(() => BenchSession.open(model, steps, options));
  const timings: StepTiming[] = [];
  for (const [index, step] of steps.entries()) {
    say(index === 0 ? 'warming up' : `step ${index} of ${job.steps}`);
    timings.push(await card.during(() => session.train(step)));
  }
  return {
    precision: session.engine.precision,
    threads: session.engine.device.threads,
    warmUp: timings[0],
    steps: timings.slice(1),
    peakBytes: 1024 * process.resourceUsage().maxRSS,
    cardBytes: card.peakBytes,
  };
}

/** Whether memory is flat over many small steps whose every size varies, on generated weights. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { randomKey, uniform } from '../../src/shared/random';
import { deviations, sum } from '../../src/shared/statistics';
import { mebibytes, median } from '../common';
import { writeModel } from '../memory/model';
import { SHAPES } from '../shapes';
import type { Order, SideTiming } from '../step/side';
import { grpoSteps, take, type Finding, type Size } from './parts';

/** Memory is flat if its trend over all the steps comes to no more than this share of it. */
const FLAT = 0.02;

/** The most of each in a step, and how many steps there are before they repeat. */
type Limits = Record<'prompts' | 'answers' | 'tokens' | 'question' | 'steps', number>;

async function variedSteps(
  config: object,
  device: Order['device'],
  count: number,
  limits: Limits,
): Promise<SideTiming[]> {
  const model = mkdtempSync(join(tmpdir(), 'whetstone-bench-'));
  using _model = { [Symbol.dispose]: () => rmSync(model, { recursive: true }) };
  writeModel(model, config);
  const draw = (name: keyof Limits, index: number, least = 1): number =>
    least + Math.floor((limits[name] - least + 1) * uniform(randomKey(name), index));
  const sizes = Array.from({ length: limits.steps }, (_, step): Size => [
    draw('prompts', step),
    draw('answers', step, 2),
    1,
    draw('tokens', step),
  ]);
  const distinct = await grpoSteps(model, sizes, (index) => draw('question', index));
  const steps = Array.from({ length: count }, (_, step) => distinct[step % distinct.length]);
  return await take(model, steps, device);
}

/** `what` names the `bytes`, of which there is one for each step. A fifth of the steps warm up. */
function flatness(what: string, bytes: number[], timings: readonly SideTiming[]): Finding {
  const count = bytes.length;
  const warm = bytes.slice(Math.floor(count / 5));
  const places = deviations([...warm.keys()]);
  const slope = sum(places.map((x, i) => x * warm[i])) / sum(places.map((x) => x * x));
  const growth = (slope * count) / median(warm);
  const text =
    `Over the last ${warm.length} of ${count} steps, ${what} is ${mebibytes(Math.min(...warm))} to ` +
    `${mebibytes(Math.max(...warm))}. Its slope is ${(slope / 1024).toFixed(1)} KiB a step, ` +
    `or ${(100 * growth).toFixed(1)}% in ${count} steps, for a limit of ${100 * FLAT}%`;
  const cpuSeconds = timings.map((step) => step.cpuSeconds);
  return { text, holds: growth <= FLAT, figures: { slope, cpuSeconds, bytes } };
}

const residentOf = ({ residentBytes = NaN }: SideTiming): number => residentBytes;

/** With SmolLM2-135M's widths. */
export async function longCpuRun(count: number, layers: number): Promise<Finding[]> {
  const config = { ...SHAPES['135M'], num_hidden_layers: layers };
  const timings = await variedSteps(config, 'cpu', count, {
    prompts: 3,
    answers: 4,
    tokens: 12,
    question: 48,
    steps: count,
  });
  return [flatness(`with ${layers} layers, resident memory`, timings.map(residentOf), timings)];
}

/** Small enough for a software adapter. */
const TINY = {
  ...SHAPES['135M'],
  vocab_size: 512,
  hidden_size: 32,
  intermediate_size: 64,
  num_hidden_layers: 2,
  num_attention_heads: 4,
  num_key_value_heads: 2,
};

/** A software adapter's memory is the process's own. The steps repeat, so that their shaders are compiled early. */
export async function longGpuRun(count: number): Promise<Finding[]> {
  const timings = await variedSteps(TINY, 'webgpu', count, {
    prompts: 2,
    answers: 3,
    tokens: 3,
    question: 4,
    steps: 20,
  });
  const onCard = timings.map(({ cardBytes = 0 }) => cardBytes);
  // V8 shrinks and regrows its heap by about 30 MiB whatever that holds, and no buffer of the device is in it.
  const inProcess = timings.map((step) => residentOf(step) - (step.heapBytes ?? NaN));
  const live = timings.map(({ liveValues = NaN }) => liveValues);
  const [least, most] = [Math.min(...live), Math.max(...live)];
  return [
    onCard[0] > 0
      ? flatness('on WebGPU, the card’s memory', onCard, timings)
      : flatness(
          'on WebGPU with no card to read, resident memory outside JavaScript’s heap',
          inProcess,
          timings,
        ),
    {
      text: `After each step the device holds at least ${least} values and at most ${most}`,
      holds: least === most,
      figures: { live },
    },
  ];
}

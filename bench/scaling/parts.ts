/** Each part runs Whetstone in a process of its own, with default settings, on generated prompts. */
import { openModel } from '../../src/engine/source';
import { randomKey } from '../../src/shared/random';
import { generatedText } from '../../src/training/benchmark/generated';
import { stepOf, type BenchStep, type Question } from '../../src/training/benchmark/steps';
import { mebibytes, median } from '../common';
import { startWhetstone, type Order, type SideTiming } from '../step/side';

export interface Finding {
  text: string;
  holds: boolean;
  figures: object;
}

export async function take(
  model: string,
  steps: BenchStep[],
  device: Order['device'] = 'cpu',
): Promise<SideTiming[]> {
  await using side = await startWhetstone({ model, device, precision: 'auto', steps });
  const timings: SideTiming[] = [];
  const every = Math.ceil(steps.length / 10);
  while (timings.length < steps.length) {
    const { seconds, peakBytes } = timings[timings.push(await side.train()) - 1];
    if (timings.length % every === 0)
      console.error(
        `  step ${timings.length} of ${steps.length}: ${seconds.toFixed(1)} s, peak ${mebibytes(peakBytes)}`,
      );
  }
  return timings;
}

export type Size = [prompts: number, answers: number, least: number, most: number];

/** `questionTokens` is given a question's number, which no other question has. */
export async function grpoSteps(
  model: string,
  sizes: readonly Size[],
  questionTokens: (index: number) => number,
): Promise<BenchStep[]> {
  const { tokenizer } = await openModel(model);
  let asked = 0;
  const question = (): Question => {
    const content = generatedText(tokenizer, questionTokens(asked), randomKey(asked++));
    return { prompt: [{ role: 'user', content }] };
  };
  return sizes.map(([prompts, answers, ...answerTokens], step) =>
    stepOf({ method: 'grpo', task: 'maths', prompts, answers, answerTokens }, question, step),
  );
}

/** Ten times the answers, as larger groups and as more groups. The sizes take turns. */
export async function moreAnswers(model: string, rounds: number): Promise<Finding[]> {
  const sizes: Size[] = [
    [2, 4, 64, 64],
    [2, 40, 64, 64],
    [20, 4, 64, 64],
  ];
  const all = [sizes[0], ...Array.from({ length: rounds }, () => sizes).flat()];
  const [, ...timed] = await take(model, await grpoSteps(model, all, () => 60));
  const seconds = sizes.map((_, size) =>
    timed.filter((_, i) => i % sizes.length === size).map((step) => step.seconds),
  );
  const base = median(seconds[0]);
  return [1, 2].map((size) => {
    const time = median(seconds[size]);
    return {
      text:
        `${sizes[size][0]} × ${sizes[size][1]} answers of 64 tokens take ${time.toFixed(2)} s and 2 × 4 take ${base.toFixed(2)} s: ` +
        `${(time / base).toFixed(2)} times as long, for a limit of 11`,
      holds: time <= 11 * base,
      figures: { few: seconds[0], many: seconds[size] },
    };
  });
}

const [LONG_TOKENS, LONG_BYTES] = [4096, 3e9];

/** Two supervised steps, since the second begins with whatever the first has kept. */
export async function longSequence(model: string): Promise<Finding[]> {
  const { tokenizer } = await openModel(model);
  const prompt = ['system', 'user'].map((role) => ({ role, content: 'go' }));
  const room = LONG_TOKENS - tokenizer.encodePrompt(prompt).length - 1;
  const steps = [1, 2].map((key): BenchStep => {
    const questions = [{ prompt, reply: generatedText(tokenizer, room, key) }];
    return { method: 'sft', questions, answers: 1, lengths: [] };
  });
  const [, last] = await take(model, steps);
  const tokens = last.promptTokens + last.trainedTokens;
  const text =
    `A sequence of ${tokens} tokens, ${last.trainedTokens} of them targets, trains in ${last.seconds.toFixed(1)} s ` +
    `and ${(last.peakBytes / 1e9).toFixed(2)} GB, for a limit of ${LONG_BYTES / 1e9} GB`;
  return [{ text, holds: tokens >= LONG_TOKENS && last.peakBytes <= LONG_BYTES, figures: last }];
}

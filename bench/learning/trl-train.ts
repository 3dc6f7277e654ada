/** Runs bench/trl/learn.py, and grades its answers with the recipe's own reward. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { rewardHost } from '../../src/evaluation/reward-host';
import type { Prompt } from '../../src/rollouts/rollout';
import { tokenEnds } from '../../src/rollouts/token-ends';
import type { RunPlan } from '../../src/training/plan';
import { rivalEnvironment, trlCommand } from '../common';
import { adapterFolder, evaluatedSteps, writeStart } from './adapters';
import { ProcessorClock, type Step } from './curve';
import { stagePrompts, trlStage } from './trl-job';

export interface TrlTraining {
  steps: Step[];
  /** The tokens of each step's sampled answers, prompt by prompt. */
  answers: Record<number, number[][]>;
  versions: Record<string, string>;
}

interface GradeRequest {
  stage: number;
  /** Of each answer's prompt, among those of the stage. */
  positions: number[];
  answers: number[][];
}

type Message =
  | ({ type: 'grade' } & GradeRequest)
  | ({ type: 'step' } & Step)
  | ({ type: 'done' } & Pick<TrlTraining, 'versions'>);

async function grade(
  { task, model: { tokenizer }, stages }: RunPlan,
  prompts: readonly Prompt[],
  { stage, positions, answers }: GradeRequest,
): Promise<(number | null)[]> {
  const { slots, steps } = stages[stage];
  const progress = Math.floor(positions[0] / slots.prompts) / Math.max(1, steps - 1);
  const groups = [...new Set(positions)].map(async (position) => {
    const { row, text, messages } = prompts[position];
    const attempts = answers
      .filter((_, i) => positions[i] === position)
      .map((tokens) => {
        const answer = tokenizer.decode(tokens);
        const ends = tokenEnds(tokenizer, tokens, answer.length);
        return { item: row.item, prompt: text, messages, answer, tokenEnds: ends };
      });
    return (await task.reward?.grade(attempts, { progress, training: true, host: rewardHost() })) ?? [];
  });
  return (await Promise.all(groups)).flat().map(({ score }) => score);
}

/** Leaves the adapter of each evaluated step in `dir`. A step's time includes its grading, as Whetstone's does. */
export async function trainInTrl(
  plan: RunPlan,
  dir: string,
  onStep: (step: Step) => void,
): Promise<TrlTraining> {
  const [python, script] = trlCommand('learn.py');
  const { model, seed, resolved } = plan.recipe;
  const prompts = plan.stages.map((_, index) => stagePrompts(plan, index));
  const job = {
    model,
    revision: resolved.modelRevision,
    seed,
    stages: plan.stages.map((stage, index) => trlStage(stage, index, prompts[index])),
    start: writeStart(plan, adapterFolder(dir, 0)),
    saves: Object.fromEntries(evaluatedSteps(plan).map((step) => [step, adapterFolder(dir, step)])),
  };
  const child = spawn(python, [script], {
    stdio: ['pipe', 'pipe', 'inherit'],
    env: { ...rivalEnvironment, OMP_NUM_THREADS: '1' },
  });
  await once(child, 'spawn');
  using _child = { [Symbol.dispose]: () => void child.kill() };
  // A Python that has failed says why itself, and the loop below then ends.
  child.stdin.on('error', () => undefined);
  const send = (value: unknown): void => void child.stdin.write(`${JSON.stringify(value)}\n`);
  send(job);

  const steps: Step[] = [];
  const answers: TrlTraining['answers'] = {};
  let grading = 0;
  for await (const line of createInterface({ input: child.stdout })) {
    const message = JSON.parse(line) as Message;
    if (message.type === 'done') return { steps, answers, versions: message.versions };
    if (message.type === 'grade') {
      const clock = new ProcessorClock();
      const rewards = await grade(plan, prompts[message.stage], message);
      grading = clock.lap();
      answers[steps.length + 1] = message.answers;
      send(rewards);
    } else {
      const { step, seconds, loss, gradientNorm, reward } = message;
      steps.push({ step, seconds: seconds + grading, loss, gradientNorm, reward: reward ?? undefined });
      grading = 0;
      onStep(steps[steps.length - 1]);
    }
  }
  throw new Error(
    `TRL ended after ${steps.length} of ${resolved.totalSteps} steps. Its own message is above.`,
  );
}

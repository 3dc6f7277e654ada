import type { Learner } from '../engine/learner/learner';
import type { Sequence } from '../engine/learner/micro-batch';
import type { Reward } from '../rewards';
import { generate, type Policy } from '../rollouts/generate';
import { scoresOf, type Prompt } from '../rollouts/rollout';
import type { HeldoutMetrics } from '../shared/run';
import { mean } from '../shared/statistics';
import { gradeAnswers, partMeans } from './grading';

export type Evaluation = Pick<HeldoutMetrics, 'rows' | 'reward' | 'parts' | 'loss'>;

/** The mean reward of greedy answers. */
export async function evaluateReward(
  policy: Policy,
  reward: Reward,
  prompts: readonly Prompt[],
  maxTokens: number,
): Promise<Evaluation> {
  const requests = prompts.map(({ tokens }) => ({ prompt: tokens, key: 0 }));
  const answers = await generate(policy, requests, { maxTokens, temperature: 0 });
  await Promise.all(
    answers.map((answer, i) => gradeAnswers(reward, { prompt: prompts[i], rollouts: [answer] }, policy)),
  );
  return { rows: prompts.length, reward: mean(scoresOf(answers)) ?? null, parts: partMeans(answers) };
}

/** The mean cross-entropy a token of written replies. */
export async function evaluateLoss(
  learner: Learner,
  { adapter, signal }: Policy,
  replies: readonly Sequence[],
): Promise<Evaluation> {
  const logprobs = await learner.score(adapter, replies, { temperature: 1, signal });
  const loss = mean(logprobs.flatMap((row) => Array.from(row, (logprob) => -logprob)));
  return { rows: replies.length, reward: null, parts: {}, loss };
}

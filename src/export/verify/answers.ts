/** Asks one model a trial's prompts. */
import type { Sequence } from '../../engine/learner/micro-batch';
import { Layered } from '../../engine/lora/layered';
import type { Engine } from '../../engine/engine';
import { Device } from '../../engine/runtime/device';
import type { ChatTokenizer } from '../../engine/text';
import { generate, type Policy } from '../../rollouts/generate';
import type { Rollout } from '../../rollouts/rollout';
import { sum } from '../../shared/statistics';
import type { Runner } from '../format';
import type { Trial } from './trial';

export interface Candidate {
  policy: Policy;
  score(sequences: readonly Sequence[]): Promise<ArrayLike<number>[]>;
}

export interface Answers {
  rollouts: Rollout[];
  /** Of each written reply, a token, in a run without a reward. */
  losses?: number[];
}

export async function onEngine(
  { device, sampler, learner }: Engine,
  layers: readonly Float32Array[],
  tokenizer: ChatTokenizer,
  signal?: AbortSignal,
): Promise<Candidate> {
  const adapter = await Layered.upload(device, layers);
  return {
    policy: { sampler, adapter, tokenizer, signal },
    score: (sequences) => learner.score(adapter, sequences, { temperature: 1, signal }),
  };
}

export async function onRunner(
  runner: Runner,
  tokenizer: ChatTokenizer,
  signal?: AbortSignal,
): Promise<Candidate> {
  const sampler: Policy['sampler'] = { sample: (_, requests, options) => runner.sample(requests, options) };
  return {
    policy: { sampler, adapter: await Layered.upload(new Device('cpu'), []), tokenizer, signal },
    score: (sequences) => runner.score(sequences, signal),
  };
}

export async function ask(candidate: Candidate, { prompts, maxTokens, replies }: Trial): Promise<Answers> {
  const requests = prompts.map(({ tokens }) => ({ prompt: tokens, key: 0 }));
  const rollouts = await generate(candidate.policy, requests, { maxTokens, temperature: 0 });
  const logprobs = replies && (await candidate.score(replies));
  return { rollouts, losses: logprobs?.map((row) => -sum(Array.from(row)) / row.length) };
}

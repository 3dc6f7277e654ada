import type { Trace } from '../engine/learner/trace';
import type { Layered } from '../engine/lora/layered';
import type { Sample, SampleOptions, SampleRequest } from '../engine/sampler/sample';
import type { Sampler } from '../engine/sampler/sampler';
import type { ChatTokenizer } from '../engine/text';
import { newRollout, type Rollout } from './rollout';

/** A model that can answer. */
export interface Policy {
  sampler: Pick<Sampler, 'sample'>;
  adapter: Layered;
  tokenizer: ChatTokenizer;
  signal?: AbortSignal;
  /** Keeps the forward pass of answers that will be trained on. */
  trace?: Trace;
}

interface Settings extends Pick<SampleOptions, 'maxTokens' | 'temperature' | 'onToken'> {
  /** Sees each answer as soon as the sampler tells of its end. The same objects are returned. */
  onAnswer?: (index: number, answer: Rollout) => void;
}

/** Samples one answer to each request. A stop string stays among the tokens but is cut from the text. */
export async function generate(
  { sampler, adapter, tokenizer, signal, trace }: Policy,
  requests: readonly SampleRequest[],
  { onAnswer, ...settings }: Settings,
): Promise<Rollout[]> {
  const { stopTokens, stopStrings } = tokenizer;
  const firstStop = (text: string): number =>
    Math.min(...stopStrings.map((stop) => text.indexOf(stop)).filter((at) => at >= 0));
  // A token is at least one byte, so a stop string that has just ended lies within this many tokens.
  const tail = Math.max(0, ...stopStrings.map((stop) => Buffer.byteLength(stop)));
  const stopWhen = (tokens: readonly number[]): boolean =>
    tail > 0 && firstStop(tokenizer.decode(tokens.slice(-tail))) < Infinity;

  function toRollout({ tokens, stop, logprobs, entropies }: Sample): Rollout {
    const text = tokenizer.decode(tokens);
    return newRollout({
      tokens,
      stop,
      text: text.slice(0, firstStop(text)),
      sampled: { logprobs, entropies },
    });
  }
  const ended: (Rollout | undefined)[] = [];
  function onFinish(index: number, sample: Sample): Rollout {
    const rollout = (ended[index] = toRollout(sample));
    onAnswer?.(index, rollout);
    return rollout;
  }

  const options = { ...settings, stopTokens, stopWhen, onFinish, signal, trace };
  const samples = await sampler.sample(adapter, requests, options);
  return samples.map((sample, index) => ended[index] ?? onFinish(index, sample));
}

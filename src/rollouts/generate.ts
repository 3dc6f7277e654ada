import type { Layered } from '../engine/lora/layered';
import type { SampleOptions, SampleRequest, Sampler } from '../engine/sampler/sampler';
import type { ChatTokenizer } from '../engine/text';
import { newRollout, type Rollout } from './rollout';

/** A model that can answer. */
export interface Policy {
  sampler: Pick<Sampler, 'sample'>;
  adapter: Layered;
  tokenizer: ChatTokenizer;
  signal?: AbortSignal;
}

/** Samples one answer to each request. A stop string stays among the tokens but is cut from the text. */
export async function generate(
  { sampler, adapter, tokenizer, signal }: Policy,
  requests: readonly SampleRequest[],
  settings: Pick<SampleOptions, 'maxTokens' | 'temperature' | 'onToken'>,
): Promise<Rollout[]> {
  const { stopTokens, stopStrings } = tokenizer;
  const firstStop = (text: string): number =>
    Math.min(...stopStrings.map((stop) => text.indexOf(stop)).filter((at) => at >= 0));
  // A token is at least one byte, so a stop string that has just ended lies within this many tokens.
  const tail = Math.max(0, ...stopStrings.map((stop) => Buffer.byteLength(stop)));
  const stopWhen = (tokens: readonly number[]): boolean =>
    tail > 0 && firstStop(tokenizer.decode(tokens.slice(-tail))) < Infinity;

  const samples = await sampler.sample(adapter, requests, { ...settings, stopTokens, stopWhen, signal });
  return samples.map(({ tokens, stop, logprobs, entropies }) => {
    const text = tokenizer.decode(tokens);
    return newRollout({
      tokens,
      stop,
      text: text.slice(0, firstStop(text)),
      sampled: { logprobs, entropies },
    });
  });
}

import type { Work } from '../footprint';
import type { Architecture } from '../models/architecture';

/** A step of reinforcement learning on short texts, for sizing a model before there is data. */
export function usualWork({ context }: Architecture): Work {
  const within = (tokens: number): number => Math.min(tokens, context >> 1);
  return { promptTokens: within(256), answerTokens: within(128), rows: 64, samples: true, learns: true };
}

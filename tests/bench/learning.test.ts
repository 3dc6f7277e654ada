import { expect, test } from 'vitest';
import { compare } from '../../bench/learning/compare';
import type { Curve } from '../../bench/learning/curve';

/** One SFT step, then two of GRPO, each followed by an evaluation. */
function curve(rewards: number[], seconds: number, loss = 2): Curve {
  return {
    steps: [
      { step: 1, seconds, loss, gradientNorm: 1 },
      { step: 2, seconds, reward: 0.5, gradientNorm: 4 },
      { step: 3, seconds, reward: 0, gradientNorm: 0 },
    ],
    heldout: rewards.map((reward, i) => ({ step: i + 1, reward })),
  };
}

test('pairs the sides by seed, and leaves out a seed that only one side has run', () => {
  const { differences, grpoGain, runs, gaps } = compare(
    [
      { seed: 1, whetstone: curve([0.2, 0.5, 0.6], 1), trl: curve([0.2, 0.3, 0.5], 10, 1.9) },
      { seed: 2, whetstone: curve([0.1, 0.4, 0.7], 1), trl: curve([0.1, 0.2, 0.4], 10) },
      { seed: 3, whetstone: curve([0.3, 0.3, 0.8], 1) },
    ],
    0.5,
  );
  expect(differences.at(-1)).toEqual({
    step: 3,
    mean: expect.closeTo(0.2),
    standardError: expect.closeTo(0.1),
    seeds: 2,
  });
  expect(grpoGain).toMatchObject({
    whetstone: { mean: expect.closeTo(0.5), seeds: 3 },
    trl: { mean: expect.closeTo(0.3), seeds: 2 },
  });
  expect(runs.map(({ reached }) => reached?.seconds)).toEqual([2, 30, 3, undefined, 3]);
  expect(gaps.sftLoss).toEqual({ largest: expect.closeTo(0.05), steps: 2 });
});

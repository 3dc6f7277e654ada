/** The figures that compare the two sides of one task. */
import { mean, standardDeviation, sum } from '../../src/shared/statistics';
import type { Curve } from './curve';
import type { ReplayedStep } from './replay';

export const SIDES = ['whetstone', 'trl'] as const;
export type Side = (typeof SIDES)[number];

export interface Pair extends Partial<Record<Side, Curve>> {
  seed: number;
  replay?: ReplayedStep[];
  /** Of TRL and the packages under it. */
  versions?: Record<string, string>;
}

export interface Estimate {
  mean: number;
  /** Absent for a single seed. */
  standardError?: number;
  seeds: number;
}

export interface Gap {
  largest: number;
  steps: number;
}

export interface RunFigures {
  seed: number;
  side: Side;
  heldout: Curve['heldout'];
  seconds: number;
  /** The first evaluation at or above the target, and the training time up to it. */
  reached?: { step: number; seconds: number };
}

export interface Comparison {
  target: number;
  runs: RunFigures[];
  /** Whetstone's held-out reward less TRL's, paired by seed. */
  differences: ({ step: number } & Estimate)[];
  /** The held-out reward at the end, less that before the first GRPO step. */
  grpoGain: Partial<Record<Side, Estimate>>;
  /** The largest relative gaps between the sides, over steps that trained on the same tokens. */
  gaps: Partial<Record<'sftLoss' | 'sftGradientNorm' | 'replayedGradientNorm', Gap>>;
}

function estimate(values: readonly (number | undefined)[]): Estimate | undefined {
  const known = values.flatMap((value) => value ?? []);
  const centre = mean(known);
  if (centre === undefined) return undefined;
  const standardError = known.length > 1 ? standardDeviation(known) / Math.sqrt(known.length) : undefined;
  return { mean: centre, standardError, seeds: known.length };
}

const less = (a?: number, b?: number): number | undefined =>
  a === undefined || b === undefined ? undefined : a - b;

const rewardAt = (curve: Curve | undefined, at: number): number | undefined =>
  curve?.heldout.find(({ step }) => step === at)?.reward;

const sftSteps = (curve?: Curve): Curve['steps'] =>
  curve?.steps.filter(({ reward }) => reward === undefined) ?? [];

function runFigures(seed: number, side: Side, { steps, heldout }: Curve, target: number): RunFigures {
  const secondsTo = (step: number): number => sum(steps.slice(0, step).map(({ seconds }) => seconds));
  const step = heldout.find(({ reward }) => reward >= target)?.step;
  const reached = step === undefined ? undefined : { step, seconds: secondsTo(step) };
  return { seed, side, heldout, seconds: secondsTo(steps.length), reached };
}

const grpoGain = (curve?: Curve): number | undefined =>
  curve && less(rewardAt(curve, curve.steps.length), rewardAt(curve, sftSteps(curve).length));

/** A step that Whetstone skipped for want of a signal has no figure, and agrees only with a 0. */
function largestGap(
  pairs: readonly Pair[],
  stepsOf: (pair: Pair) => readonly ReplayedStep[],
  figure: 'loss' | 'gradientNorm',
): Gap | undefined {
  const gaps = pairs.flatMap((pair) =>
    stepsOf(pair).flatMap(({ step, [figure]: ours = 0 }) => {
      const theirs = pair.trl?.steps[step - 1][figure];
      if (theirs === undefined) return [];
      return ours === theirs ? 0 : Math.abs(ours - theirs) / Math.max(ours, theirs);
    }),
  );
  return gaps.length > 0 ? { largest: Math.max(...gaps), steps: gaps.length } : undefined;
}

export function compare(pairs: readonly Pair[], target: number): Comparison {
  const steps = new Set(pairs.flatMap(({ trl }) => trl?.heldout.map(({ step }) => step) ?? []));
  steps.delete(0);
  const sft = ({ whetstone }: Pair): Curve['steps'] => sftSteps(whetstone);
  return {
    target,
    runs: pairs.flatMap((pair) =>
      SIDES.flatMap((side) => (pair[side] ? runFigures(pair.seed, side, pair[side], target) : [])),
    ),
    differences: [...steps].flatMap((step) => {
      const paired = estimate(
        pairs.map(({ whetstone, trl }) => less(rewardAt(whetstone, step), rewardAt(trl, step))),
      );
      return paired ? { step, ...paired } : [];
    }),
    grpoGain: Object.fromEntries(
      SIDES.map((side) => [side, estimate(pairs.map((pair) => grpoGain(pair[side])))]),
    ),
    gaps: {
      sftLoss: largestGap(pairs, sft, 'loss'),
      sftGradientNorm: largestGap(pairs, sft, 'gradientNorm'),
      replayedGradientNorm: largestGap(
        pairs,
        ({ replay, trl }) => replay?.slice(sftSteps(trl).length) ?? [],
        'gradientNorm',
      ),
    },
  };
}

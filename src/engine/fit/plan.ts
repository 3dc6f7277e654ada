/** The precision and batch plan for a budget of memory. Pure, so the same budget always gives the same plan. */
import { isQuantised, type Precision } from '../../shared/precision';
import { DEFAULT_PLANS, type BatchPlan } from '../engine';
import { estimateMemory, type Footprint, type Load as Planned } from '../footprint';
import type { Provider } from '../graph/onnx';

export interface Load extends Omit<Planned, 'plan'> {
  /** What other models, such as a judge, take of the same memory. */
  besideBytes?: number;
}

export interface Fit {
  plan: BatchPlan & { precision: Precision };
  estimate: Footprint;
  /** The estimate's total and `besideBytes`. */
  neededBytes: number;
  fits: boolean;
  /** It saves memory at a cost in speed. */
  isShrunk: boolean;
}

/** An estimate may be low, so a plan is chosen with a tenth to spare wherever one can be. */
export const HEADROOM = 1.1;

type Cut = (usual: BatchPlan) => Partial<BatchPlan>;

const SIZES = ['cacheBytes', 'rows', 'promptTokens', 'batchTokens'] as const;

const cutTo = (share: number): Cut[] =>
  SIZES.map((size) => (usual) => ({ [size]: Math.floor(share * usual[size]) }));

type Kept = 'traceBytes' | 'keptBytes';

/** Whatever is kept saves its share of a forward pass, so it is given up a little at a time. */
const cutAway = (size: Kept, steps: number): Cut[] =>
  Array.from({ length: steps }, (_, i) => (usual) => ({ [size]: (usual[size] * (steps - 1 - i)) / steps }));

/** In order. These cost some speed, which is worth less than precision. */
const MILD_CUTS: Cut[] = [
  ...cutAway('traceBytes', 30),
  ...cutAway('keptBytes', 8),
  ...cutTo(1 / 2),
  ...cutTo(1 / 4),
  (): Partial<BatchPlan> => ({ samplerCopy: false }),
];
/** These cost much, and are for when no precision is left to give up. */
const ALL_CUTS: Cut[] = [...MILD_CUTS, ...cutTo(1 / 8), ...cutTo(1 / 16)];

/** What a plan gives up to save memory, in a user's words. */
export function savingsOf(plan: BatchPlan, provider: Provider): string[] {
  const isCut = (size: (typeof SIZES)[number] | Kept): boolean => plan[size] < DEFAULT_PLANS[provider][size];
  return [
    ...(isCut('traceBytes') || isCut('keptBytes') ? ['some work done twice'] : []),
    ...(SIZES.some(isCut) ? ['smaller batches'] : []),
    ...(plan.samplerCopy === false ? ['slower sampling'] : []),
  ];
}

/** How one plan stands against a budget. */
export function weigh({ besideBytes = 0, ...load }: Load, plan: Fit['plan'], budget: number): Fit {
  const estimate = estimateMemory({ ...load, plan });
  const neededBytes = estimate.total + besideBytes;
  const isShrunk = savingsOf(plan, load.provider).length > 0;
  return { plan, estimate, neededBytes, fits: neededBytes <= budget, isShrunk };
}

/** With fewer rows, weights in blocks are as fast. */
const MANY_ROWS = 8;

function scalesRows({ provider, work }: Load, precision: Precision): boolean {
  return provider === 'cpu' && isQuantised(precision) && work.samples && work.rows >= MANY_ROWS;
}

function withCuts(load: Load, precision: Precision, cuts: readonly Cut[], budget: number): Fit {
  const usual = DEFAULT_PLANS[load.provider];
  const plan = { ...usual, precision, ...(scalesRows(load, precision) && { scalesRows: true }) };
  for (const cut of cuts) Object.assign(plan, cut(usual));
  return weigh(load, plan, budget);
}

export const usualFit = (load: Load, precision: Precision, budget = Infinity): Fit =>
  withCuts(load, precision, [], budget);

/** The least that a precision needs before it would be given up. */
export const leastWithinReason = (load: Load, precision: Precision): Fit =>
  withCuts(load, precision, MILD_CUTS, Infinity);

/** With shorter answers, a further copy of the weights saves too little time to be worth its memory. */
const LONG_ANSWER = 32;

/** Unlike a cut, going without this is not worth a word to the user. */
function withPacking(load: Load, usual: Fit, budget: number): Fit {
  const { provider, work } = load;
  const pays = provider === 'cpu' && work.samples && work.answerTokens >= LONG_ANSWER;
  const { precision, scalesRows } = usual.plan;
  if (!pays || (precision !== 'float32' && !scalesRows)) return usual;
  const packed = weigh(load, { ...usual.plan, packsCopy: true }, budget);
  return packed.fits ? packed : usual;
}

/** Makes cuts in order until the plan fits, and then takes back those that it fits without. */
function shrink(load: Load, precision: Precision, allowed: readonly Cut[], budget: number): Fit {
  const tried = (cuts: readonly Cut[]): Fit => withCuts(load, precision, cuts, budget);
  const usual = tried([]);
  if (usual.fits) return withPacking(load, usual, budget);
  const smallest = tried(allowed);
  if (!smallest.fits) return smallest;
  const enough = allowed.findIndex((_, last) => tried(allowed.slice(0, last + 1)).fits);
  let cuts = allowed.slice(0, enough + 1);
  for (const cut of cuts.toReversed()) {
    const without = cuts.filter((other) => other !== cut);
    if (tried(without).fits) cuts = without;
  }
  return tried(cuts);
}

/**
 * The first of `precisions` that fits in `budget` bytes, with the default plan or the least cut from it.
 * When none does, the smallest plan of all, with `fits` false.
 */
export function fitPlan(load: Load, budget: number, precisions: readonly Precision[]): Fit {
  for (const allowed of [MILD_CUTS, ALL_CUTS]) {
    for (const precision of precisions) {
      const fit = shrink(load, precision, allowed, budget / HEADROOM);
      if (fit.fits) return fit;
    }
  }
  const [least] = precisions
    .map((precision) => withCuts(load, precision, ALL_CUTS, budget))
    .sort((a, b) => a.neededBytes - b.neededBytes);
  // Without the cuts that save nothing.
  const plain = shrink(load, least.plan.precision, ALL_CUTS, least.neededBytes);
  return { ...plain, fits: least.fits };
}

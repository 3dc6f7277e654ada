import { table } from '../../src/cli/output';
import { SIDES, type Comparison, type Estimate, type Gap } from './compare';

const SIDE_NAMES = { whetstone: 'Whetstone', trl: 'TRL' };

const GAP_NAMES: Record<keyof Comparison['gaps'], string> = {
  sftLoss: "SFT's loss",
  sftGradientNorm: "SFT's gradient norm",
  replayedGradientNorm: "GRPO's gradient norm on TRL's answers",
};

function showEstimate(estimate?: Estimate): string {
  if (!estimate) return '';
  const { mean, standardError } = estimate;
  const error = standardError === undefined ? '' : ` ± ${standardError.toFixed(3)}`;
  return `${mean < 0 ? '' : '+'}${mean.toFixed(3)}${error}`;
}

const showGap = (name: string, { largest, steps }: Gap): string =>
  `${name} is within ${largest.toExponential(0)} of TRL's, relatively, in ${steps} steps.`;

export function describe(task: string, { target, runs, differences, grpoGain, gaps }: Comparison): string {
  if (runs.length === 0) return `${task}: nothing has been run.`;
  const steps = [...new Set(runs.flatMap(({ heldout }) => heldout.map(({ step }) => step)))].sort(
    (a, b) => a - b,
  );
  const rows = [
    [task, ...steps.map((step) => `Step ${step}`), 'Seconds', `To ${target}`],
    ...runs.map(({ seed, side, heldout, seconds, reached }) => [
      `Seed ${seed}, ${SIDE_NAMES[side]}`,
      ...steps.map((at) => heldout.find(({ step }) => step === at)?.reward.toFixed(3) ?? ''),
      seconds.toFixed(0),
      reached ? `${reached.seconds.toFixed(0)} s, step ${reached.step}` : 'not reached',
    ]),
  ];
  if (differences.length > 0)
    rows.push([
      'Whetstone - TRL',
      ...steps.map((at) => showEstimate(differences.find(({ step }) => step === at))),
    ]);
  return [
    table(rows),
    ...SIDES.flatMap((side) =>
      grpoGain[side] ? `GRPO's gain in ${SIDE_NAMES[side]}: ${showEstimate(grpoGain[side])}` : [],
    ),
    ...Object.entries(GAP_NAMES).flatMap(([key, name]) => {
      const gap = gaps[key as keyof typeof gaps];
      return gap ? showGap(name, gap) : [];
    }),
  ].join('\n');
}

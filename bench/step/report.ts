/** The comparison's figures as tables, with each target and whether it holds. */
import { table } from '../../src/cli/output';
import { summarise, type WorkloadName } from '../../src/shared/benchmark';
import { median, mebibytes, verdict } from '../common';
import { nameOf, type Comparison, type Series } from './compare';
import { QUANTS, ROWS, TOKENS, type Paired, type Sampling } from './llama';
import type { TrlSetting } from './side';

/** How many times as fast as TRL a step on the CPU is to be, in no more memory. */
const TARGETS: Record<WorkloadName, number> = { A: 4, 'B-grpo': 10, 'B-sft': 10, C: 3 };
const CAPPED_TARGET = 3;

const secondsOf = ({ steps }: Series): number => summarise(steps).seconds;
const peakOf = ({ steps }: Series): number => Math.max(...steps.map(({ peakBytes }) => peakBytes));
const trlName = ({ setup }: Series): string => `TRL ${nameOf(setup as unknown as TrlSetting)}`;
const ourName = ({ setup }: Series): string => `Whetstone ${(setup.plan as { precision: string }).precision}`;

function row(workload: string, name: string, series: Series): string[] {
  const { seconds, least, most, phases, trainedTokens } = summarise(series.steps);
  const card = series.steps.at(-1)?.cardBytes;
  return [
    workload,
    name,
    seconds.toFixed(2),
    `${least.toFixed(1)} to ${most.toFixed(1)} in ${series.steps.length}`,
    ...['sample', 'score', 'learn'].map((phase) => phases[phase].toFixed(2)),
    String(trainedTokens),
    mebibytes(peakOf(series)) + (card === undefined ? '' : `, and ${mebibytes(card)} on the card`),
  ];
}

function rowsOf(name: string, { whetstone, trl, trials, capped }: Comparison): string[][] {
  return [
    row(name, ourName(whetstone), whetstone),
    ...(capped?.series ? [row('', `${ourName(capped.series)}, capped`, capped.series)] : []),
    ...(trl ? [row('', trlName(trl), trl)] : []),
    ...trials.map((trial) => row('', `${trlName(trial)}, tried`, trial)),
  ];
}

function verdictsOf(name: WorkloadName, { whetstone, trl, capped }: Comparison, onCpu: boolean): string[] {
  if (!trl) return [];
  const judge = (label: string, series: Series, target: number, limit: number): string => {
    const ratio = secondsOf(trl) / secondsOf(series);
    const speed = `${label}: ${ratio.toFixed(2)} times as fast as TRL`;
    if (!onCpu) return `${speed}.`;
    return (
      `${speed}, for a target of ${target}: ${verdict(ratio >= target)}. ` +
      `${mebibytes(peakOf(series))} against ${mebibytes(limit)}: ${verdict(peakOf(series) <= limit)}.`
    );
  };
  const lines = [judge(name, whetstone, TARGETS[name], peakOf(trl))];
  const label = `${name} in half of TRL's memory`;
  if (capped?.series) lines.push(judge(label, capped.series, CAPPED_TARGET, capped.capBytes));
  if (capped?.failure)
    lines.push(`${label}, ${mebibytes(capped.capBytes)}: ${verdict(false)}. ${capped.failure}`);
  return lines;
}

export function describeSteps(comparisons: [WorkloadName, Comparison][], onCpu: boolean): string {
  const head = ['Workload', 'Side', 'Median s', 'Range', 'Sample', 'Score', 'Learn', 'Tokens', 'Peak memory'];
  return [
    table([head, ...comparisons.flatMap(([name, one]) => rowsOf(name, one))]),
    '',
    ...comparisons.flatMap(([name, one]) => verdictsOf(name, one, onCpu)),
  ].join('\n');
}

export function describeSampling(samplings: [Paired, Sampling][]): string {
  const speed = (seconds: number[]): string =>
    `${median(seconds).toFixed(2)} s, ${Math.round((ROWS * TOKENS) / median(seconds))} tokens/s`;
  const rows = samplings.map(([precision, { whetstone, llama, flags }]) => {
    const ratio = median(llama) / median(whetstone);
    const pair = `${precision} and ${QUANTS[precision].toUpperCase()}`;
    return [pair, speed(whetstone), speed(llama), flags, `${ratio.toFixed(2)}: ${verdict(ratio >= 1)}`];
  });
  const [[, { promptTokens, llamaVersion }]] = samplings;
  return [
    `Sampling ${ROWS} answers of ${TOKENS} tokens, with one pass over their prompt of ${promptTokens}:`,
    table([
      ['Precision', 'Whetstone', `llama.cpp ${llamaVersion}`, 'Its best flags', 'Times as fast'],
      ...rows,
    ]),
    'Only Whetstone runs an adapter, draws the tokens and gives their log-probabilities and entropies.',
    'llama.cpp is fed random tokens, and keeps its cache in float16.',
  ].join('\n');
}

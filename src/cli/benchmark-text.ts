import { describeWorkload, summarise, type BenchmarkReport, type WorkloadOutcome } from '../shared/benchmark';
import { formatBytes } from '../shared/figures';
import { table } from './output';

function describeAgreement({ agreement, notCompared }: BenchmarkReport): string {
  if (!agreement) return `not compared: ${notCompared ?? 'the benchmark ran on the CPU itself'}`;
  const { agrees, precision, logprobError, gradientError, allowed } = agreement;
  // A figure that is not a number arrives from the worker as null.
  const figure = (error: number): string => (Number.isFinite(error) ? error.toExponential(1) : 'not finite');
  return (
    `${agrees ? 'agrees' : 'DIFFERS'} in ${precision}: log-probability error ${figure(logprobError)}, ` +
    `gradient error ${figure(gradientError)}, allowed ${allowed}`
  );
}

function figuresOf({ name, result }: WorkloadOutcome): string[][] {
  if (!result) return [];
  const { seconds, least, most, phases, trainedTokens } = summarise(result.steps);
  return [
    [
      name,
      result.precision,
      seconds.toFixed(2),
      `${least.toFixed(2)} to ${most.toFixed(2)} in ${result.steps.length}`,
      ...[phases.sample, phases.score, phases.learn].map((spent) => spent.toFixed(2)),
      String(Math.round(trainedTokens / seconds)),
      formatBytes(result.peakBytes),
      result.cardBytes === undefined ? '-' : formatBytes(result.cardBytes),
    ],
  ];
}

const HEAD = [
  'Workload',
  'Precision',
  'Step s',
  'Range',
  'Sample',
  'Score',
  'Learn',
  'Tokens/s',
  'Memory',
  'On card',
];

export function describeBenchmark(report: BenchmarkReport): string {
  const { model, device, workloads } = report;
  const rows = workloads.flatMap(figuresOf);
  const threads = device === 'cpu' ? workloads.find(({ result }) => result)?.result?.threads : undefined;
  const head = table([
    ['Benchmark', `${model} on ${device}${threads ? `, threads: ${threads}` : ''}`],
    ['Against CPU', describeAgreement(report)],
    ...workloads.map(({ name, problem }) => [name, problem ? `failed: ${problem}` : describeWorkload(name)]),
  ]);
  return rows.length > 0 ? `${head}\n\n${table([HEAD, ...rows])}` : head;
}

/** The benchmark's workloads and its figures. docs/performance.md gives the method. */
import type { Precision, PrecisionChoice } from './precision';
import type { DeviceChoice } from './recipe';
import { median } from './statistics';

export const BENCHMARK_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';

export interface Workload {
  method: 'grpo' | 'sft';
  prompts: number;
  /** To each prompt. */
  answers: number;
  /** The shortest and the longest answer. Sampled ones are spread evenly between them. */
  answerTokens: readonly [number, number];
  /** `maths`: a word problem. `intents`: a short message after a long instruction that all prompts share. */
  task: 'maths' | 'intents';
}

export const WORKLOADS = {
  A: {
    title: 'Short problems',
    method: 'grpo',
    prompts: 4,
    answers: 8,
    answerTokens: [64, 64],
    task: 'maths',
  },
  'B-grpo': {
    title: 'Long instruction',
    method: 'grpo',
    prompts: 4,
    answers: 8,
    answerTokens: [4, 12],
    task: 'intents',
  },
  'B-sft': {
    title: 'Written replies',
    method: 'sft',
    prompts: 16,
    answers: 1,
    answerTokens: [4, 12],
    task: 'intents',
  },
  C: {
    title: 'Long answers',
    method: 'grpo',
    prompts: 2,
    answers: 8,
    answerTokens: [32, 512],
    task: 'maths',
  },
} as const satisfies Record<string, Workload & { title: string }>;

export type WorkloadName = keyof typeof WORKLOADS;
export const WORKLOAD_NAMES = Object.keys(WORKLOADS) as [WorkloadName, ...WorkloadName[]];

export function describeWorkload(name: WorkloadName): string {
  const { method, prompts, answers, answerTokens, task } = WORKLOADS[name];
  const tokens = `${[...new Set(answerTokens)].join(' to ')} tokens`;
  const rows = method === 'sft' ? `${prompts} given replies` : `${prompts} prompts × ${answers} answers`;
  return `${rows} of ${tokens}${task === 'intents' ? ', after a long shared instruction' : ''}`;
}

export interface StepTiming {
  seconds: number;
  /** Seconds by the phases of the training loop. */
  phases: Record<string, number>;
  /** Processor time of all threads. */
  cpuSeconds: number;
  /** With each prompt counted once. */
  promptTokens: number;
  trainedTokens: number;
  /** The mean difference between the sampler's and the learner's log-probabilities. */
  samplerGap?: number;
}

export interface BenchmarkRequest {
  model: string;
  device: DeviceChoice;
  precision: PrecisionChoice;
  workloads: readonly WorkloadName[];
  /** To time in each workload, after one to warm up. */
  steps: number;
}

export const DEFAULT_BENCHMARK: BenchmarkRequest = {
  model: BENCHMARK_MODEL,
  device: 'auto',
  precision: 'auto',
  workloads: WORKLOAD_NAMES,
  steps: 3,
};

export interface WorkloadJob extends Pick<BenchmarkRequest, 'model' | 'precision' | 'steps'> {
  workload: WorkloadName;
  device: BenchmarkReport['device'];
}

export interface WorkloadResult {
  precision: Precision;
  threads: number;
  warmUp: StepTiming;
  steps: StepTiming[];
  /** The worker's peak resident size. */
  peakBytes: number;
  /** What it took of a graphics card's memory, where the card's tools can tell. */
  cardBytes?: number;
}

/** Has a result, or else says why not. */
export interface WorkloadOutcome {
  name: WorkloadName;
  result?: WorkloadResult;
  problem?: string;
}

/** A GPU's results beside the CPU's. The errors are relative. */
export interface Agreement {
  precision: Precision;
  logprobError: number;
  gradientError: number;
  allowed: number;
  agrees: boolean;
}

export interface BenchmarkReport {
  model: string;
  device: 'cpu' | 'webgpu';
  /** Absent on the CPU, and where `notCompared` says why. */
  agreement?: Agreement;
  notCompared?: string;
  workloads: WorkloadOutcome[];
}

/** The medians of some steps, and the shortest and longest of them. */
export function summarise(
  steps: readonly StepTiming[],
): Pick<StepTiming, 'seconds' | 'phases' | 'trainedTokens'> & { least: number; most: number } {
  const seconds = steps.map((step) => step.seconds);
  const phases = Object.keys(steps[0].phases).map(
    (phase) => [phase, median(steps.map((step) => step.phases[phase]))] as const,
  );
  return {
    seconds: median(seconds),
    least: Math.min(...seconds),
    most: Math.max(...seconds),
    phases: Object.fromEntries(phases),
    trainedTokens: median(steps.map((step) => step.trainedTokens)),
  };
}

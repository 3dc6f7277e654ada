/** The benchmark's workloads and its figures. docs/performance.md gives the method. */
import type { Sizing } from './memory';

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
  A: { method: 'grpo', prompts: 4, answers: 8, answerTokens: [64, 64], task: 'maths' },
  'B-grpo': { method: 'grpo', prompts: 4, answers: 8, answerTokens: [4, 12], task: 'intents' },
  'B-sft': { method: 'sft', prompts: 16, answers: 1, answerTokens: [4, 12], task: 'intents' },
  C: { method: 'grpo', prompts: 2, answers: 8, answerTokens: [32, 512], task: 'maths' },
} as const satisfies Record<string, Workload>;

export type WorkloadName = keyof typeof WORKLOADS;
export const WORKLOAD_NAMES = Object.keys(WORKLOADS) as [WorkloadName, ...WorkloadName[]];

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

export interface WorkloadResult {
  sizing: Sizing;
  /** Without the one that warmed up. */
  steps: StepTiming[];
  /** The process's peak resident size. */
  peakBytes: number;
}

/** A workload as the exact steps to take. They are plain data, so another trainer can be given the same. */
import type { Message } from '../../engine/text';
import type { Workload } from '../../shared/benchmark';
import { randomKey, shuffled } from '../../shared/random';

export interface Question {
  prompt: Message[];
  /** What a supervised step learns. */
  reply?: string;
}

export interface BenchStep {
  method: Workload['method'];
  questions: Question[];
  /** To each question. */
  answers: number;
  /** The tokens of each sampled answer, question by question. Empty in a supervised step. */
  lengths: number[];
}

/** Every step has the same lengths, so steps can be compared, and in another order. */
function lengthsOf(
  { method, prompts, answers, answerTokens: [least, most] }: Workload,
  key: number,
): number[] {
  const rows = method === 'sft' ? 0 : prompts * answers;
  const spread = Array.from(
    { length: rows },
    (_, i) => least + Math.round(((most - least) * i) / (rows - 1)),
  );
  return shuffled(spread, key);
}

export function stepOf(workload: Workload, questionAt: (index: number) => Question, step: number): BenchStep {
  const { method, prompts, answers } = workload;
  return {
    method,
    questions: Array.from({ length: prompts }, (_, i) => questionAt(step * prompts + i)),
    answers,
    lengths: lengthsOf(workload, randomKey('lengths', step)),
  };
}

/** Four rows of a few tokens. They run every graph, which is all the warming that a CPU needs. */
function shortened(workload: Workload): Workload {
  const size = workload.method === 'sft' ? { prompts: 4 } : { prompts: 1, answers: 4 };
  return { ...workload, ...size, answerTokens: [4, 8] };
}

/** A GPU builds shaders and buffers for each size. */
export const WARM_UP = { cpu: 'short', webgpu: 'full' } as const;

/** A step to warm up, and then `count` to time. */
export function stepsOf(
  workload: Workload,
  questionAt: (index: number) => Question,
  count: number,
  warmUp: 'short' | 'full',
): BenchStep[] {
  return Array.from({ length: 1 + count }, (_, step) =>
    stepOf(step === 0 && warmUp === 'short' ? shortened(workload) : workload, questionAt, step),
  );
}

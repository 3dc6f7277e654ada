/** A planned run in TRL's terms: the same rows in the same order, as the same tokens, under the same settings. */
import { z } from 'zod';
import type { Prompt } from '../../src/rollouts/rollout';
import { InputError } from '../../src/shared/errors';
import { randomKey } from '../../src/shared/random';
import type { PlannedStage, RunPlan } from '../../src/training/plan';
import { RowOrder } from '../../src/training/row-order';

/** The most rows in one of TRL's training passes. It samples a step's answers in one batch whatever this is. */
const MICRO_BATCH = 4;

/** The stages that TRL can repeat. */
const stageSchema = z.discriminatedUnion('method', [
  z.object({ method: z.literal('sft'), normalise: z.literal('token') }),
  z.object({
    method: z.literal('grpo'),
    answers: z.number(),
    maxTokens: z.number(),
    temperature: z.number(),
    scale: z.string(),
    normalise: z.literal('sequence'),
    truncated: z.literal('train'),
    normaliseParts: z.literal(false),
    passes: z.literal(1),
    kl: z.literal(0),
  }),
]);

export interface TrlStage {
  index: number;
  rows: { text: string; tokens: number[]; reply?: number[] }[];
  /** One for each step. */
  learningRates: number[];
  weightDecay: number;
  maxGradientNorm: number;
  microBatch: number;
  microBatches: number;
  /** Arguments of `GRPOConfig`. Absent in SFT. */
  grpo?: Record<string, unknown>;
}

/** Every prompt that a stage draws, in turn. */
export function stagePrompts({ recipe, task, stages }: RunPlan, index: number): Prompt[] {
  const { rows, steps, slots } = stages[index];
  const order = new RowOrder(rows, randomKey(recipe.seed, 'order', index));
  return Array.from({ length: steps * slots.prompts }, (_, i) => task.prompter.prompt(order.at(i)));
}

export function trlStage(
  { settings, slots, steps }: PlannedStage,
  index: number,
  prompts: Prompt[],
): TrlStage {
  const parsed = stageSchema.safeParse(settings);
  if (!parsed.success)
    throw new InputError(`TRL cannot repeat stages.${index}:\n${z.prettifyError(parsed.error)}`);
  const stage = parsed.data;
  const rowsInStep = slots.prompts * (stage.method === 'grpo' ? stage.answers : 1);
  let microBatch = MICRO_BATCH;
  while (rowsInStep % microBatch !== 0) microBatch--;
  const { weightDecay, maxGradientNorm } = slots.update(0);
  return {
    index,
    rows: prompts.map((prompt) => ({
      text: prompt.text,
      tokens: prompt.tokens,
      reply: slots.written?.(prompt),
    })),
    learningRates: Array.from({ length: steps }, (_, step) => slots.update(step).learningRate),
    weightDecay,
    maxGradientNorm,
    microBatch,
    microBatches: rowsInStep / microBatch,
    ...(stage.method === 'grpo' && {
      grpo: {
        num_generations: stage.answers,
        max_completion_length: stage.maxTokens,
        temperature: stage.temperature,
        scale_rewards: stage.scale,
      },
    }),
  };
}

/** The parts of tokenizer.json that decide how a text is cut up. */
import { z } from 'zod';
import type { Definition } from '../../../engine/text/files';
import { refuse } from '../refusal';

export interface Step {
  type?: string;
  pattern?: { Regex?: string; String?: string };
  [option: string]: unknown;
}

/** What a tokenizer is rebuilt from, besides its added tokens. */
export interface Parts {
  normalizers: Step[];
  pre_tokenizer: Step | null;
  decoder: Step;
  model: object;
}

/** A normaliser or pre-tokenizer as a flat list. */
export function stepsOf(part: unknown): Step[] {
  const step = part as Step | null | undefined;
  if (!step) return [];
  if (step.type !== 'Sequence') return [step];
  return ((step.normalizers ?? step.pretokenizers ?? []) as unknown[]).flatMap(stepsOf);
}

const bpeSchema = z.object({
  type: z.literal('BPE').optional(),
  vocab: z.custom<Record<string, number>>((value) => typeof value === 'object' && !Array.isArray(value)),
  merges: z.custom<(string | [string, string])[]>(Array.isArray),
  ignore_merges: z.boolean().nullish(),
  byte_fallback: z.boolean().nullish(),
  unk_token: z.string().nullish(),
  continuing_subword_prefix: z.literal('').nullish(),
  end_of_word_suffix: z.literal('').nullish(),
});

export type Bpe = Omit<z.output<typeof bpeSchema>, 'merges'> & { merges: string[][] };

export function bpeOf(definition: Definition): Bpe {
  const model =
    bpeSchema.safeParse(definition.model).data ??
    refuse('its tokenizer is neither byte-level nor SentencePiece BPE');
  return {
    ...model,
    merges: model.merges.map((merge) => (typeof merge === 'string' ? merge.split(' ') : merge)),
  };
}

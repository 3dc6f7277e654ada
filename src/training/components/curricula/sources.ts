/** The kinds of row in a stage: the values of a template, or else its datasets. */
import { z } from 'zod';
import type { Row } from '../../../data';
import { renderText } from '../../../data/template';
import type { RowNeeds } from '../../../rewards/reward';
import { MAIN } from '../../../shared/recipe';

export const sourceOption = z
  .string()
  .min(1)
  .optional()
  .describe(
    'Template of the source that a row belongs to, such as `{{ item.level }}`. By default its dataset.',
  );

/** A column's value as text. A recipe may write a number without quotes. */
export const valueSchema = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value),
  z.string(),
);

export const sourceNeeds = (source?: string): RowNeeds[] => (source ? [{ templates: { source } }] : []);

export function sourceOf({ item, dataset = MAIN }: Row, source?: string): string {
  return source === undefined ? dataset : renderText(source, { item }).trim() || '(empty)';
}

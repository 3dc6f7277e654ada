/** Hard rows count for less at first, and their weight rises in a straight line until all count alike. */
import { z } from 'zod';
import type { Item } from '../../../data';
import type { Rows } from '../../../data/rows';
import { renderText } from '../../../data/template';
import { quote } from '../../../rewards/reference';
import { gradedOf, type Prompt } from '../../../rollouts/rollout';
import { InputError } from '../../../shared/errors';
import { OptionError } from '../../../shared/options';
import { remembered } from '../../../shared/remembered';
import { mean } from '../../../shared/statistics';
import { drawByChance } from '../../curriculum';
import { defineComponent, type Crediting, type Slots } from '../../slots';
import { valueSchema } from './sources';

const EVEN_BY = 0.5;

const easyOptions = {
  difficulty: z
    .string()
    .min(1)
    .optional()
    .describe(
      'Template of how hard a row is, such as `{{ item.level }}`. By default it is measured, as the share of a prompt’s answers that are wrong.',
    ),
  easyToHard: z
    .array(valueSchema)
    .min(2)
    .optional()
    .describe(
      'The values of `difficulty` from easiest to hardest. By default it is a number, and higher is harder.',
    ),
  hardWeight: z
    .number()
    .min(0)
    .lt(1)
    .default(0.1)
    .describe('The weight of the hardest rows at the first step. The easiest always have 1.'),
  evenAt: z
    .number()
    .int()
    .min(1)
    .optional()
    .describe('All rows weigh the same after this many steps. By default half-way through the stage.'),
};

type EasyOptions = z.output<z.ZodObject<typeof easyOptions>>;

/** `difficulty` is from 0 to 1. */
export function weightAt(
  difficulty: number,
  { hardWeight, evenAt }: Pick<EasyOptions, 'hardWeight' | 'evenAt'>,
  { done = 0, progress }: Pick<Crediting, 'done' | 'progress'>,
): number {
  const evened = Math.min(1, evenAt === undefined ? progress / EVEN_BY : done / evenAt);
  return 1 - (1 - hardWeight) * difficulty * (1 - evened);
}

function report(options: EasyOptions, step: Crediting): void {
  step.report({ 'Weight of the hardest rows': weightAt(1, options, step) });
}

/** A number may have a word before it, as in "Level 3". */
function levelOf(item: Item, template: string, order: EasyOptions['easyToHard']): number {
  const text = renderText(template, { item }).trim();
  if (order) {
    const level = order.findIndex((one) => one.toLowerCase() === text.toLowerCase());
    if (level >= 0) return level;
    throw new InputError(
      `the difficulty ${quote(text)} is not in easyToHard. Add it there, or mend the row.`,
    );
  }
  const digits = text.replace(/^\p{L}+\s+/u, '');
  if (digits !== '' && Number.isFinite(Number(digits))) return Number(digits);
  throw new InputError(
    `the difficulty ${quote(text)} is not a number. Mend the row, or list the values from easiest to hardest, as in easyToHard: [easy, medium, hard].`,
  );
}

/** The distinct levels are spread evenly from 0 to 1, so that one outlier does not make all the rest easy. */
export function difficultiesOf(levels: Float64Array): Float64Array {
  const distinct = Float64Array.from(new Set(levels)).sort();
  const ranks = new Map(Array.from(distinct, (level, rank) => [level, rank / (distinct.length - 1)]));
  return levels.map((level) => ranks.get(level) ?? 0);
}

/** A weight is the row's chance of being taken when it comes up. */
function byColumn(difficulty: string, options: EasyOptions, where: string): Partial<Slots> {
  const level = (item: Item): number => levelOf(item, difficulty, options.easyToHard);
  const difficulties = remembered((rows: Rows) => {
    const levels = Float64Array.from({ length: rows.length }, (_, index) => level(rows.at(index).item));
    if (levels.some((one) => one !== levels[0])) return difficultiesOf(levels);
    const problem =
      'every row has the same difficulty. Name another column, or remove it to have it measured.';
    throw new OptionError(where, ['difficulty'], problem);
  });
  return {
    rowNeeds: [{ templates: { difficulty }, check: level }],
    curriculum: {
      review(rows) {
        difficulties(rows);
        return [];
      },
      open: (rows) => ({
        choose(count, next, step) {
          report(options, step);
          const all = difficulties(rows);
          return drawByChance(count, next, (index) => weightAt(all[index], options, step));
        },
      }),
    },
  };
}

/** A row's difficulty is known only once it has been answered, so its weight goes on those answers' advantages. */
function byPassRate(options: EasyOptions): Partial<Slots> {
  const wrong = new WeakMap<Prompt, number>();
  return {
    // Before any selection, which would distort it.
    score: [
      (group) =>
        void wrong.set(group.prompt, mean(gradedOf(group).map((one) => Number(!one.isSuccess))) ?? 0),
    ],
    modify: [
      (groups, step) => {
        report(options, step);
        for (const { prompt, rollouts } of groups) {
          const weight = weightAt(wrong.get(prompt) ?? 0, options, step);
          for (const rollout of rollouts) rollout.advantages = rollout.advantages.map((one) => one * weight);
        }
      },
    ],
  };
}

export const easyFirst = defineComponent({
  options: easyOptions,
  role: 'curriculum',
  create(options, _, where) {
    if (options.difficulty) return byColumn(options.difficulty, options, where);
    if (!options.easyToHard) return byPassRate(options);
    const problem =
      'easyToHard would do nothing, as difficulty is measured. Set difficulty to a column, or remove it.';
    throw new OptionError(where, ['easyToHard'], problem);
  },
});

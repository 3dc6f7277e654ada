/** SRPO passes over the rows that are solved, and RCS turns once to those that are not. */
import { z } from 'zod';
import type { Rows } from '../../../data/rows';
import { scaleOf } from '../../../rewards/check/scale';
import type { Group } from '../../../rollouts/rollout';
import { OptionError, suggest } from '../../../shared/options';
import { remembered } from '../../../shared/remembered';
import { defineComponent, type Task } from '../../slots';
import { unlessRounding } from '../numbers';
import {
  byHistory,
  lengthCautions,
  MASTERED,
  switchOptions,
  WAS_MASTERED,
  type Phase,
  type Schedule,
} from './history';
import { sourceNeeds, sourceOf, sourceOption, valueSchema } from './sources';

const SUGGESTED_SOURCES = 20;

/** 1 for each row of the `wanted` sources. */
function rowsFrom(
  rows: Rows,
  wanted: readonly string[],
  source: string | undefined,
  where: string,
): Uint8Array {
  const names = new Set<string>();
  const flags = Uint8Array.from({ length: rows.length }, (_, index) => {
    const name = sourceOf(rows.at(index), source);
    if (wanted.includes(name) || names.size < SUGGESTED_SOURCES) names.add(name);
    return Number(wanted.includes(name));
  });
  const unknown = wanted.find((name) => !names.has(name));
  const hint = source === undefined ? ' To go by a column, set source.' : '';
  if (unknown !== undefined)
    throw new OptionError(
      where,
      ['first'],
      `no row is from "${unknown}". ${suggest(unknown, [...names])}${hint}`,
    );
  if (!flags.includes(0))
    throw new OptionError(
      where,
      ['first'],
      'every row is among the first. Name fewer sources, or remove it.',
    );
  return flags;
}

export const historyResampling = defineComponent({
  options: {
    first: z
      .array(valueSchema)
      .min(1)
      .optional()
      .describe('The sources that a first phase trains on alone, such as the hard rows or one dataset.'),
    source: sourceOption,
    ...switchOptions,
    readmit: z
      .number()
      .min(0)
      .lt(1)
      .default(0.1)
      .describe('The chance that a row whose answers were all right is tried again when it next comes up.'),
  },
  role: 'curriculum',
  create(options, task, where) {
    const { readmit, first, source } = options;
    const idle = (['source', 'switchAt', 'switchPatience'] as const).find(
      (key) => options[key] !== undefined,
    );
    if (!first && idle) {
      const problem = `${idle} would do nothing, as there is one phase. Name the sources of a first one under first, or remove it.`;
      throw new OptionError(where, [idle], problem);
    }
    const firstRows = first && remembered((rows: Rows) => rowsFrom(rows, first, source, where));
    const phaseOf = (wants: (index: number) => boolean): Phase => ({
      wants,
      chances: (marks) => (index) => Number(wants(index)) * (marks[index] & MASTERED ? readmit : 1),
    });
    function scheduleOf(rows: Rows): Schedule {
      const flags = firstRows?.(rows);
      return {
        ...options,
        isMastered: ({ rollouts }) => rollouts.every(({ isSuccess }) => isSuccess),
        first: flags && phaseOf((index) => flags[index] === 1),
        last: phaseOf(() => true),
        ending:
          'Every row’s latest answers were all right, so SRPO has nothing left to train on. The stage ends here, and keeps what it has learnt.',
      };
    }
    return {
      rowNeeds: sourceNeeds(source),
      curriculum: {
        review: (rows, length) => lengthCautions(scheduleOf(rows), rows, length),
        open: (rows, memory) => byHistory(scheduleOf(rows), rows, memory, task),
      },
    };
  },
});

/** No answer can score above full marks, so a group's total is below G times those unless every answer has them. */
function hasFullMarks({ prompt, rollouts }: Group, { reward }: Task): boolean {
  const { parts = [] } = reward?.own?.(prompt.row.item) ?? reward ?? {};
  return rollouts.every(
    ({ grade }) => grade?.status === 'ok' && unlessRounding(scaleOf(parts, grade).ceiling - grade.score) <= 0,
  );
}

/** What gives the easy rows `share` of the draws. None is drawn more often than a hard one. */
const easyChance = (share: number, easy: number, hard: number): number =>
  Math.min(1, (share * hard) / ((1 - share) * Math.max(1, easy)));

export const hardRows = defineComponent({
  options: {
    easyShare: z
      .number()
      .min(0)
      .lt(1)
      .default(0.2)
      .describe('The share of the second phase’s prompts that are easy rows, against forgetting.'),
    ...switchOptions,
  },
  role: 'curriculum',
  create(options, task) {
    const isHard = (mark: number): boolean => !(mark & WAS_MASTERED);
    const schedule: Schedule = {
      ...options,
      isMastered: (group) => hasFullMarks(group, task),
      first: { wants: () => true, chances: () => () => 1 },
      last: {
        wants: (_, mark) => isHard(mark),
        chances(marks) {
          const hard = marks.reduce((count, mark) => count + Number(isHard(mark)), 0);
          const chance = easyChance(options.easyShare, marks.length - hard, hard);
          return (index) => (isHard(marks[index]) ? 1 : chance);
        },
      },
      ending:
        'No hard row is left, as the latest answers to each had full marks. The stage ends here, and keeps what RCS has learnt.',
    };
    return {
      curriculum: {
        review: (rows, length) => lengthCautions(options, rows, length),
        open: (rows, memory) => byHistory(schedule, rows, memory, task),
      },
    };
  },
});

/** DUMP: sources are drawn by how much their latest answers had to teach, and by how little they have been tried. */
import { z } from 'zod';
import { NumberList } from '../../../data/number-list';
import type { Rows } from '../../../data/rows';
import { gradedOf } from '../../../rollouts/rollout';
import { OptionError } from '../../../shared/options';
import { uniform } from '../../../shared/random';
import { remembered } from '../../../shared/remembered';
import { mean, softmax, sum } from '../../../shared/statistics';
import type { Choice, Scheduler } from '../../curriculum';
import { defineComponent } from '../../slots';
import { zScores } from '../numbers';
import { sourceNeeds, sourceOf, sourceOption } from './sources';

/** Each has curves of its own. */
const MOST_SOURCES = 32;
const MEMORY = 'sources';

const banditOptions = {
  source: sourceOption,
  minShare: z
    .number()
    .min(0)
    .max(0.5)
    .default(0)
    .describe('The least chance that any source has of giving a prompt.'),
  sourceTemperature: z
    .number()
    .positive()
    .default(0.1)
    .describe('Lower puts more of the prompts on the source with most to teach.'),
  window: z
    .number()
    .int()
    .min(1)
    .max(2000)
    .default(300)
    .describe('How many of a source’s latest answers tell what it has to teach.'),
};

type BanditOptions = z.output<z.ZodObject<typeof banditOptions>>;

interface Source {
  name: string;
  /** Its rows' places among the stage's. */
  members: NumberList;
}

interface Tally {
  prompts: number;
  answers: number;
  /** The absolute advantages of its latest answers. */
  latest: number[];
}

export function ucbScores(sources: readonly { learnability: number; answers: number }[]): number[] {
  const total = Math.max(1, sum(sources.map(({ answers }) => answers)));
  return sources.map(
    ({ learnability, answers }) => learnability + Math.sqrt((2 * Math.log(total + 1)) / (answers + 1)),
  );
}

export function sharesOf(scores: readonly number[], temperature: number, least = 0): number[] {
  const shares = softmax(scores.map((score) => score / temperature));
  return shares.map((share) => least + (1 - least * scores.length) * share);
}

function sourcesIn(rows: Rows, { source, minShare }: BanditOptions, where: string): Source[] {
  const refuse = (option: string, problem: string): never => {
    throw new OptionError(where, [option], problem);
  };
  const found = new Map<string, NumberList>();
  for (let index = 0; index < rows.length; index++) {
    const name = sourceOf(rows.at(index), source);
    const members = found.get(name) ?? new NumberList();
    members.push(index);
    if (found.set(name, members).size > MOST_SOURCES)
      refuse(
        'source',
        `the rows come from more than ${MOST_SOURCES} sources, which is DUMP’s limit. Set source to a column with fewer values.`,
      );
  }
  const names = [...found.keys()];
  if (names.length < 2)
    refuse(
      'source',
      `DUMP chooses among sources, and every row is from "${names[0]}". Set source to a column that tells kinds of row apart, such as "{{ item.level }}", or give the stage several datasets.`,
    );
  if (minShare * names.length > 1)
    refuse(
      'minShare',
      `${names.length} sources cannot each have a share of ${minShare}. Lower minShare to ${Math.floor(1000 / names.length) / 1000} or less.`,
    );
  return [...found].map(([name, members]) => ({ name, members }));
}

function bandit(
  sources: readonly Source[],
  memory: Map<string, unknown>,
  { minShare, sourceTemperature, window }: BanditOptions,
): Scheduler<Choice & { source: number }> {
  const tallies = (): Tally[] =>
    (memory.get(MEMORY) as Tally[] | undefined) ??
    sources.map(() => ({ prompts: 0, answers: 0, latest: [] }));
  function shares(): number[] {
    const known = tallies().map(({ answers, latest }) => ({ answers, learnability: mean(latest) ?? 0 }));
    return sharesOf(ucbScores(known), sourceTemperature, minShare);
  }
  return {
    choose(count, next) {
      const chances = shares();
      return Array.from({ length: count }, () => {
        const { key } = next();
        let [source, left] = [0, uniform(key, 0)];
        while (source < chances.length - 1 && left >= chances[source]) left -= chances[source++];
        const { members } = sources[source];
        return { source, index: members.at(Math.floor(uniform(key, 1) * members.length)) };
      });
    },
    observe(outcomes, step) {
      const [chances, all] = [shares(), tallies()];
      for (const { choice, group } of outcomes) {
        // GRPO's, whatever the stage trains on: the temperature is meant for their scale, and they are 0 where there is nothing to learn.
        const advantages = zScores(gradedOf(group).map(({ reward }) => reward));
        const tally = all[choice.source];
        tally.prompts++;
        tally.answers += advantages.length;
        tally.latest = [...tally.latest, ...advantages.map(Math.abs)].slice(-window);
      }
      memory.set(MEMORY, all);
      step.report(Object.fromEntries(sources.map(({ name }, i) => [`Share of ${name}`, chances[i]])));
      for (const [i, { name, members }] of sources.entries())
        step.report({ [`Draws for each row of ${name}`]: all[i].prompts / members.length });
    },
  };
}

export const sourceBandit = defineComponent({
  options: banditOptions,
  role: 'curriculum',
  create(options, _, where) {
    const sources = remembered((rows: Rows) => sourcesIn(rows, options, where));
    return {
      rowNeeds: sourceNeeds(options.source),
      curriculum: {
        review(rows) {
          const sizes = sources(rows).map(({ name, members }) => `${name} (${members.length})`);
          return [`DUMP chooses among these sources, with their rows: ${sizes.join(', ')}.`];
        },
        open: (rows, memory) => bandit(sources(rows), memory, options),
      },
    };
  },
});

/** One task and seed on both sides. Each finished piece of work is kept, so a repeated command does what is missing. */
import { existsSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../src/shared/errors';
import type { Recipe } from '../../src/shared/recipe';
import { planWithRequest } from '../../src/training/run-request';
import { KeptParts } from '../step/kept';
import type { Pair } from './compare';
import type { Planned, Step } from './curve';
import { replay } from './replay';
import { scoreAdapters } from './trl-score';
import { trainInTrl } from './trl-train';
import { trainInWhetstone } from './whetstone-train';

export const PARTS = ['trl', 'whetstone', 'replay'] as const;
export type Part = (typeof PARTS)[number];

export interface PairOptions {
  out: string;
  /** The others are read if they are there. */
  run: readonly Part[];
  again?: boolean;
}

function showStep({ step, seconds, reward, loss }: Step): void {
  const figure = reward === undefined ? `loss ${loss?.toFixed(4)}` : `reward ${reward.toFixed(2)}`;
  console.error(`  step ${step}: ${figure}, ${seconds.toFixed(1)} s`);
}

export async function runPair(name: string, recipe: Recipe, { out, run, again }: PairOptions): Promise<Pair> {
  const { model, seed, stages, evaluateEvery } = recipe;
  const conditions = { processor: cpus()[0].model, model, seed, stages, evaluateEvery };
  async function piece<T>(part: Part, suffix: string, measure: () => Promise<T>): Promise<T | undefined> {
    const file = `${name}-${suffix}`;
    const wanted = run.includes(part);
    if (!wanted && !existsSync(join(out, `${file}.json`))) return undefined;
    return new KeptParts(conditions, out, wanted && again).part(file, measure);
  }
  let planned: Promise<Planned> | undefined;
  const planOnce = (): Promise<Planned> => (planned ??= planWithRequest(recipe, {}));

  const adapters = join(out, name, 'trl');
  const training = await piece('trl', 'trl', async () =>
    trainInTrl((await planOnce()).plan, adapters, showStep),
  );
  const heldout = await piece('trl', 'trl-heldout', async () => scoreAdapters(await planOnce(), adapters));
  return {
    seed,
    trl: training && heldout && { steps: training.steps, heldout },
    versions: training?.versions,
    whetstone: await piece('whetstone', 'whetstone', () =>
      trainInWhetstone(recipe, join(out, name, 'whetstone'), showStep),
    ),
    replay: await piece('replay', 'replay', async () => {
      if (!training) throw new InputError(`${name} has no TRL run to replay. Add trl to --run.`);
      return replay(await planOnce(), training.answers);
    }),
  };
}

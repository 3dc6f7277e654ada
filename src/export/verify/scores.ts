/** The reward or loss of each model on the same rows, and what the export loses of it. */
import { gradeAnswers } from '../../evaluation/grading';
import { rewardHost } from '../../evaluation/reward-host';
import type { Reward } from '../../rewards';
import type { Policy } from '../../rollouts/generate';
import type { Rollout } from '../../rollouts/rollout';
import { InputError } from '../../shared/errors';
import type { Scores } from '../../shared/export';
import type { Precision } from '../../shared/precision';
import type { Grade } from '../../shared/run';
import { allEqual, standardDeviation, sum } from '../../shared/statistics';
import type { Answers } from './answers';
import type { Remarks } from './remarks';
import type { Trial } from './trial';

/** One for each prompt. Null where the reward failed. */
export type RowScores = (number | null)[];

/** If none of this many answers can be graded, the rest are not sent to wait on the same fault. */
const FIRST_TRIES = 4;

/** Scores answers. One that two models give is graded once, so a judge is neither paid twice nor a source of noise. */
export class Scorer {
  private readonly grades = new Map<string, Grade | null>();
  private reward: Reward | null;

  constructor(
    private readonly trial: Trial,
    private readonly remarks: Remarks,
  ) {
    this.reward = trial.reward;
  }

  /** `policy` is the run's own model, which some rewards sample from. */
  async score({ rollouts, losses }: Answers, policy: Policy): Promise<RowScores> {
    if (this.reward && this.grades.size === 0) await this.tryOut(this.reward, rollouts, policy);
    if (!this.reward) return losses ?? rollouts.map(() => null);
    return (await this.grade(this.reward, rollouts, policy)).map((grade) => grade?.score ?? null);
  }

  private grade(reward: Reward, rollouts: readonly Rollout[], policy: Policy): Promise<(Grade | null)[]> {
    return Promise.all(
      rollouts.map(async (rollout, row) => {
        const key = `${row} ${rollout.tokens.join()}`;
        if (!this.grades.has(key)) {
          await gradeAnswers(reward, { prompt: this.trial.prompts[row], rollouts: [rollout] }, policy);
          this.grades.set(key, rollout.grade);
        }
        return this.grades.get(key) ?? null;
      }),
    );
  }

  private async tryOut(reward: Reward, rollouts: readonly Rollout[], policy: Policy): Promise<void> {
    let fault: string | undefined;
    try {
      await reward.prepare(rewardHost(), policy.signal);
      const grades = await this.grade(reward, rollouts.slice(0, FIRST_TRIES), policy);
      if (grades.some((grade) => grade?.status === 'ok')) return;
      fault = grades[0]?.parts.find(({ score }) => score === null)?.reason;
    } catch (error) {
      policy.signal?.throwIfAborted();
      if (!(error instanceof InputError)) throw error;
      fault = error.message;
    }
    this.reward = null;
    this.remarks.notes.push('The reward could not be computed, so answers were compared but not scored.');
    if (fault) this.remarks.details.push(fault);
  }
}

/** Student's t at 97.5%, by degrees of freedom. Past the table, the formula is within 0.01. */
function studentT(degrees: number): number {
  return [12.71, 4.3, 3.18, 2.78, 2.57].at(degrees - 1) ?? 1.96 + 2.4 / degrees + 3 / degrees ** 2;
}

/** `range` is that of all the scores, and so the most that a row is known to be able to lose. */
function marginOf(losses: readonly number[], range: number): number | null {
  const { length } = losses;
  if (length < 2 || range === 0) return null;
  // Rows that all tie have no spread, yet this share of all rows could be unlike them and missed 1 time in 20.
  if (allEqual(losses)) return range * (1 - 0.05 ** (1 / length));
  return (studentT(length - 1) * standardDeviation(losses)) / Math.sqrt(length);
}

export interface ModelScores extends Record<'base' | 'checkpoint' | 'export', RowScores> {
  asTrained?: { precision: Precision; scores: RowScores };
}

export function summarise(measure: Scores['measure'], all: ModelScores): Scores | null {
  const { base, checkpoint, export: exported, asTrained } = all;
  const columns = [base, checkpoint, exported, ...(asTrained ? [asTrained.scores] : [])];
  const rows = [...checkpoint.keys()].filter((row) => columns.every((scores) => scores[row] !== null));
  if (rows.length === 0) return null;
  const meanOf = (scores: RowScores): number => sum(rows.map((row) => scores[row] ?? 0)) / rows.length;
  const [better, worse] = measure === 'reward' ? [checkpoint, exported] : [exported, checkpoint];
  const losses = rows.map((row) => (better[row] ?? 0) - (worse[row] ?? 0));
  const seen = columns.flatMap((scores) => rows.map((row) => scores[row] ?? 0)).sort((a, b) => a - b);
  return {
    measure,
    rows: rows.length,
    base: meanOf(base),
    checkpoint: meanOf(checkpoint),
    export: meanOf(exported),
    ...(asTrained && { asTrained: { precision: asTrained.precision, score: meanOf(asTrained.scores) } }),
    lost: sum(losses) / rows.length,
    margin: marginOf(losses, seen[seen.length - 1] - seen[0]),
  };
}

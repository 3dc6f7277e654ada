/** What the figures of a comparison mean. */
import type { Scores, Verification } from '../../shared/export';
import { figure, lostText } from '../../shared/export-text';
import { wholePercent } from '../../shared/figures';
import { ROUNDING, type Agreement } from './compare';
import { Mismatch } from './remarks';

/** A mean gap of 1 makes a typical token nearly three times as likely in one model as in the other. */
const FAR_GAP = 1;
/** A change of loss that is certain may still be too small to matter. */
const SLIGHT_LOSS = 0.05;

export interface Judgement extends Pick<Verification, 'verdict' | 'summary'> {
  warnings: string[];
}

function actsLikeBase({ learnt, learntError }: Agreement): boolean {
  return learnt !== null && learnt + 2 * learntError < 0.5;
}

function harms(agreement: Agreement, scores: Scores | null, count: number): string[] {
  const { stopped, logprobGap, learnt } = agreement;
  const found: string[] = [];
  if (actsLikeBase(agreement))
    found.push(
      `It acts like its base: it has ${wholePercent(Math.max(0, learnt ?? 0))} of what training changed.`,
    );
  if (stopped.export <= stopped.checkpoint / 2 && stopped.checkpoint - stopped.export >= Math.min(3, count))
    found.push(
      `It fails to stop: ${stopped.export} of ${count} answers ended, against the checkpoint's ${stopped.checkpoint}.`,
    );
  if (
    scores &&
    scores.margin !== null &&
    scores.lost > Math.max(scores.margin, scores.measure === 'loss' ? SLIGHT_LOSS : 0)
  )
    found.push(lostText(scores));
  if (logprobGap.mean > FAR_GAP)
    found.push(
      `It is far from the checkpoint: log-probabilities differ by ${figure(logprobGap.mean)} on average.`,
    );
  return found;
}

/** What is amiss with the checkpoint itself, and so with any export of it. */
function doubts({ learnt, stopped }: Agreement, scores: Scores | null): string[] {
  const found: string[] = [];
  if (learnt === null)
    found.push('The checkpoint answers just as its base does: training changed nothing on these prompts.');
  else if (
    scores &&
    (scores.measure === 'reward' ? scores.checkpoint < scores.base : scores.checkpoint > scores.base)
  )
    found.push(
      'On these rows the checkpoint scores worse than its base. Compare on more rows, or try another checkpoint.',
    );
  if (stopped.checkpoint === 0)
    found.push(
      "None of the checkpoint's answers ended before the token limit, so the export may run on too.",
    );
  return found;
}

/** Throws a Mismatch for a difference that no rounding, of the files or for want of memory, accounts for. */
export function judge(
  agreement: Agreement,
  scores: Scores | null,
  rounding: 'none' | 'files' | 'memory',
): Judgement {
  const { identical, nearTies, differing, logprobGap, change, learnt } = agreement;
  const count = identical + differing.length;
  if (!Number.isFinite(logprobGap.mean)) throw new Mismatch('its log-probabilities are not finite');
  const answers = `${identical} of ${count} answers are the checkpoint's, token for token`;
  const warnings = doubts(agreement, scores);
  if (nearTies === differing.length && logprobGap.max < ROUNDING) {
    const rest = nearTies > 0 ? '; the rest part where two tokens were as good as tied' : '';
    return {
      verdict: 'same',
      summary: `The export is the model that was trained: ${answers}${rest}.`,
      warnings,
    };
  }
  if (rounding === 'none') {
    const likeness = actsLikeBase(agreement) ? 'it acts like its base: ' : '';
    throw new Mismatch(
      `${likeness}${answers}, and log-probabilities differ by up to ${figure(logprobGap.max)}`,
    );
  }

  const remedy =
    rounding === 'files' ? 'Choose a more exact number type.' : 'Export with more memory free to be sure.';
  const harm = harms(agreement, scores, count);
  if (harm.length > 0) {
    const summary = `The export is worse than the checkpoint: ${answers}. ${remedy}`;
    return { verdict: 'worse', summary, warnings: [...harm, ...warnings] };
  }
  if (learnt !== null && logprobGap.mean > change)
    warnings.unshift(`Rounding changed the model more than training did. ${remedy}`);
  const effect = scores
    ? 'these rows show no harm beyond their noise'
    : 'what that costs could not be scored';
  const summary = `The export is close to the checkpoint: ${answers}. Rounding shows, and ${effect}.`;
  return { verdict: 'close', summary, warnings };
}

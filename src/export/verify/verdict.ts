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

/** How much better the checkpoint is than its base. */
function gainOf({ measure, base, checkpoint }: Scores): number {
  return measure === 'reward' ? checkpoint - base : base - checkpoint;
}

/** Why these rows could not rule out the loss of all that training gained, if they could not. */
function blindness(scores: Scores | null): string | undefined {
  if (!scores) return 'Nothing could be scored';
  if (gainOf(scores) <= 0)
    return 'On these rows the checkpoint is no better than its base, so there was no gain to lose';
  if (scores.margin !== null && Math.max(0, scores.lost) + scores.margin < gainOf(scores)) return undefined;
  return 'The noise of so few rows could hide the loss of all that training gained (--rows compares on more)';
}

function isSuspect({ identical, nearTies, differing }: Agreement, scores: Scores | null): boolean {
  if (differing.length - nearTies > identical + nearTies) return true;
  return scores?.measure === 'reward' && scores.lost > 0 && scores.lost >= gainOf(scores) / 2;
}

function effectOf(scores: Scores | null): string {
  if (!scores) return 'what that costs could not be scored';
  return scores.margin !== null && scores.lost > scores.margin
    ? 'the loss rose only slightly'
    : 'these rows show no harm beyond their noise';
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
  else if (scores && gainOf(scores) < 0)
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

  const remedy = rounding === 'files' ? 'choose a more exact number type' : 'export with more memory free';
  const harm = harms(agreement, scores, count);
  if (harm.length > 0) {
    const summary = `The export is worse than the checkpoint: ${answers}. For a truer result, ${remedy}.`;
    return { verdict: 'worse', summary, warnings: [...harm, ...warnings] };
  }
  if (learnt !== null && logprobGap.mean > change)
    warnings.unshift(`Rounding changed the model more than training did. For a truer result, ${remedy}.`);
  const reason = isSuspect(agreement, scores) && blindness(scores);
  if (reason) {
    const summary =
      `The comparison cannot tell whether the export is as good as the checkpoint: ${answers}. ${reason}. ` +
      `Try it on prompts of your own before you rely on it, or ${remedy}.`;
    return { verdict: 'unsure', summary, warnings };
  }
  const summary = `The export is close to the checkpoint: ${answers}. Rounding shows, and ${effectOf(scores)}.`;
  return { verdict: 'close', summary, warnings };
}

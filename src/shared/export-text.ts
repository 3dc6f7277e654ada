/** The figures of an export's comparison in words, for the command line, the model card and the app. */
import type { Scores, Verification } from './export';
import { wholePercent } from './figures';

const SOURCES = {
  heldout: 'held-out rows',
  training: 'training rows',
  recorded: 'prompts recorded in training',
  general: 'general questions',
};

/** Three decimals, or two digits of a smaller number. */
export function figure(value: number): string {
  return value === 0 || Math.abs(value) >= 0.001 ? value.toFixed(3) : value.toExponential(1);
}

export function lostText({ measure, lost, margin, rows }: Scores): string {
  if (lost === 0) {
    return margin === null
      ? `The ${measure} did not change, but these rows give no interval.`
      : `The ${measure} did not change, to within ${figure(margin)} (95% interval) on ${rows} rows.`;
  }
  const size = `${figure(Math.abs(lost))}${margin === null ? '' : ` ± ${figure(margin)}`}`;
  const change = `The ${measure} ${lost > 0 === (measure === 'reward') ? 'fell' : 'rose'} by ${size}`;
  if (margin === null) return `${change}, on a single row.`;
  return `${change} (95% interval), which is ${Math.abs(lost) > margin ? 'beyond' : 'within'} the noise of ${rows} rows.`;
}

/** Pairs of a label and its value. */
export function verificationRows(verification: Verification): [string, string][] {
  const { reader, prompts, identical, nearTies, stopped, logprobGap, learnt, scores } = verification;
  const rows: [string, string][] = [
    ['Read back by', reader],
    ['Compared on', `${prompts.used} of ${prompts.available} ${SOURCES[prompts.source]}`],
    ['Prompt ids and stop tokens', 'the same'],
    [
      'Identical greedy answers',
      `${identical} of ${prompts.used}${nearTies > 0 ? `, and ${nearTies} more up to a near-tie` : ''}`,
    ],
    ['Answers that stop', `${stopped.export} (checkpoint: ${stopped.checkpoint})`],
    ['Log-probability gap', `mean ${figure(logprobGap.mean)}, largest ${figure(logprobGap.max)}`],
  ];
  if (learnt !== null) rows.push(["Training's change kept", wholePercent(learnt)]);
  if (!scores) return rows;
  const { measure, base, checkpoint, asTrained } = scores;
  const name = measure === 'reward' ? 'Reward' : 'Loss';
  rows.push([
    name,
    `base ${figure(base)}, checkpoint ${figure(checkpoint)}, export ${figure(scores.export)}`,
  ]);
  if (asTrained)
    rows.push([`${name} as trained`, `${figure(asTrained.score)}, on ${asTrained.precision} weights`]);
  if (verification.verdict !== 'same')
    rows.push([measure === 'reward' ? 'Reward lost' : 'Loss added', lostText(scores)]);
  return rows;
}

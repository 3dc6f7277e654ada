import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Sampler } from '../../src/engine/sampler/sampler';
import { createReward } from '../../src/rewards';
import { holdingDeadlines, withDeadline } from '../../src/rewards/deadline';
import { rewardScores } from '../../src/training/components/reward-scores';
import { scoredGroups } from '../../src/training/scored-groups';
import { startJudge } from '../support/mock-judge';
import { END, ids, project, rowsOf } from './project';

function gate() {
  let open;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}

/** Fails a turn after the signal aborts, as work that has to tidy up does. */
async function untilStopped(signal: AbortSignal, onEnd: () => void) {
  while (!signal.aborted) await nextTurn();
  await nextTurn();
  onEnd();
  throw signal.reason;
}

test('a group reaches the endpoint while another is being sampled, and keeps its place', async () => {
  const events = [];
  const asked = gate();
  const { url } = await startJudge(({ body }) => {
    const text = body.sample.output_text;
    events.push(`scored ${text}`);
    if (text === 'd') asked.open();
    return { body: 'abcd'.indexOf(text) / 4 };
  });
  const spy = vi.spyOn(Sampler.prototype, 'sample').mockImplementation(async (_, __, { onFinish }) => {
    const samples = [...'abcd'].map((text) => ({
      tokens: [...ids(text), END],
      logprobs: [0, 0],
      entropies: [0, 0],
      stop: 'end-token',
    }));
    for (const index of [3, 0, 2, 1]) {
      if (index === 1) await asked.opened;
      events.push(`ended ${'abcd'[index]}`);
      onFinish(index, samples[index]);
    }
    return samples;
  });
  onTestFinished(() => spy.mockRestore());

  const reward = [{ type: 'http', url, concurrency: 1 }];
  const { groups, steps } = await project(rowsOf({ fig: 'a', pear: 'b' }), { reward }).run([
    { method: 'grpo', steps: 1, prompts: 2, answers: 2, maxTokens: 4 },
  ]);
  // The brief reward check asks too, about other texts.
  expect(events.filter((event) => / [a-d]$/.test(event)).slice(-8)).toEqual([
    ...['ended d', 'ended a', 'ended c', 'scored c', 'scored d'],
    ...['ended b', 'scored a', 'scored b'],
  ]);
  expect(groups(1).map(({ answers }) => answers.map(({ text, grade }) => `${text} ${grade.score}`))).toEqual([
    ['a 0', 'b 0.25'],
    ['c 0.5', 'd 0.75'],
  ]);
  const { sample, score, learn } = steps[0].phases;
  expect(sample + score + learn).toBeCloseTo(steps[0].seconds, 3);
});

/** Two groups, of which the first is whole before `rest` is awaited. */
function twoGroups({ rest, score, signal = undefined, ...more }) {
  const groups = [{ name: 'first' }, { name: 'second' }];
  async function rollOut(_, policy, __, onGroup) {
    onGroup?.(groups[0]);
    await rest(policy.signal);
    return groups;
  }
  return scoredGroups({ rollOut, score, ...more }, [], { policy: { signal }, progress: 0 }, 0);
}

test.each([
  [false, ['grade first', 'shape first', 'sampled', 'grade second', 'shape second']],
  [true, ['sampled', 'grade first', 'grade second', 'shape first', 'shape second']],
])('with scoreAfterSampling %s, each group passes once through the scores in order', async (late, order) => {
  const events = [];
  await twoGroups({
    scoreAfterSampling: late,
    rest: () => nextTurn().then(() => events.push('sampled')),
    score: ['grade', 'shape'].map((what) => (group) => void events.push(`${what} ${group.name}`)),
  });
  expect(events).toEqual(order);
});

test.each([
  ['the sampler', ['scoring']],
  ['a score', ['sampling']],
  ['the user', ['sampling', 'scoring']],
])('when %s ends the step, its reason is thrown after all other work has ended', async (culprit, others) => {
  const ended = [];
  const reason = new Error(culprit);
  const stop = new AbortController();
  const work = (name, signal) =>
    others.includes(name) ? untilStopped(signal, () => ended.push(name)) : Promise.reject(reason);
  const step = twoGroups({
    signal: stop.signal,
    rest: (signal) => work('sampling', signal),
    score: [(_, { policy }) => work('scoring', policy.signal)],
  });
  if (culprit === 'the user') stop.abort(reason);
  await expect(step).rejects.toBe(reason);
  expect(ended.toSorted()).toEqual(others);
});

const remote = { url: 'http://127.0.0.1:1', model: 'm' };

test.each([
  [{ type: 'label', reference: 'a' }, false],
  [{ type: 'judge', question: 'Good?', judge: remote }, false],
  [{ type: 'judge', question: 'Good?', judge: './model' }, true],
  [{ type: 'embedding', reference: 'a', embedder: './model' }, true],
  [{ type: 'online-rubrics', criteria: ['Is kind'], judge: remote }, true],
])('whether %j waits for the end of sampling is %s', (part, expected) => {
  expect(rewardScores.create({}, { reward: createReward([part]) }).scoreAfterSampling).toBe(expected);
});

test('a deadline counts from the end of sampling, which keeps the thread from reading replies', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let outcome;
  await holdingDeadlines(async () => {
    const silent = withDeadline(2, new AbortController().signal, () => gate().opened);
    silent.catch((error) => (outcome = error.message));
    await vi.advanceTimersByTimeAsync(60_000);
  });
  await vi.advanceTimersByTimeAsync(1999);
  expect(outcome).toBeUndefined();
  await vi.advanceTimersByTimeAsync(1);
  expect(outcome).toBe('it took more than 2 s.');
});

import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { predictors } from '../../src/engine/learner/micro-batch';
import { Learner } from '../../src/engine/learner/learner';
import { Trace } from '../../src/engine/learner/trace';
import { Sampler } from '../../src/engine/sampler/sampler';
import { sum } from '../../src/shared/statistics';
import { planRun } from '../../src/training/plan';
import { preflight } from '../../src/training/preflight';
import { runWork } from '../../src/training/run/work';
import { resume } from '../../src/training/run/train';
import { agentProject, runsOf, scriptModel, scriptTurns, textOf } from '../agents/rig';
import { refusal } from '../support/scratch-files';
import { CHATML } from '../support/tiny-tokenizer';
import { END, ids, project, readRun, scriptAnswers, watchLearner } from '../training/project';
import { byLine, byMath, creditFor, expectRise, learning, near, sumRows, warmProject } from './rig';
import { taughtOnce } from './sampled-rig';

const rows = [{ prompt: 'q', answer: '1' }];
const oneStep = { steps: 1, prompts: 1, maxTokens: 64, normalise: 'constant' };
const raw = { kl: 0, passes: 1, whiten: false };
const vineppo = { method: 'vineppo', ...raw };
const spo = { method: 'spo', ...raw };
const tree = { ...spo, shape: 'tree', levels: 2, segmentTokens: 2 };

const planned = (stage, settings = {}) =>
  planRun(project(rows, { reward: byMath, ...settings }).recipe([stage]), {});
const said = (run) => run.steps[0].warnings?.join(' ') ?? '';
const sampleCalls = () => vi.mocked(Sampler.prototype.sample).mock.calls;

function spyOn(target, method) {
  const spy = vi.spyOn(target, method);
  onTestFinished(() => spy.mockRestore());
  return spy;
}

/** As `scriptAnswers`. An answer is its text, or that with each token's probability, which is otherwise a half. */
function scriptUnsure(...batches) {
  spyOn(Sampler.prototype, 'sample').mockImplementation(async (_, requests) => {
    const batch = batches.shift() ?? [];
    expect(requests).toHaveLength(batch.length);
    return batch.map((one) => {
      const [text, probabilities = []] = typeof one === 'string' ? [one] : one;
      const tokens = [...ids(text), END];
      const logprobs = tokens.map((_, t) => Math.log(probabilities[t] ?? 0.5));
      return { tokens, logprobs, entropies: tokens.map(() => 0), stop: 'end-token' };
    });
  });
}

/** An answer is right if it ends in 1, and cannot be graded if it has a question mark. */
const fragile = [
  {
    type: 'javascript',
    source:
      'function grade(sample) { const text = sample.output_text; if (text.includes("?")) throw new Error("puzzled"); return Number(text.endsWith("1")); }',
  },
];

/** What reached the learner, by text, times the step's `denominator`. */
async function taught(stage, denominator: number) {
  const trained = watchLearner();
  const run = await project(rows, { reward: fragile }).run([{ ...oneStep, ...stage }]);
  const credit = trained.map(({ text, coefficients }) => [
    text,
    coefficients.map((c) => -c * denominator + 0),
  ]);
  return { ...run, answers: run.groups(1)[0].answers, credit: Object.fromEntries(credit) };
}

/** The reward rises, and the learner needs no forward pass for it. */
async function expectTracedRise(stage, settings = {}) {
  await warmProject();
  const find = spyOn(Trace.prototype, 'find');
  await expectRise(stage, settings);
  expect(new Set(find.mock.results.map(({ value }) => value !== undefined))).toEqual(new Set([true]));
}

describe('continuations', () => {
  test('keep the sampled ids, share the limit, and are neither traced nor sampled twice for a prefix', async () => {
    const sample = spyOn(Sampler.prototype, 'sample');
    const warm = await warmProject();
    sample.mockClear();
    const run = await warm.run([
      { ...learning, ...vineppo, steps: 1, answers: 8, continuations: 3, temperature: 1 },
    ]);
    const { answers } = run.groups(1)[0];
    expect(sample).toHaveBeenCalledTimes(2);
    const [[, [{ prompt }]], [, requests, { trace }]] = sample.mock.calls;
    expect(trace).toBeUndefined();
    const prefixes = answers.flatMap(({ tokens, steps }) =>
      steps.slice(1).map(({ start }) => tokens.slice(0, start).join()),
    );
    expect(new Set(prefixes).size).toBeLessThan(prefixes.length);
    expect(requests.map((request) => request.prompt.slice(prompt.length).join())).toEqual(
      [...new Set(prefixes)].flatMap((prefix) => [prefix, prefix, prefix]),
    );
    for (const request of requests)
      expect(request.prompt.length + request.maxTokens).toBe(prompt.length + 10);
    const samples = (await Promise.all(sample.mock.results.map(({ value }) => value))).flat();
    expect(run.steps[0].sampledTokens).toBe(sum(samples.map(({ tokens }) => tokens.length)));
  });

  test('stop at a stop string that began before the cut', async () => {
    // Each answer stops at 1+1=, and its continuations start from 1+.
    const warm = await warmProject();
    const real = Sampler.prototype.sample;
    const stopWhen = (tokens) => textOf(tokens).endsWith('1+1=');
    const sample = spyOn(Sampler.prototype, 'sample').mockImplementation(
      function (adapter, requests, options) {
        return real.call(this, adapter, requests, { ...options, stopWhen });
      },
    );
    const share = { prefixShare: 0.5, maxPrefixShare: 0.5 };
    await warm.run([{ ...learning, method: 'pppo', steps: 1, answers: 2, temperature: 0.1, ...share }]);
    const rests = await sample.mock.results[1].value;
    expect(rests.map(({ tokens, stop }) => [textOf(tokens), stop])).toEqual(
      Array(8).fill(['1=', 'stop-string']),
    );
  });

  test('go on from within a turn, whose call is then run, and results get no credit', async () => {
    const first = 'x\n<t>b</t>';
    scriptTurns(
      [first, '2'],
      ['1'],
      // From the first line, and then from the second turn.
      ['<t>a</t>', '1'],
      ['2'],
    );
    const trained = watchLearner();
    const run = await agentProject().run([{ ...oneStep, ...vineppo, answers: 2, continuations: 1 }]);
    const prompts = sampleCalls()[1][1].map(({ prompt, maxTokens }) => [textOf(prompt), maxTokens]);
    expect(prompts).toEqual([
      [expect.stringMatching(/x\n$/), 62],
      [expect.stringMatching(/x\n<t>b<\/t>\s*<r>2<\/r>\s*$/), 64 - first.length],
    ]);
    expect(run.groups(1)[0].answers[0].steps.map(({ score }) => score)).toEqual([0, -1, 0]);
    expect(runsOf(trained.find(({ text }) => text.startsWith(first))).filter(([, c]) => c !== 0)).toEqual([
      ['<t>b</t>', 1 / 128],
    ]);
  });

  test('that cannot be graded are left out, and a prefix with none joins the step before it', async () => {
    const run = await creditFor({ ...vineppo, continuations: 2 }, ['a\nb\n0', '0', '?'], {
      later: [['0', '?', '1', '?', '?']],
      reward: fragile,
    });
    expect(byLine('a\nb\n0', run.advantages[0])).toEqual(near([1, -1, -1]));
    expect(run.answers[0].steps[1].reason).toMatch(/^1 of 1 /);
    expect(run.answers[2].steps).toBeUndefined();
    expect(said(run)).toMatch(/Some continuations could not be graded.*puzzled/);
  });

  test('count in the memory plan, but not in the trace', async () => {
    const workOf = async (stage) => runWork(await planned({ prompts: 2, answers: 8, ...stage }), []).work;
    expect(await workOf({ method: 'vineppo' })).toMatchObject({ rows: 2 * 8 * 8 * 9, tracedRows: 16 });
    expect(await workOf({ method: 'pppo' })).toMatchObject({ rows: 2 * 8 * 8, tracedRows: 16 });
    expect(await workOf({ method: 'spo', shape: 'tree' })).toMatchObject({ rows: 16, tracedRows: 16 });
  });

  test('are timed by a preflight, which tries fewer prompts at once', async () => {
    scriptModel((before) => (before.endsWith('a\n') ? '1' : 'a\n0'));
    const stages = [
      { method: 'vineppo', answers: 2, maxTokens: 32 },
      { method: 'sft', response: '{{ item.answer }}' },
      // The limit that the sft stage suggests is too low for it.
      { method: 'brpo', answers: 2, maxTokens: 32 },
    ];
    const report = await preflight(project(rows, { reward: byMath }).recipe(stages));
    expect(
      sampleCalls()
        .slice(2, 4)
        .map(([, requests]) => requests.length),
    ).toEqual([2, 8 + 9]);
    expect(report.stages[0].sampled).toMatchObject({ groups: 16, answers: 32, withSignal: 16 });
    expect(report.stages[2].sampled.groups).toBeGreaterThan(0);
  });

  test('are refused beside a reward that only compares the answers of a group', async () => {
    const reward = [{ type: 'judge-protocol', protocol: 'pairwise', judge: './model' }];
    expect(await refusal(() => planned({ method: 'vineppo' }, { reward }))).toMatch(/protocol: absolute/);
  });
});

describe('vineppo', () => {
  // The other answer and three more value the empty prefix. Then come the first line, and the first two.
  const later = [['1', '0', '0', ...['\n1', '\n1', '\n1', '\n0'], ...['1', '0', '0', '0']]];
  const example = (stage = {}) =>
    creditFor({ ...vineppo, continuations: 4, ...stage }, ['a\nb\n0', '1'], { later });

  test('the worked example reaches the learner', async () => {
    const { advantages, answers } = await example();
    expect(byLine('a\nb\n0', advantages[0])).toEqual(near([0.25, -0.5, -0.25]));
    expect(advantages[1]).toEqual(near([0.75, 0.75]));
    expect(answers[0].steps.map(({ reason }) => reason)).toEqual([
      '2 of 4 continuations were right before it, 3 of 4 after.',
      '3 of 4 continuations were right before it, 1 of 4 after.',
      '1 of 4 continuations were right before it, and the answer was wrong.',
    ]);
  });

  test('it is whitened over the tokens of the step', async () => {
    // Of 0.25, -0.5, -0.25 and 0.75, each twice: the mean is 0.0625 and the deviation 0.5132.
    const { advantages } = await example({ whiten: true });
    expect(byLine('a\nb\n0', advantages[0])).toEqual(near([0.3654, -1.0961, -0.609]));
  });

  test('steps beyond maxPrefixes share their credit', async () => {
    const text = 'a\nb\nc\nd\n0';
    const run = await creditFor({ ...vineppo, continuations: 1, maxPrefixes: 2 }, [text, '0'], {
      later: [['\n1']],
    });
    expect(byLine(text, run.advantages[0])).toEqual(near([1, 1, -1, -1, -1]));
  });

  test('equal rewards give no signal, and single steps a warning', async () => {
    const reward = [{ ...byMath[0], weight: 0.35 }];
    const run = await creditFor({ ...vineppo, continuations: 3 }, Array(8).fill('1'), {
      reward,
      later: [[]],
    });
    expect(run.step.skipped).toBe('no-signal');
    expect(said(run)).toMatch(/Every answer is a single step/);
  });

  test('answers that PODS picked do not value the empty prefix', async () => {
    const stage = { ...vineppo, continuations: 1, with: [{ method: 'pods', trained: 2 }] };
    const { answers } = await creditFor(stage, ['1', '0', '0', '0'], { later: [['0']] });
    expect(answers.flatMap(({ steps = [] }) => steps.map(({ score }) => score))).toEqual([1, 0]);
  });

  test('the reward rises', async () => {
    await expectRise({ method: 'vineppo', continuations: 4, temperature: 1 });
  });
});

describe('spo', () => {
  test('the worked example of a chain reaches the learner, with only unsure tokens in the denominator', async () => {
    const fifths = (right: number) => Array.from({ length: 5 }, (_, i) => (i < right ? ' 1' : ' 0'));
    scriptUnsure(
      [
        ['abc 1', [0.95, 0.5, 0.99, 0.6, 0.7, 0.97]],
        ['0', [1, 1]],
      ],
      [...fifths(2), ...fifths(3)],
    );
    const { credit, answers } = await taught(
      { ...spo, answers: 2, interval: 2, continuations: 5, normalise: 'token' },
      3,
    );
    expect(credit).toEqual({ 'abc 1': near([0, 0.2, 0, 0.2, 0.4, 0]) });
    expect(answers[0].steps.map(({ start }) => start)).toEqual([1, 4]);
  });

  test('a model that is sure of every token is warned of', async () => {
    const run = await creditFor(spo, ['1', '0'], { later: [[]] });
    expect(run.step.skipped).toBe('no-signal');
    expect(said(run)).toMatch(/sure of every token/);
  });

  test('the worked example of a tree trains each segment once, and drops those with no advantage', async () => {
    scriptUnsure(['x 1', 'y 0'], ['0', '3']);
    const { credit, answers, steps } = await taught({ ...tree, answers: 4, normalise: 'token' }, 8);
    expect(credit).toEqual({
      'x 1': near([0.25, 0.25, 0.5, 0.5]),
      'x 0': near([0, 0, -0.5, -0.5]),
      'y 0': near([-0.25, -0.25, 0, 0]),
    });
    expect(steps[0]).toMatchObject({ trainedTokens: 8, reward: 0.25 });
    expect(answers[3].note).toBe('It branches from answer 3 after 2 tokens.');
    expect(answers[1].steps[0].reason).toMatch(
      /0.25 on average before it, and 0.5 after. It is trained in answer 1/,
    );
  });

  test('an answer that ends early is a leaf, and weighs as much as a subtree', async () => {
    scriptUnsure(['1', ['x 1', [0.95]]], ['0']);
    const { credit, steps } = await taught({ ...tree, answers: 4, scaleSiblings: true }, 3 * 64);
    expect(credit).toEqual({ '1': near([1, 1]), 'x 1': near([0, -1, 1, 1]), 'x 0': near([0, 0, -1, -1]) });
    expect(steps[0].reward).toBe(0.75);
  });

  test('a leaf that cannot be graded is no part of the tree', async () => {
    scriptUnsure(['x ?', 'y 0'], ['1', '0']);
    const { credit } = await taught({ ...tree, answers: 4, normalise: 'token' }, 4);
    expect(credit).toEqual({ 'x 1': near([0.5, 0.5, 0, 0]), 'y 0': near([-0.5, -0.5, 0, 0]) });
  });

  test('in an environment a segment is counted in the tokens that the model wrote', async () => {
    const unsure = (...turns) => turns.map((text) => ({ text, logprob: -1 }));
    // The first segment is the call and one more token, and the second answer ends within it.
    scriptTurns(unsure('<t>a</t>', ' 1'), unsure('2'), unsure('2'));
    const trained = watchLearner();
    await agentProject().run([{ ...oneStep, ...tree, answers: 4, segmentTokens: 9 }]);
    expect(
      runsOf(trained.find(({ text }) => text.endsWith('1'))).map(([text, c]) => [
        text.trim(),
        -c * 3 * 64 + 0,
      ]),
    ).toEqual([
      ['<t>a</t>', 0.25],
      ['<r>1</r>', 0],
      ['', 0.25],
      ['1', 0.5],
    ]);
  });

  test('a tree that never branches is warned of', async () => {
    scriptUnsure(['1', '0']);
    expect(said(await taught({ ...tree, answers: 4 }, 1))).toMatch(/no tree branched/);
  });

  test('what does not fit its shape is refused', async () => {
    expect(await refusal(() => planned({ method: 'spo', branches: 3 }))).toMatch(/only for a tree/);
    expect(await refusal(() => planned({ ...tree, interval: 3 }))).toMatch(/only for a chain/);
    expect(await refusal(() => planned({ ...tree, branches: 6 }))).toMatch(/at least 12 answers/);
    expect(await refusal(() => planned({ ...tree, with: ['pods'] }))).toMatch(/depend on each other/);
  });

  test('the reward rises under a chain', async () => {
    await expectRise({ method: 'spo', interval: 1, continuations: 4 });
  });

  test('the reward rises under a tree, whose branches are traced', async () => {
    await expectTracedRise({ method: 'spo', shape: 'tree', segmentTokens: 2, branches: 4 });
  });
});

describe('pppo', () => {
  const pppo = { method: 'pppo', passes: 1 };
  const eighths = (right: number) => Array.from({ length: 8 }, (_, i) => (i < right ? ' 1' : ' 0'));

  test('the worked example reaches the learner, which runs only the prefixes', async () => {
    // With their end tokens these have 20, 20 and 4 tokens.
    const texts = [`${'a'.repeat(17)} 1`, `${'b'.repeat(17)} 0`, 'c 1'];
    scriptAnswers(texts, [...eighths(6), ...eighths(2), ...eighths(2)]);
    const { credit, steps, answers } = await taught({ ...pppo, answers: 3, normalise: 'token' }, 44);
    const start = (advantage, count, length) => near(Array(length).fill(0).fill(advantage, 0, count));
    expect(texts.map((text) => credit[text])).toEqual([
      start(1.1339, 3, 20),
      start(-0.7559, 3, 20),
      start(-0.378, 1, 4),
    ]);
    expect(answers.map(({ steps: [{ score }] }) => score)).toEqual([7, 2, 3]);
    expect(steps[0].trainedTokens).toBe(7);
    const run = vi.mocked(Learner.prototype.forward).mock.calls.flatMap(([, sequences]) => sequences);
    expect(run.map((one) => predictors(one).length - one.start).toSorted()).toEqual([0, 2, 2]);
  });

  test('a reward that is never a pass is warned of', async () => {
    const run = await creditFor({ ...pppo, continuations: 1 }, ['a 0', 'b 0'], { later: [[' 0', ' 0']] });
    expect(said(run)).toMatch(/No answer or continuation scored over half-way/);
  });

  test('the run says when evaluations cannot move the share', async () => {
    const notes = async (settings, stage = {}) =>
      (await planned({ ...pppo, ...stage }, settings)).notes.join(' ');
    const data = { heldout: 'heldout.jsonl' };
    expect(await notes({})).toMatch(/first 15% .* no rows are held out/);
    expect(await notes({ data })).toMatch(/first 20% .* has 1 before its end. Set evaluations to 5/);
    expect(await notes({ data, evaluateEvery: 20 })).not.toMatch(/pppo/);
    expect(await notes({ data }, { budgetTokens: 999 })).toMatch(/a budget may end the stage before any/);
    expect(await notes({ data }, { budgetTokens: 999, evaluations: 5 })).not.toMatch(/pppo/);
    expect(await refusal(() => planned({ ...pppo, prefixShare: 0.5 }))).toMatch(/raise maxPrefixShare/);
  });

  test('the share stays while the held-out score improves', async () => {
    const answers = [
      ['0', '1'],
      ['', ''],
    ];
    scriptAnswers(...answers, ['0'], ['1'], ...answers, ['1'], ...answers, ['0'], ...answers, ['0']);
    const settings = { reward: byMath, data: { heldout: 'heldout.jsonl' }, evaluateEvery: 1 };
    const { steps } = await project(rows, settings).run([
      { ...oneStep, ...pppo, steps: 4, answers: 2, continuations: 1 },
    ]);
    expect(steps.flatMap(({ figures }) => Object.values(figures))).toEqual([0.15, 0.15, 0.2, 0.25]);
  });

  test('the share grows to its limit, and a resumed run is the same', async () => {
    const warm = await warmProject({ data: { heldout: 'heldout.jsonl' }, evaluateEvery: 1 });
    const shares = { prefixShare: 0.5, prefixRise: 0.1, maxPrefixShare: 0.75 };
    const stages = [{ ...learning, ...pppo, ...shares, steps: 6, answers: 4, continuations: 2 }];
    const whole = await warm.run(stages);
    const stop = new AbortController();
    const onEvent = ({ type, metrics }) => type === 'step' && metrics.step === 3 && stop.abort();
    const { dir, result } = await warm.run(stages, { signal: stop.signal, onEvent });
    expect(result).toMatchObject({ state: 'stopped', steps: 3 });
    await resume(dir);
    const record = ({ steps, groups, file }) => ({
      shares: steps.flatMap(({ figures }) => Object.values(figures)),
      groups: steps.map(({ step }) => groups(step)),
      adapter: file(6),
    });
    expect(record(readRun(dir))).toEqual(record(whole));
    expect(new Set(record(whole).shares)).toEqual(new Set([0.5, 0.6, 0.7, 0.75]));
    expect(whole.file(6)).not.toEqual(whole.file(1));
  });

  test('the reward rises', async () => {
    // The choice is the fifth token of eight.
    await expectRise({ method: 'pppo', prefixShare: 0.65, maxPrefixShare: 0.65, continuations: 4 });
  });
});

describe('brpo', () => {
  // The closing text and a forced answer leave 24 tokens, so the budgets are 12 and 24.
  const brpo = {
    method: 'brpo',
    answers: 2,
    budgets: 2,
    closing: '</think>',
    forcedTokens: 4,
    maxTokens: 29,
  };
  const quarters = (right: number) => Array.from({ length: 4 }, (_, i) => (i < right ? '1' : '0'));
  const long = (letter: string) => `<think>${letter.repeat(22)}`;
  const thinker = taughtOnce(
    sumRows.map(({ shown }) => `<think>${shown.replace('\n', '</think>')}`),
    60,
  );

  async function budgeted({ model = {}, ...stage }, ...batches) {
    scriptAnswers(...batches);
    const trained = watchLearner();
    const run = await project(rows, { reward: byMath, model }).run([
      { ...oneStep, ...brpo, normalise: 'sum', ...stage },
    ]);
    const count = run.groups(1).flatMap(({ answers }) => answers).length;
    const runs = trained.map((one) => runsOf(one).map(([text, c]) => [text, -c * count + 0]));
    return { ...run, runs };
  }
  const example = [[long('a'), long('b')], [1, 4, 0, 2].flatMap(quarters)];
  const thinking = (letter: string, first: number, second: number) => [
    [`<think>${letter.repeat(5)}`, expect.closeTo(first, 3)],
    [letter.repeat(12), expect.closeTo(second, 3)],
    [letter.repeat(5), 0],
  ];

  test('the worked example reaches the learner, and forced answers are trained apart from the closing text', async () => {
    const { runs, steps, groups } = await budgeted({}, ...example);
    expect(runs).toContainEqual(thinking('a', 0.1875, 0.25));
    expect(runs).toContainEqual(thinking('b', -0.1875, 0.0625));
    const forced = runs
      .filter((one) => one.length === 1)
      .map(([[text, advantage]]) => `${text} ${advantage.toFixed(2)}`);
    expect(forced.toSorted()).toEqual(
      ['1 0.75', '0 -0.25', '0 -0.25', '0 -0.25', '1 0.50', '1 0.50', '0 -0.50', '0 -0.50'].toSorted(),
    );
    expect(textOf(sampleCalls()[1][1][0].prompt)).toMatch(/<think>aaaaa[^a]$/);
    expect(sampleCalls()[1][1].map(({ maxTokens }) => maxTokens)).toEqual(Array(16).fill(4));
    expect(steps[0]).toMatchObject({
      reward: 0,
      figures: { 'Score after 12 tokens of thinking': 0.125, 'Score after 24 tokens of thinking': 0.75 },
    });
    expect(groups(1)[1]).toMatchObject({
      aside: 'Forced answers',
      answers: quarters(1).map((text) => ({ text })),
    });
  });

  test('a linear prior favours the later budget', async () => {
    // With p = [1/3, 2/3], the returns are [3/4, 2/3] and [1/3, 1/3].
    const { runs } = await budgeted({ prior: 'linear' }, ...example);
    expect(runs).toContainEqual(thinking('a', 0.2083, 0.3333));
  });

  test('thinking that ends early serves for later budgets, and an answer without any has its own score', async () => {
    const { runs } = await budgeted({ maxTokens: 48 }, ['<think>a</think>0', '0'], quarters(4));
    expect(textOf(sampleCalls()[1][1][0].prompt)).toMatch(/<think>a<\/think>$/);
    expect(runs).toHaveLength(2);
    expect(runs).toContainEqual([
      ['<think>a</think>', 0.5],
      ['0', 0],
    ]);
    expect(runs).toContainEqual([['0', -0.5]]);
  });

  test('thinking that the chat template opens is cut too', async () => {
    const model = {
      tokenizer: { chatTemplate: `${CHATML}{% if add_generation_prompt %}<think>{% endif %}` },
    };
    const { runs } = await budgeted({ model }, ['a'.repeat(29), 'b'.repeat(29)], example[1]);
    expect(runs).toContainEqual(thinking('a', 0.1875, 0.25).with(0, ['a'.repeat(12), 0.1875]));
  });

  test('a model that writes no thinking is warned of', async () => {
    expect(said(await budgeted({}, ['1', '0'], []))).toMatch(/No answer began with <think>/);
  });

  test('what it cannot cut is refused', async () => {
    expect(await refusal(() => planRun(agentProject().recipe([brpo]), {}))).toMatch(
      /each turn in an environment/,
    );
    expect(await refusal(() => planned({ ...brpo, maxTokens: 6 }))).toMatch(/too few for thinking/);
    const chatTemplate = `${CHATML}{% if enable_thinking is false %}<think></think>{% endif %}`;
    const model = { tokenizer: { chatTemplate } };
    expect(await refusal(() => planned(brpo, { model }))).toMatch(/Set data.thinking to true/);
    expect(await refusal(() => planned({ ...brpo, closing: 'Done.' }))).toMatch(/Put <\/think> in it/);
  });

  test('the reward rises, and forced answers are traced', async () => {
    await expectTracedRise({ ...brpo, answers: 24, forcedAnswers: 2, maxTokens: 13 }, await thinker());
  });
});

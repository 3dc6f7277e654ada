/** Loads and asks the models of a comparison. Each is freed before the next is loaded. */
import { isDeepStrictEqual } from 'node:util';
import { countOf } from '../../data/row';
import { groundOn } from '../../engine/fit/room';
import { zeroLayers } from '../../engine/lora/layout';
import { chooseEngine, openEngine } from '../../engine/open';
import { toSequence } from '../../rollouts/rollout';
import { InputError } from '../../shared/errors';
import { formatBytes } from '../../shared/figures';
import { describeRoom, limitOf } from '../../shared/memory';
import { runPrecision } from '../../shared/run';
import type { Reopened } from '../format';
import { NOTHING_KEPT } from '../place';
import { ask, onEngine, onRunner, type Answers } from './answers';
import type { Bench } from './bench';
import type { Evidence } from './compare';
import type { ModelScores, Scorer } from './scores';

function announce({ onEvent, trial }: Bench, whom: string): void {
  onEvent?.({ type: 'activity', message: `Running ${whom} on ${countOf(trial.prompts.length, 'prompt')}` });
}

/** Another runtime holds the files as they are, with no smaller precision to fall back on. */
async function refuseTooLarge(bytes: number): Promise<void> {
  const { room } = await groundOn('cpu');
  if (bytes <= limitOf(room)) return;
  throw new InputError(
    `Checking the export needs ${formatBytes(bytes)} of memory, and ${describeRoom(room)}. ` +
      `Choose a smaller number type or another format. ${NOTHING_KEPT}`,
  );
}

/** `bytes` is the size of its files. */
export async function askExport(bench: Bench, reopened: Reopened, bytes: number): Promise<Answers> {
  const { trained, trial, choice, signal } = bench;
  // Its own gives the same ids, but no file of a base model can hold the strings that end its answers.
  const { tokenizer } = trained.model;
  announce(bench, 'the export');
  if ('open' in reopened) {
    await refuseTooLarge(bytes);
    await using runner = await reopened.open();
    return await ask(await onRunner(runner, tokenizer, signal), trial);
  }
  const { source, layers } = reopened;
  const request = { ...bench.request, ...source, weights: () => Promise.resolve(source.weights) };
  await using engine = await openEngine(request, choice);
  return await ask(await onEngine(engine, layers, tokenizer, signal), trial);
}

export async function askCheckpoint(
  bench: Bench,
  exported: Answers,
  scorer: Scorer,
): Promise<[Evidence, ModelScores]> {
  const { trained, trial, choice, signal } = bench;
  announce(bench, 'the checkpoint');
  await using engine = await openEngine(bench.request, choice);
  const checkpoint = await onEngine(engine, trained.layers, trained.model.tokenizer, signal);
  const base = await onEngine(engine, zeroLayers(trained.layout), trained.model.tokenizer, signal);
  const answers = await ask(checkpoint, trial);
  const sequences = exported.rollouts.map(({ tokens }, row) => toSequence(trial.prompts[row], tokens));
  const logprobs: Evidence['logprobs'] = { checkpoint: [], base: await base.score(sequences) };
  for (const [row, { tokens, sampled }] of answers.rollouts.entries()) {
    const isSame = sampled && isDeepStrictEqual(tokens, exported.rollouts[row].tokens);
    logprobs.checkpoint.push(isSame ? sampled.logprobs : (await checkpoint.score([sequences[row]]))[0]);
  }

  const own = await scorer.score(answers, checkpoint.policy);
  const scores = { checkpoint: own, export: await scorer.score(exported, checkpoint.policy), base: own };
  if (own.some((score) => score !== null)) {
    announce(bench, 'the base model');
    scores.base = await scorer.score(await ask(base, trial), checkpoint.policy);
  }
  return [{ checkpoint: answers.rollouts, export: exported.rollouts, logprobs }, scores];
}

export async function askAsTrained(bench: Bench, scorer: Scorer): Promise<ModelScores['asTrained']> {
  const { trained, trial, remarks, signal } = bench;
  const precision = runPrecision(trained.recipe);
  const request = { ...bench.request, precision };
  const choice = await chooseEngine(request).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    remarks.details.push(`The checkpoint could not be scored as it was trained. ${error.message}`);
  });
  if (!choice) return undefined;
  announce(bench, `the checkpoint on ${precision} weights`);
  await using engine = await openEngine(request, choice);
  const candidate = await onEngine(engine, trained.layers, trained.model.tokenizer, signal);
  return { precision, scores: await scorer.score(await ask(candidate, trial), candidate.policy) };
}

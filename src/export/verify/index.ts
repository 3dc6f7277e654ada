/** Runs an export and then its checkpoint on the same prompts, with one model in memory at a time. */
import { NO_LORA, zeroLayers } from '../../engine/lora/layout';
import { chooseEngine, openEngine } from '../../engine/open';
import { closeRewardModels } from '../../evaluation/reward-host';
import { toSequence } from '../../rollouts/rollout';
import { InputError } from '../../shared/errors';
import type { Difference, Verification } from '../../shared/export';
import type { Reopened } from '../format';
import { ask, onEngine, onRunner, type Answers } from './answers';
import { requestFor, type Bench } from './bench';
import { compareAnswers, compareText, type Evidence } from './compare';
import { Scorer, summarise, type ModelScores } from './scores';
import { judge } from './verdict';

const SHOWN_DIFFERENCES = 3;

function announce({ onEvent, trial }: Bench, whom: string): void {
  onEvent?.({ type: 'activity', message: `Asking ${whom} ${trial.prompts.length} prompts` });
}

async function askExport(bench: Bench, reopened: Reopened): Promise<Answers> {
  const { trained, trial, choice, signal } = bench;
  // Its own gives the same ids, but no file of a base model can hold the strings that end its answers.
  const { tokenizer } = trained.model;
  announce(bench, 'the export');
  if ('open' in reopened) {
    await using runner = await reopened.open();
    return await ask(await onRunner(runner, tokenizer, signal), trial);
  }
  const { source, layers } = reopened;
  const request = {
    ...requestFor(trained, trial),
    ...source,
    weights: () => Promise.resolve(source.weights),
  };
  await using engine = await openEngine(request, choice);
  return await ask(await onEngine(engine, layers, tokenizer, signal), trial);
}

async function askCheckpoint(
  bench: Bench,
  exported: Answers,
  scorer: Scorer,
): Promise<[Evidence, ModelScores]> {
  const { trained, trial, choice, signal } = bench;
  announce(bench, 'the checkpoint');
  await using engine = await openEngine(requestFor(trained, trial), choice);
  const checkpoint = await onEngine(engine, trained.layers, trained.model.tokenizer, signal);
  const base = await onEngine(engine, zeroLayers(trained.layout), trained.model.tokenizer, signal);
  const answers = await ask(checkpoint, trial);
  const sequences = exported.rollouts.map(({ tokens }, row) => toSequence(trial.prompts[row], tokens));
  const logprobs = { checkpoint: await checkpoint.score(sequences), base: await base.score(sequences) };

  const own = await scorer.score(answers, checkpoint.policy);
  const scores = { checkpoint: own, export: await scorer.score(exported, checkpoint.policy), base: own };
  if (own.some((score) => score !== null)) {
    announce(bench, 'the base model');
    scores.base = await scorer.score(await ask(base, trial), checkpoint.policy);
  }
  return [{ checkpoint: answers.rollouts, export: exported.rollouts, logprobs }, scores];
}

async function askAsTrained(bench: Bench, scorer: Scorer): Promise<ModelScores['asTrained']> {
  const { trained, trial, trainedAt: precision, remarks, signal } = bench;
  const request = { ...requestFor(trained, trial), precision };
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

/** `lossless` is true of files that hold float32. Throws a Mismatch for an export that must not be kept. */
export async function verify(
  bench: Bench,
  reopened: Reopened,
  { reader, lossless }: { reader: string; lossless: boolean },
): Promise<{ verification: Verification; differences: Difference[] }> {
  const { trained, trainedAt, trial, remarks, choice } = bench;
  const { precision } = choice.sizing;
  compareText(trained, reopened.tokenizer, trial);

  await using _models = { [Symbol.asyncDispose]: closeRewardModels };
  const scorer = new Scorer(trial, remarks);
  const [evidence, rows] = await askCheckpoint(bench, await askExport(bench, reopened), scorer);
  if (trainedAt !== 'float32' && trainedAt !== precision && rows.checkpoint.some((score) => score !== null))
    rows.asTrained = await askAsTrained(bench, scorer);

  const agreement = compareAnswers(evidence);
  const scores = summarise(trial.replies ? 'loss' : 'reward', rows);
  // Rounding merged weights is not the same as rounding the base and adding the adapter.
  const keepsApart = 'source' in reopened && reopened.source.layout !== NO_LORA;
  const { warnings, ...judgement } = judge(
    agreement,
    scores,
    lossless && (precision === 'float32' || keepsApart),
  );
  remarks.warnings.push(...warnings);
  if (precision !== 'float32') {
    const rounded = 'source' in reopened ? 'the checkpoint and the export were both' : 'the checkpoint was';
    remarks.notes.push(
      `The model does not fit in memory in float32, so ${rounded} rounded to ${precision} for the comparison.` +
        (keepsApart ? '' : ' Some of the difference comes from that, and is not in the files.'),
    );
  }
  if (evidence.export.some(({ stop }) => stop === 'stop-string')) {
    const strings = trained.model.tokenizer.stopStrings.map((text) => JSON.stringify(text)).join(' and ');
    remarks.warnings.push(
      `Some answers go on into a next turn. Give whatever runs the model the stop strings ${strings}.`,
    );
  }

  const { identical, nearTies, stopped, logprobGap, learnt, differing } = agreement;
  const prompts = { source: trial.source, used: trial.prompts.length, available: trial.available };
  return {
    verification: {
      ...judgement,
      reader,
      precision,
      prompts,
      identical,
      nearTies,
      stopped,
      logprobGap,
      learnt,
      scores,
    },
    differences: differing.slice(0, SHOWN_DIFFERENCES).map((row) => ({
      prompt: trial.prompts[row].messages.at(-1)?.content ?? '',
      checkpoint: evidence.checkpoint[row].text,
      export: evidence.export[row].text,
    })),
  };
}

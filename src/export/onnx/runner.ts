/** Answers and log-probabilities from the written graph, through its own cache and in padded batches. */
import type { Sequence } from '../../engine/learner/micro-batch';
import { planBatches, sharedLength } from '../../engine/learner/prefix-tree';
import { threadCount } from '../../engine/limits';
import { ort, type OrtSession } from '../../engine/runtime/ort';
import { stopReason, type Sample, type SampleOptions, type SampleRequest } from '../../engine/sampler/sample';
import type { Runner } from '../format';
import { CachedRows, readOutline, type LogitsReader, type Outline, type Slot } from './cached-rows';

type Tokens = readonly number[];

export interface RunnerLimits {
  /** A batch's keys and values, should every row be as long as the longest. A step holds up to three copies. */
  cacheBytes: number;
  logitBytes: number;
}

const LIMITS: RunnerLimits = { cacheBytes: 256 * 2 ** 20, logitBytes: 64 * 2 ** 20 };

const longest = (rows: readonly Tokens[]): number => Math.max(0, ...rows.map(({ length }) => length));
const gaps = (count: number): Slot[] => new Array<Slot>(count).fill(undefined);

/** `logTotal` is what turns a logit into a log-probability. */
function softmaxOf(logits: Float32Array): { best: number; logTotal: number; entropy: number } {
  let best = 0;
  for (let id = 1; id < logits.length; id++) if (logits[id] > logits[best]) best = id;
  let total = 0;
  let weighted = 0;
  for (let id = 0; id < logits.length; id++) {
    const gap = logits[id] - logits[best];
    const weight = Math.exp(gap);
    total += weight;
    weighted += weight * gap;
  }
  if (!Number.isFinite(total)) throw new Error('The graph gave numbers that are not finite');
  return { best, logTotal: logits[best] + Math.log(total), entropy: Math.log(total) - weighted / total };
}

/** Runs what all prompts start with once, and then the rest, padded on the left. `read` sees each last token's logits. */
async function prefill(rows: CachedRows, prompts: readonly Tokens[], read: LogitsReader): Promise<void> {
  const shared = Math.min(
    ...prompts.map((prompt) => Math.min(sharedLength(prompt, prompts[0]), prompt.length - 1)),
  );
  await rows.feed([prompts[0].slice(0, shared)]);
  rows.select(prompts.map(() => 0));
  const width = longest(prompts);
  await rows.feed(
    prompts.map((prompt) => [...gaps(width - prompt.length), ...prompt.slice(shared)]),
    (row, slot, logits) => {
      if (shared + slot === width - 1) read(row, 0, logits);
    },
  );
}

async function answer(rows: CachedRows, prompts: Tokens[], options: SampleOptions): Promise<Sample[]> {
  const samples = prompts.map((): Sample => ({ tokens: [], logprobs: [], entropies: [], stop: 'length' }));
  let open = samples;
  const choose: LogitsReader = (row, _, logits) => {
    const { best, logTotal, entropy } = softmaxOf(logits);
    open[row].tokens.push(best);
    open[row].logprobs.push(logits[best] - logTotal);
    open[row].entropies.push(entropy);
    options.onToken?.(open[row].tokens);
  };
  await prefill(rows, prompts, choose);
  for (;;) {
    const unfinished = [...open.keys()].filter((row) => {
      const stop = stopReason(open[row], options);
      if (stop) open[row].stop = stop;
      return !stop;
    });
    if (unfinished.length === 0) return samples;
    if (unfinished.length < open.length) rows.select(unfinished);
    open = unfinished.map((row) => open[row]);
    const latest = open.map(({ tokens }) => tokens.slice(-1));
    await rows.feed(latest, choose);
  }
}

async function follow(rows: CachedRows, prompts: Tokens[], replies: Tokens[]): Promise<number[][]> {
  const logprobs = replies.map((): number[] => []);
  const note: LogitsReader = (row, _, logits) => {
    const target = replies[row].at(logprobs[row].length);
    if (target !== undefined) logprobs[row].push(logits[target] - softmaxOf(logits).logTotal);
  };
  await prefill(rows, prompts, note);
  const width = longest(replies);
  const padded = replies.map((reply) => [...reply, ...gaps(width - reply.length)].slice(0, -1));
  await rows.feed(padded, note);
  return logprobs;
}

class OnnxRunner implements Runner {
  private readonly outline: Outline;

  constructor(
    private readonly session: OrtSession,
    private readonly limits: RunnerLimits,
  ) {
    this.outline = readOutline(session);
  }

  sample(requests: readonly SampleRequest[], options: SampleOptions): Promise<Sample[]> {
    const prompts = requests.map(({ prompt }) => prompt);
    return this.inBatches(prompts, options.maxTokens, options.signal, (rows, pick) =>
      answer(rows, pick(prompts), options),
    );
  }

  score(sequences: readonly Sequence[], signal?: AbortSignal): Promise<number[][]> {
    const prompts = sequences.map(({ tokens, start }) => tokens.slice(0, start));
    const replies = sequences.map(({ tokens, start }) => tokens.slice(start));
    return this.inBatches(prompts, longest(replies), signal, (rows, pick) =>
      follow(rows, pick(prompts), pick(replies)),
    );
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.session.release();
  }

  /** `pick` gives a batch's members of a list that has one entry for each prompt. */
  private async inBatches<T>(
    prompts: Tokens[],
    replyLength: number,
    signal: AbortSignal | undefined,
    run: (rows: CachedRows, pick: (list: Tokens[]) => Tokens[]) => Promise<T[]>,
  ): Promise<T[]> {
    const { session, outline, limits } = this;
    const slotBytes = outline.past.reduce((sum, { heads, size }) => sum + 4 * heads * size, 0);
    const most = Math.floor(limits.cacheBytes / (slotBytes * (longest(prompts) + replyLength)));
    const results: T[] = [];
    for (const batch of planBatches(prompts, { tokens: Infinity, rows: most })) {
      using rows = new CachedRows(session, outline, limits.logitBytes / (4 * outline.vocabulary), signal);
      const found = await run(rows, (list) => batch.map((index) => list[index]));
      batch.forEach((index, i) => (results[index] = found[i]));
    }
    return results;
  }
}

/** `path` is the graph's file. The runtime finds the data files beside it. */
export async function openRunner(path: string, limits = LIMITS): Promise<Runner> {
  const session = await ort().InferenceSession.create(path, {
    executionProviders: ['cpu'],
    intraOpNumThreads: threadCount(),
    // Every step has new shapes, and a pattern would be kept for each.
    enableMemPattern: false,
    logSeverityLevel: 4,
  });
  return new OnnxRunner(session, limits);
}

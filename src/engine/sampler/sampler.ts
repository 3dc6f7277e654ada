import { uniform } from '../../shared/random';
import type { StopReason } from '../../shared/run';
import { buildPrefixTree, HIDDEN, planBatches, type PrefixTree } from '../learner/prefix-tree';
import type { TreeLayers } from '../learner/tree-layers';
import type { Layered } from '../lora/layered';
import { attentionKinds, positionFeed, rotaryFeeds } from '../models/blocks';
import { free, Scope, type Feeds, type HostArray, type Value } from '../runtime/value';
import { answerCaches, type AnswerCache } from './answer-cache';
import { Decoder } from './decoder';
import { hasOwnCopy, rowLimit, type SamplerPlan } from './plan';

export interface SampleRequest {
  prompt: readonly number[];
  /** Names the row's stream of random numbers, so its answer does not depend on the rows beside it. */
  key: number;
  /** A lower limit than the call's, for this row. */
  maxTokens?: number;
}

export interface SampleOptions {
  maxTokens: number;
  /** 0 takes the likeliest token, and reports log-probabilities at temperature 1. */
  temperature: number;
  stopTokens: readonly number[];
  /** Ends a row whose tokens so far hold a stop string. */
  stopWhen?: (tokens: readonly number[]) => boolean;
  /** Sees a row's tokens so far, after each new one. */
  onToken?: (tokens: readonly number[]) => void;
  /** Sees each finished answer, with its request's index, while the others go on. */
  onFinish?: (index: number, sample: Sample) => void;
  /** Checked between tokens. */
  signal?: AbortSignal;
}

export interface Sample {
  /** With the end token, if one was sampled. */
  tokens: number[];
  logprobs: number[];
  entropies: number[];
  stop: StopReason;
}

interface Row extends SampleRequest {
  index: number;
  /** The row's prompt, as nodes of the tree. */
  path: number[];
  sample: Sample;
}

/** Keeps float32 rounding from carrying a draw past the last token. */
const BELOW_ONE = 1 - 2 ** -22;

const single = (value: number): HostArray => ({ data: Float32Array.of(value), dims: [1] });

/** Each row's new token sees itself, and as much of its answer and then of its prompt as the window holds. */
function attentionMask(
  rows: readonly Row[],
  promptNodes: number,
  { slots, filled }: AnswerCache,
  window: number,
): HostArray {
  const ofAnswer = Math.min(filled.end - filled.start, window - 1);
  const ofPrompt = window - 1 - ofAnswer;
  const width = promptNodes + slots + 1;
  const data = new Float32Array(rows.length * width).fill(HIDDEN);
  rows.forEach(({ path }, i) => {
    const visible = data.subarray(i * width, (i + 1) * width);
    for (const node of path.slice(Math.max(0, path.length - ofPrompt))) visible[node] = 0;
    visible.fill(0, promptNodes + filled.end - ofAnswer, promptNodes + filled.end);
    visible[width - 1] = 0;
  });
  return { data, dims: [rows.length, 1, width] };
}

export function stopReason({ tokens }: Sample, options: SampleOptions): StopReason | undefined {
  if (options.stopTokens.includes(tokens[tokens.length - 1])) return 'end-token';
  if (options.stopWhen?.(tokens)) return 'stop-string';
  return tokens.length >= options.maxTokens ? 'length' : undefined;
}

/** Continues many prompts at once. A prefix that prompts share is computed and cached once; finished rows leave. */
export class Sampler {
  private readonly decoder: Decoder;
  private readonly newCache: (rows: number) => AnswerCache;

  constructor(
    private readonly layers: TreeLayers,
    private readonly plan: SamplerPlan,
  ) {
    this.decoder = new Decoder(layers.model, layers.layout, hasOwnCopy(layers.model.device.kind, plan));
    this.newCache = answerCaches(layers.model);
  }

  async sample(
    adapter: Layered,
    requests: readonly SampleRequest[],
    options: SampleOptions,
  ): Promise<Sample[]> {
    if (requests.some(({ prompt }) => prompt.length === 0))
      throw new Error('A prompt needs at least one token.');
    using scope = new Scope();
    const weights = await this.decoder.prepare(adapter, scope);
    const samples = requests.map((): Sample => ({ tokens: [], logprobs: [], entropies: [], stop: 'length' }));
    const prompts = requests.map(({ prompt }) => prompt);
    for (const batch of planBatches(prompts, {
      tokens: this.plan.promptTokens,
      rows: rowLimit(this.layers.model.architecture, this.plan, options.maxTokens),
    })) {
      const tree = buildPrefixTree(batch.map((index) => prompts[index]));
      const rows = batch.map((index, i) => ({
        ...requests[index],
        index,
        path: tree.paths[i],
        sample: samples[index],
      }));
      await this.decode(adapter, weights, tree, rows, options);
    }
    return samples;
  }

  /** Runs the prompts' tree. Returns the last layer's output, and every layer's keys and values. */
  private async prefill(
    adapter: Layered,
    tree: PrefixTree,
    scope: Scope,
    signal?: AbortSignal,
  ): Promise<{ x: Value; cached: Feeds }> {
    const { x: embedded, feeds } = await this.layers.enter(tree, adapter, scope);
    const cached: Feeds = {};
    let x = embedded;
    for (const layer of this.layers.model.layers.keys()) {
      signal?.throwIfAborted();
      const { y, keys, values } = scope.ownAll(await this.layers.prefill({ ...feeds(layer), x }));
      cached[`prompt.keys${layer}`] = keys;
      cached[`prompt.values${layer}`] = values;
      free([x]);
      x = y;
    }
    return { x, cached };
  }

  private async decode(
    adapter: Layered,
    weights: Feeds,
    tree: PrefixTree,
    batch: Row[],
    options: SampleOptions,
  ): Promise<void> {
    const { architecture, embedding } = this.layers.model;
    using scope = new Scope();
    const { x, cached } = await this.prefill(adapter, tree, scope, options.signal);
    const ends = batch.map(({ path }) => path[path.length - 1]);
    const unfinished = await this.extend(batch, x, ends, weights, options);
    let rows = unfinished.map((i) => batch[i]);
    using cache = this.newCache(rows.length);
    const constants = { ...weights, ...cached };

    while (rows.length > 0) {
      options.signal?.throwIfAborted();
      using step = new Scope();
      const latest = rows.map(({ sample: { tokens } }) => tokens[tokens.length - 1]);
      const positions = rows.map(({ path, sample }) => path.length + sample.tokens.length - 1);
      const byKind: Feeds = {};
      attentionKinds(architecture).forEach((attention, kind) => {
        byKind[`mask${kind}`] = attentionMask(rows, tree.tokens.length, cache, attention.window);
        Object.assign(byKind, rotaryFeeds(attention, positions, kind));
      });
      const fresh = step.ownAll(
        await this.decoder.step({
          ...constants,
          ...cache.feeds,
          ...embedding.lookupFeeds(latest),
          ...byKind,
          positions: positionFeed(positions),
        }),
      );
      const keep = await this.extend(rows, fresh.x, [...rows.keys()], weights, options);
      if (keep.length > 0) await cache.advance(fresh, keep);
      rows = keep.map((i) => rows[i]);
    }
  }

  /** Adds to each row a token drawn from its `source` row of `x`. Returns the indices of the rows that go on. */
  private async extend(
    rows: readonly Row[],
    x: Value,
    source: readonly number[],
    weights: Feeds,
    options: SampleOptions,
  ): Promise<number[]> {
    const greedy = options.temperature === 0;
    const uniforms = Float32Array.from({ length: 2 * rows.length }, (_, i) => {
      const { key, sample } = rows[i >> 1];
      return greedy ? 0 : uniform(key, 2 * sample.tokens.length + (i & 1)) * BELOW_ONE;
    });
    const results = await this.decoder.choose({
      ...weights,
      x,
      rows: { data: Int32Array.from(source), dims: [rows.length] },
      coolness: single(greedy ? 1 : 1 / options.temperature),
      greedy: single(Number(greedy)),
      uniforms: { data: uniforms, dims: [rows.length, 2] },
    });
    using choice = results.choice;
    const chosen = this.layers.model.device.view(choice);
    if (!chosen.every(Number.isFinite)) {
      throw new Error(
        'The model gave numbers that are not finite. Check its weights, or lower the learning rate.',
      );
    }
    return [...rows.keys()].filter((i) => {
      const { sample, index, maxTokens = Infinity } = rows[i];
      sample.tokens.push(chosen[3 * i]);
      sample.logprobs.push(chosen[3 * i + 1]);
      sample.entropies.push(chosen[3 * i + 2]);
      options.onToken?.(sample.tokens);
      const stop = stopReason(sample, { ...options, maxTokens: Math.min(maxTokens, options.maxTokens) });
      if (!stop) return true;
      sample.stop = stop;
      options.onFinish?.(index, sample);
      return false;
    });
  }
}

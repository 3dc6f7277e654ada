import { uniform } from '../../shared/random';
import type { PrefixTree } from '../learner/prefix-tree';
import type { TreeLayers } from '../learner/tree-layers';
import type { Layered } from '../lora/layered';
import { attentionKinds, positionFeed, rotaryFeeds } from '../models/blocks';
import { free, Scope, type Feeds, type HostArray, type Value } from '../runtime/value';
import type { AnswerCache, CacheKind } from './answer-cache';
import { attentionMask } from './attention';
import type { Decoder, DecodingPrograms } from './decoder';
import { PromptCache } from './prompt-cache';
import { stopReason, type Sample, type SampleOptions, type SampleRequest } from './sample';
import { Tracer } from './tracer';

export interface Row extends SampleRequest {
  /** Among the call's requests. */
  index: number;
  sample: Sample;
}

export interface DecodingModel {
  layers: TreeLayers;
  caches: CacheKind;
  decoder: Decoder;
  adapter: Layered;
  /** From `DecoderWeights.prepare`. */
  weights: Feeds;
}

/** Keeps float32 rounding from carrying a draw past the last token. */
const BELOW_ONE = 1 - 2 ** -22;

const single = (value: number): HostArray => ({ data: Float32Array.of(value), dims: [1] });

/** Rows that are decoded together, from their prompts to their last tokens. A row is named by its place in `rows`. */
export class DecodingBatch {
  private readonly finished = new Set<number>();
  private readonly tracer?: Tracer;

  /** `tree` holds the rows' prompts. */
  constructor(
    private readonly model: DecodingModel,
    private readonly tree: PrefixTree,
    private readonly rows: readonly Row[],
    private readonly options: SampleOptions,
  ) {
    this.tracer = options.trace && new Tracer(options.trace, tree.paths);
  }

  async run(): Promise<void> {
    const { layers, caches, decoder, weights } = this.model;
    const { paths } = this.tree;
    using scope = new Scope();
    const { x, cached } = await this.prefill(scope);
    const all = [...this.rows.keys()];
    await this.extend(
      all,
      x,
      paths.map((path) => path[path.length - 1]),
    );

    let active = this.toKeep(all);
    using prompts = new PromptCache(layers.model.device, cached, decoder.group, caches.mostGroups);
    using answers = caches.create(active.length);
    while (active.length > 0) {
      this.options.signal?.throwIfAborted();
      if (prompts.places.length !== active.length) await prompts.serve(active.map((row) => paths[row]));
      using step = new Scope();
      const { tracing } = this;
      const feeds = { ...weights, ...this.stepFeeds(active, prompts, answers) };
      const results = step.ownAll(await this.programs.step(feeds));
      tracing?.stepped(
        active.map((row) => (this.finished.has(row) ? undefined : row)),
        decoder.tracing(tracing.trace.layout).nodeParts.map((name) => results[name]),
      );
      await this.extend(active, results.x, [...active.keys()]);

      const keep = this.toKeep(active);
      if (keep.length > 0) await answers.advance(results, keep, step);
      active = keep.map((i) => active[i]);
    }
  }

  /** The places in `active` of the rows for the next step. */
  private toKeep(active: readonly number[]): number[] {
    const going = active.filter((row) => !this.finished.has(row)).length;
    let idle = this.model.caches.rowsFor(going, active.length) - going;
    return [...active.keys()].filter((i) => !this.finished.has(active[i]) || idle-- > 0);
  }

  /** The tracer, while it has an answer left. */
  private get tracing(): Tracer | undefined {
    return this.tracer?.isEmpty ? undefined : this.tracer;
  }

  private get programs(): DecodingPrograms {
    const { decoder } = this.model;
    return this.tracing ? decoder.tracing(this.tracing.trace.layout) : decoder.plain;
  }

  /** Runs the prompts' tree. Returns the last layer's output, and every layer's keys and values. */
  private async prefill(scope: Scope): Promise<{ x: Value; cached: Record<'keys' | 'values', Value>[] }> {
    const { layers, adapter } = this.model;
    const { tracing } = this;
    const { programs, feeds } = await layers.place(this.tree, adapter, scope);
    const prefill = tracing ? programs.differentiated.tracing.forward : programs.prefill;
    const cached = [];
    let x = scope.own(await layers.embed(this.tree));
    for (const layer of layers.model.layers.keys()) {
      this.options.signal?.throwIfAborted();
      const { y, keys, values, ...products } = scope.ownAll(await prefill({ ...feeds(layer), x }));
      cached.push({ keys, values });
      tracing?.prefilled(layer, { x, ...products });
      free([x, ...Object.values(products)]);
      x = y;
    }
    tracing?.prefilled(layers.model.layers.length, { x });
    return { x, cached };
  }

  private stepFeeds(active: readonly number[], prompts: PromptCache, cache: AnswerCache): Feeds {
    const { architecture, embedding } = this.model.layers.model;
    const answers = active.map((row) => this.rows[row].sample.tokens);
    const positions = answers.map((tokens, i) => prompts.places[i].length + tokens.length - 1);
    const feeds = {
      ...prompts.feeds,
      ...cache.feeds,
      ...embedding.lookupFeeds(answers.map((tokens) => tokens[tokens.length - 1])),
      positions: positionFeed(positions),
    };
    attentionKinds(architecture).forEach((attention, kind) => {
      const mask = attentionMask(prompts, cache, attention.window);
      Object.assign(feeds, { [`mask${kind}`]: mask }, rotaryFeeds(attention, positions, kind));
    });
    return feeds;
  }

  /** Adds to each unfinished row a token drawn from its `source` row of `x`. */
  private async extend(active: readonly number[], x: Value, source: readonly number[]): Promise<void> {
    const { tracing, options } = this;
    const greedy = options.temperature === 0;
    const uniforms = Float32Array.from({ length: 2 * active.length }, (_, i) => {
      const { key, sample } = this.rows[active[i >> 1]];
      return greedy ? 0 : uniform(key, 2 * sample.tokens.length + (i & 1)) * BELOW_ONE;
    });
    using scope = new Scope();
    const { choice, probabilities } = scope.ownAll(
      await this.programs.choose({
        ...this.model.weights,
        x,
        rows: { data: Int32Array.from(source), dims: [active.length] },
        coolness: single(greedy ? 1 : 1 / options.temperature),
        greedy: single(Number(greedy)),
        uniforms: { data: uniforms, dims: [active.length, 2] },
      }),
    );
    const chosen = this.model.layers.model.device.view(choice);
    for (const [i, row] of active.entries()) {
      if (this.finished.has(row)) continue;
      const drawn = chosen.subarray(3 * i, 3 * i + 3);
      if (!drawn.every(Number.isFinite)) {
        throw new Error(
          'The model gave numbers that are not finite. Check its weights, or lower the learning rate.',
        );
      }
      tracing?.drew(row, probabilities, i, drawn);
      this.append(row, drawn);
    }
  }

  private append(row: number, [token, logprob, entropy]: Float32Array): void {
    const { options, tracer } = this;
    const { prompt, sample, index, maxTokens = Infinity } = this.rows[row];
    sample.tokens.push(token);
    sample.logprobs.push(logprob);
    sample.entropies.push(entropy);
    options.onToken?.(sample.tokens);
    const stop = stopReason(sample, { ...options, maxTokens: Math.min(maxTokens, options.maxTokens) });
    if (!stop) return;
    sample.stop = stop;
    this.finished.add(row);
    tracer?.trace.finish(tracer.answers[row], [...prompt, ...sample.tokens]);
    options.onFinish?.(index, sample);
  }
}

import { uniform } from '../../shared/random';
import type { Trace } from '../learner/trace';
import { attentionKinds, positionFeed, rotaryFeeds } from '../models/blocks';
import { Scope, type Feeds, type HostArray, type Value } from '../runtime/value';
import type { AnswerCache } from './answer-cache';
import { attentionMask } from './attention';
import type { DecodingModel } from './decoder';
import type { PromptCache } from './prompt-cache';
import { positionOf, type Row } from './row';
import { stopReason, type SampleOptions } from './sample';
import { isTraced, traceDraw, traceStep } from './tracer';

/** Keeps float32 rounding from carrying a draw past the last token. */
const BELOW_ONE = 1 - 2 ** -22;

const single = (value: number): HostArray => ({ data: Float32Array.of(value), dims: [1] });

/** Both sets of feeds, without copying the hundreds that stay the same from token to token. */
const including = (weights: Feeds, own: Feeds): Feeds => Object.setPrototypeOf(own, weights) as Feeds;

/** Gives rows their next tokens. Finished ones are computed like the others, and then ignored. */
export class Stepper {
  constructor(
    private readonly model: DecodingModel,
    private readonly options: SampleOptions,
    private readonly onFinish: (row: Row) => void,
  ) {}

  /** Takes each row's last token through the layers and into `answers`, and draws the next. */
  async step(rows: readonly Row[], prompts: PromptCache, answers: AnswerCache): Promise<void> {
    const { decoder, weights } = this.model;
    using scope = new Scope();
    const trace = this.traceFor(rows);
    const tracing = trace && decoder.tracing(trace.layout);
    const feeds = including(weights, this.stepFeeds(rows, prompts, answers));
    const results = scope.ownAll(await (tracing ?? decoder.plain).step(feeds));
    if (tracing) {
      traceStep(
        trace,
        rows,
        tracing.nodeParts.map((name) => results[name]),
      );
    }
    await this.draw(rows, results.x, [...rows.keys()]);
    if (rows.some(({ isFinished, follow }) => !isFinished || follow)) answers.advance(results, scope);
  }

  /** Adds to each unfinished row a token drawn from its `source` row of `x`. */
  async draw(rows: readonly Row[], x: Value, source: readonly number[]): Promise<void> {
    const { decoder, weights, layers } = this.model;
    const { temperature } = this.options;
    const greedy = temperature === 0;
    const uniforms = Float32Array.from({ length: 2 * rows.length }, (_, i) => {
      const { key, sample } = rows[i >> 1];
      return greedy ? 0 : uniform(key, 2 * sample.tokens.length + (i & 1)) * BELOW_ONE;
    });
    using scope = new Scope();
    const trace = this.traceFor(rows);
    const { choice, probabilities } = scope.ownAll(
      await (trace ? decoder.tracing(trace.layout) : decoder.plain).choose(
        including(weights, {
          x,
          rows: { data: Int32Array.from(source), dims: [rows.length] },
          coolness: single(greedy ? 1 : 1 / temperature),
          greedy: single(Number(greedy)),
          uniforms: { data: uniforms, dims: [rows.length, 2] },
        }),
      ),
    );
    const chosen = layers.model.device.view(choice);
    for (const [i, row] of rows.entries()) {
      if (row.isFinished) continue;
      const drawn = chosen.subarray(3 * i, 3 * i + 3);
      if (!drawn.every(Number.isFinite)) {
        throw new Error(
          'The model gave numbers that are not finite. Check its weights, or lower the learning rate.',
        );
      }
      if (trace) traceDraw(trace, row, probabilities, i, drawn);
      this.append(row, drawn);
    }
  }

  private traceFor(rows: readonly Row[]): Trace | undefined {
    return rows.some(isTraced) ? this.options.trace : undefined;
  }

  private stepFeeds(rows: readonly Row[], prompts: PromptCache, answers: AnswerCache): Feeds {
    const { architecture, embedding } = this.model.layers.model;
    const positions = rows.map(positionOf);
    const firstSlots = rows.map(({ firstSlot }) => firstSlot);
    const feeds = {
      ...prompts.feeds,
      ...answers.feeds,
      ...embedding.lookupFeeds(
        rows.map(({ prompt, sample }) => sample.tokens.at(-1) ?? prompt[prompt.length - 1]),
      ),
      positions: positionFeed(positions),
    };
    attentionKinds(architecture).forEach((attention, kind) => {
      const mask = attentionMask(prompts, answers, firstSlots, attention.window);
      Object.assign(feeds, { [`mask${kind}`]: mask }, rotaryFeeds(attention, positions, kind));
    });
    return feeds;
  }

  private append(row: Row, [token, logprob, entropy]: Float32Array): void {
    const { options } = this;
    const { prompt, written, sample, index, maxTokens, traced } = row;
    sample.tokens.push(token);
    sample.logprobs.push(logprob);
    sample.entropies.push(entropy);
    options.onToken?.(sample.tokens);
    const before = written ? prompt.slice(-written) : [];
    const stopWhen = (tokens: readonly number[]): boolean => !!options.stopWhen?.(before.concat(tokens));
    const stop = stopReason(sample, { ...options, maxTokens, stopWhen });
    if (!stop) return;
    sample.stop = stop;
    row.isFinished = true;
    if (traced) options.trace?.finish(traced);
    if (index !== undefined) options.onFinish?.(index, sample);
    this.onFinish(row);
  }
}

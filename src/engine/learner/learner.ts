import { sum } from '../../shared/statistics';
import { input } from '../graph/tensor';
import { Layered } from '../lora/layered';
import type { Program } from '../runtime/device';
import { LARGEST_POOLED, type Lease } from '../runtime/pool';
import { free, Scope, type Feeds, type Value } from '../runtime/value';
import { Head, type HeadPass, type Target } from './head';
import type { LayerPair } from './layer-programs';
import { buildPrefixTree, planBatches, type PrefixTree } from './prefix-tree';
import { Stacker } from './stacker';
import type { Trace, TracedAnswer } from './trace';
import type { PlacedTree, TreeLayers } from './tree-layers';

/** The tokens from `start` on are the targets: each is predicted from all that comes before it. */
export interface Sequence {
  tokens: readonly number[];
  start: number;
}

export interface PassOptions {
  temperature: number;
  /** Checked between layers. */
  signal?: AbortSignal;
  /** What the sampler computed with this adapter, at this temperature. */
  trace?: Trace;
}

/** A micro-batch between its forward and its backward pass. */
export interface Pass extends Disposable {
  /** For each sequence, one for each target. */
  logprobs: Float32Array[];
  /** Adds the gradient of Σ coefficient × log-probability to `gradient`. Call it at most once. */
  backward(coefficients: readonly ArrayLike<number>[], gradient: Layered): Promise<void>;
}

/** How work is cut up. CPU results are bit-identical for the same plan. */
export interface LearnerPlan {
  /** Tree nodes in a micro-batch, beyond the prefix that all its rows share. */
  batchTokens: number;
  /**
   * For matrix products that are kept for the backward pass instead of being computed again: by the sampler's trace
   * as far as they fit, and after it by a micro-batch if all of its own do.
   */
  keptBytes: number;
}

interface Batch {
  tree: PrefixTree;
  /** Distinct (node, token) pairs. Equal answers are then scored once. */
  targets: Target[];
  /** Each sequence's indices into `targets`. */
  indices: number[][];
}

/** A forward pass, however it was come by. */
interface Forward {
  head: HeadPass;
  backward: LayerPair['backward'];
  /** A layer's input and kept products. They are valid until the next call. */
  held(layer: number): Feeds;
}

/** A sequence's last token predicts nothing, so it is not a node. */
const predictors = ({ tokens }: Sequence): readonly number[] => tokens.slice(0, -1);

function batchOf(sequences: readonly Sequence[]): Batch {
  if (sequences.some(({ tokens, start }) => start < 1 || start >= tokens.length)) {
    throw new Error('A sequence needs at least one token of context and one target.');
  }
  const tree = buildPrefixTree(sequences.map(predictors));
  const targets: Target[] = [];
  const known = new Map<string, number>();
  const indices = sequences.map(({ tokens, start }, row) =>
    tokens.slice(start).map((token, i) => {
      const node = tree.paths[row][start + i - 1];
      const index = known.get(`${node} ${token}`) ?? targets.push({ node, token }) - 1;
      known.set(`${node} ${token}`, index);
      return index;
    }),
  );
  return { tree, targets, indices };
}

function bySequence({ indices }: Batch, { logprobs }: HeadPass): Float32Array[] {
  return indices.map((row) => Float32Array.from(row, (index) => logprobs[index]));
}

/** Log-probabilities of given tokens, and their gradient with respect to an adapter. It knows nothing of losses. */
export class Learner {
  private readonly head: Head;
  private readonly zeros: Program<'zeros'>;

  constructor(
    private readonly layers: TreeLayers,
    private readonly plan: LearnerPlan,
  ) {
    this.head = new Head(layers.model);
    this.zeros = layers.model.device.program({ zeros: input('zero', [1]).expand(layers.layout.layerSize) });
  }

  /** Splits sequences into micro-batches, as lists of indices. Those that `trace` holds come first. */
  microBatches(sequences: readonly Sequence[], trace?: Trace): number[][] {
    const isTraced = sequences.map((sequence) => trace?.find(sequence) !== undefined);
    return [true, false].flatMap((traced) => {
      const members = [...sequences.keys()].filter((index) => isTraced[index] === traced);
      const limits = { tokens: this.plan.batchTokens, rows: Infinity };
      const batches = planBatches(
        members.map((index) => predictors(sequences[index])),
        limits,
      );
      return batches.map((batch) => batch.map((i) => members[i]));
    });
  }

  zeroGradient(): Promise<Layered> {
    const { model, layout } = this.layers;
    const zero = { data: Float32Array.of(0), dims: [1] };
    return Layered.build(model.device, layout.layers, async () => (await this.zeros({ zero })).zeros);
  }

  /**
   * Runs one micro-batch and holds what its backward pass needs. The first that is not in the trace empties it,
   * because the two share their memory.
   */
  async forward(adapter: Layered, sequences: readonly Sequence[], options: PassOptions): Promise<Pass> {
    const { trace, signal } = options;
    const batch = batchOf(sequences);
    const answers = sequences.flatMap((sequence) => trace?.find(sequence) ?? []);
    const isTraced = trace && answers.length === sequences.length;
    if (trace && !isTraced) free([trace]);

    using scope = new Scope();
    const placed = await this.layers.place(batch.tree, adapter, scope);
    const { head, backward, held } = isTraced
      ? await this.recall(batch, placed, answers, { ...options, trace }, scope)
      : await this.compute(batch, placed, options, scope);

    const owned = scope.move();
    return {
      logprobs: bySequence(batch, head),
      backward: async (coefficients, gradient) => {
        const merged = new Float32Array(batch.targets.length);
        batch.indices.forEach((row, i) => {
          for (const [t, index] of row.entries()) merged[index] += coefficients[i][t];
        });
        let dy = owned.own(await head.backward(merged));
        for (let layer = gradient.length - 1; layer >= 0; layer--) {
          signal?.throwIfAborted();
          const result = await backward({
            ...placed.feeds(layer),
            ...held(layer),
            dy,
            gradient: gradient.at(layer),
          });
          gradient.set(layer, result.gradient);
          free([dy]);
          dy = owned.own(result.dx);
        }
      },
      [Symbol.dispose]: () => {
        free([owned]);
      },
    };
  }

  /** Log-probabilities alone, for any number of sequences. */
  async score(
    adapter: Layered,
    sequences: readonly Sequence[],
    { temperature, signal }: Omit<PassOptions, 'trace'>,
  ): Promise<Float32Array[]> {
    const logprobs = new Array<Float32Array>(sequences.length);
    for (const members of this.microBatches(sequences)) {
      using scope = new Scope();
      const batch = batchOf(members.map((index) => sequences[index]));
      const { programs, feeds } = await this.layers.place(batch.tree, adapter, scope);
      let x = scope.own(await this.layers.embed(batch.tree));
      for (const layer of this.layers.model.layers.keys()) {
        signal?.throwIfAborted();
        using previous = x;
        x = scope.own((await programs.forward({ ...feeds(layer), x: previous })).y);
      }
      const head = await this.head.forward(x, batch.targets, { temperature, differentiable: false }, scope);
      bySequence(batch, head).forEach((row, i) => (logprobs[members[i]] = row));
    }
    return logprobs;
  }

  private async compute(
    { tree, targets }: Batch,
    { programs, feeds }: PlacedTree,
    { temperature, signal }: PassOptions,
    scope: Scope,
  ): Promise<Forward> {
    const { layers, architecture, device } = this.layers.model;
    const { keeping, recomputing, keptWidths } = programs.differentiated;
    const width = architecture.hidden + sum(Object.values(keptWidths));
    const bytes = 4 * tree.tokens.length * width * architecture.layers;
    const { forward, backward } = bytes <= this.plan.keptBytes ? keeping : recomputing;
    const lease = device.pool?.lease();
    if (lease) scope.own(lease);
    const held: Feeds[] = [];
    let x = scope.own(await this.layers.embed(tree));
    for (const layer of layers.keys()) {
      signal?.throwIfAborted();
      const { y, ...kept } = scope.ownAll(await forward({ ...feeds(layer), x }));
      held.push(lease ? this.intoPool({ ...kept, x }, lease) : { ...kept, x });
      x = y;
    }
    return {
      head: await this.head.forward(x, targets, { temperature, differentiable: true }, scope),
      backward,
      held: (layer) => held[layer],
    };
  }

  private intoPool(values: Record<string, Value>, lease: Lease): Feeds {
    const moved: Feeds = { ...values };
    for (const [name, value] of Object.entries(values)) {
      const numbers = this.layers.model.device.view(value);
      if (numbers.length > LARGEST_POOLED) continue;
      const data = lease.take(numbers.length);
      data.set(numbers);
      moved[name] = { data, dims: value.dims };
      free([value]);
    }
    return moved;
  }

  private async recall(
    { tree, targets, indices }: Batch,
    { programs }: PlacedTree,
    answers: readonly TracedAnswer[],
    { temperature, trace }: PassOptions & { trace: Trace },
    scope: Scope,
  ): Promise<Forward> {
    const nodes: Float32Array[] = [];
    const draws: TracedAnswer['draws'] = [];
    answers.forEach((answer, i) => {
      tree.paths[i].forEach((node, at) => (nodes[node] = answer.nodes[at]));
      indices[i].forEach((target, at) => (draws[target] = answer.draws[at]));
    });
    const { layers, hidden, widths } = trace.shape;
    const stacker = scope.own(new Stacker(nodes, trace.layerWidth));
    const { x } = stacker.stack(trace.offsetOf(layers), { x: hidden });
    return {
      head: await this.head.forward(x, targets, { temperature, differentiable: true, draws }, scope),
      backward: programs.differentiated.keeping.backward,
      held: (layer) => stacker.stack(trace.offsetOf(layer), widths),
    };
  }
}

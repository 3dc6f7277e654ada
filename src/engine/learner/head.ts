import { gradients } from '../graph/gradient';
import { input, type Tensor } from '../graph/tensor';
import { createBlocks } from '../models/blocks';
import { feedsOf, inputsOf } from '../models/frozen';
import type { Model } from '../models/model';
import type { Program } from '../runtime/device';
import { free, type HostArray, type Scope, type Value } from '../runtime/value';

/** A token whose log-probability is wanted, and the tree node that predicts it. */
export interface Target {
  node: number;
  token: number;
}

export interface HeadPass {
  logprobs: Float32Array;
  /** The gradient of Σ coefficient × log-probability at the last layer's output. */
  backward(coefficients: Float32Array): Promise<Value>;
}

interface Fold {
  plain: Program<'peak' | 'total'>;
  withMean: Program<'peak' | 'total' | 'mean'>;
}

const column = (data: Float32Array): HostArray => ({ data, dims: [data.length, 1] });

/**
 * Log-probabilities without ever holding tokens × vocabulary. The softmax is folded over the head's pieces,
 * along with the probability-weighted mean row. A target's own row less that mean is the gradient of its
 * log-probability, so the backward pass never touches the head.
 */
export class Head {
  private readonly begin: Program<'h' | 'row' | 'peak' | 'total' | 'mean'>;
  /** For each piece. Pieces of one size share their programs. */
  private readonly folds: Fold[];
  private readonly finish: Program<'logprobs'>;
  private readonly reverse: Program<'dx'>;

  constructor(private readonly model: Model) {
    const { architecture, device } = model;
    const wide = ['N', architecture.hidden];
    const [h, row, mean] = ['h', 'row', 'mean'].map((name) => input(name, wide));
    const [peak, total, coefficients] = ['peak', 'total', 'coefficients'].map((name) =>
      input(name, ['N', 1]),
    );

    // Selecting by a product with ones and zeros has a gradient that adds up in a fixed order, as a scatter does not.
    const x = input('x', ['T', architecture.hidden]);
    const blocks = createBlocks(architecture, { tokens: 'N', weight: inputsOf(model.outer) });
    const scaled = architecture
      .exit(blocks, input('select', ['N', 'T']).matmul(x))
      .mul(input('coolness', [1]));
    const targetRow = model.head.lookup('N');
    const targetLogit = scaled.mul(targetRow).sum(1);
    this.begin = device.program({
      h: scaled,
      row: targetRow,
      peak: targetLogit,
      total: targetLogit.mul(0),
      mean: targetRow.mul(0),
    });

    const fold = (piece: Tensor): Fold => {
      const logits = h.matmul(piece, { transposeB: true });
      const nextPeak = logits.max(1).maximum(peak);
      const weights = logits.sub(nextPeak).apply('exp');
      const decay = peak.sub(nextPeak).apply('exp');
      const folded = { peak: nextPeak, total: total.mul(decay).add(weights.sum(1)) };
      return {
        plain: device.program(folded),
        withMean: device.program({ ...folded, mean: mean.mul(decay).add(weights.matmul(piece)) }),
      };
    };
    const pieces = model.head.pieces.map((piece) => piece.input('piece'));
    const whole = fold(pieces[0]);
    this.folds = pieces.map((piece) => (piece.dim(0) === pieces[0].dim(0) ? whole : fold(piece)));

    const logprobs = h.mul(row).sum(1).sub(peak).sub(total.apply('log'));
    this.finish = device.program({ logprobs }, { forHost: ['logprobs'] });
    const [dx] = gradients(scaled, row.sub(mean.div(total)).mul(coefficients), [x]);
    this.reverse = device.program({ dx });
  }

  /** `scope` owns what `backward` needs, which may be called only if `differentiable`. */
  async forward(
    x: Value,
    targets: readonly Target[],
    { temperature, differentiable }: { temperature: number; differentiable: boolean },
    scope: Scope,
  ): Promise<HeadPass> {
    const { device, head, outer } = this.model;
    const nodes = x.dims[0];
    const select = new Float32Array(targets.length * nodes);
    targets.forEach(({ node }, i) => (select[i * nodes + node] = 1));
    const feeds = {
      ...feedsOf(outer),
      x,
      select: scope.own(await device.upload({ data: select, dims: [targets.length, nodes] })),
      coolness: { data: Float32Array.of(1 / temperature), dims: [1] },
    };
    const lookup = head.lookupFeeds(targets.map(({ token }) => token));
    const state = scope.ownAll(await this.begin({ ...feeds, ...lookup }));
    for (const [i, { plain, withMean }] of this.folds.entries()) {
      const piece = head.pieces[i].feeds('piece');
      const next = scope.ownAll(await (differentiable ? withMean : plain)({ ...state, ...piece }));
      free((Object.keys(next) as (keyof typeof next)[]).map((name) => state[name]));
      Object.assign(state, next);
    }
    using logprobs = (await this.finish(state)).logprobs;
    return {
      logprobs: await device.download(logprobs),
      backward: async (coefficients) =>
        (await this.reverse({ ...feeds, ...state, coefficients: column(coefficients) })).dx,
    };
  }
}

import type { Dim } from '../graph/shape';
import { input, type Tensor } from '../graph/tensor';
import type { Feeds } from '../runtime/value';
import type { Frozen } from './frozen';

/** The size of a storage buffer that every WebGPU device can bind. */
export const MAX_BUFFER_BYTES = 128 * 2 ** 20;
/** Bounds the logits of one piece, which is all of tokens × vocabulary that the learner ever holds. */
const MAX_PIECE_ROWS = 16_000;

export function defaultPieceRows(hidden: number): number {
  return Math.min(MAX_PIECE_ROWS, Math.floor(MAX_BUFFER_BYTES / (4 * hidden)));
}

/** An embedding or head matrix, [vocabulary, hidden], cut by rows into pieces. */
export class VocabularyMatrix {
  constructor(
    readonly pieces: readonly Frozen[],
    private readonly pieceRows: number,
    private readonly size: number,
  ) {}

  /** The graph that picks one row for each token id. `lookupFeeds` gives its inputs. */
  lookup(tokens: Dim): Tensor {
    return this.pieces
      .map((piece, i) =>
        piece
          .input(`piece${i}`)
          .gather(0, input(`row${i}`, [tokens], 'int32'))
          .mul(input(`inside${i}`, [tokens, 1])),
      )
      .reduce((sum, rows) => sum.add(rows));
  }

  lookupFeeds(ids: readonly number[]): Feeds {
    const { pieceRows: rows, size } = this;
    if (ids.some((id) => !(id >= 0 && id < size)))
      throw new Error(`A token id is outside the model's ${size} tokens.`);
    const feeds: Feeds = {};
    this.pieces.forEach((piece, i) => {
      const inside = Float32Array.from(ids, (id) => Number(Math.floor(id / rows) === i));
      Object.assign(feeds, piece.feeds(`piece${i}`));
      feeds[`row${i}`] = {
        data: Int32Array.from(ids, (id, n) => inside[n] * (id % rows)),
        dims: [ids.length],
      };
      feeds[`inside${i}`] = { data: inside, dims: [ids.length, 1] };
    });
    return feeds;
  }
}

/** The softmax of [rows, n] logits, and the logarithm of its divisor, which the largest of each gives. */
export function softmaxOf(logits: Tensor): { probabilities: Tensor; logTotal: Tensor } {
  const probabilities = logits.apply('softmax');
  return { probabilities, logTotal: logits.max(1).sub(probabilities.max(1).apply('log')) };
}

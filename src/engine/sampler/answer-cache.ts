import type { Tensor } from '../graph/tensor';
import type { Feeds, Scope, Value } from '../runtime/value';
import type { Entries } from './entries';

/** The keys and values of each row's own tokens. */
export interface AnswerCache extends Disposable {
  /** A decoding step scores this many slots, and then its own token. */
  readonly slots: number;
  /** This many slots hold tokens, and attention must mask the rest. */
  readonly filled: number;
  readonly feeds: Feeds;
  /** The same arrays by layer, in which the slots of one row follow those of another. */
  readonly entries: Entries[];
  /** Takes in a decoding step's results, and may take them over from their `owner`. */
  advance(results: Record<string, Value>, owner: Scope): void;
  /** Drops every row that is not in `rows`, an ascending list. */
  keep(rows: readonly number[]): Promise<void>;
  /** Gives a layer its `filled` slots, row after row, from these places in the `parts`. */
  fill(layer: number, parts: readonly Entries[], places: readonly number[]): Promise<void>;
}

/** A cache's part in one layer of the decoding graph. */
export interface CacheGraph {
  /** [kvHeads, R, group, n], which together cover the L slots and the new token. */
  scores: Tensor[];
  /** For each of `scores`: from its softmax weights to the values that they mix. */
  mixers: ((weights: Tensor) => Tensor)[];
  /** What `advance` needs of the step. */
  outputs: Record<string, Tensor>;
}

/** How a provider holds its caches. */
export interface CacheKind {
  /** `query` is [kvHeads, R, group, size]. `key` and `value` are [kvHeads, R, 1, size]. */
  graph(layer: number, query: Tensor, key: Tensor, value: Tensor): CacheGraph;
  /** Unless `filled` is 0, every layer then needs its `fill`. No row will need more than `most` slots. */
  create(rows: number, filled: number, most: number): AnswerCache;
  /** A copy of the entries at these places, which count through the `parts`. The caller releases it. */
  pick(parts: readonly Entries[], places: readonly number[]): Promise<Entries>;
  /** How many rows a batch keeps when only `going` are unfinished. Finished ones make up the number. */
  rowsFor(going: number, rows: number): number;
  /** Of the prompts' cache. */
  mostGroups: number;
}

import type { Tensor } from '../graph/tensor';
import type { Feeds, Scope, Value } from '../runtime/value';

/** The keys and values of the tokens that each row has sampled. */
export interface AnswerCache extends Disposable {
  /** A decoding step scores this many slots, and then its own token. */
  readonly slots: number;
  /** This many slots hold tokens, and attention must mask the rest. */
  readonly filled: number;
  readonly feeds: Feeds;
  /**
   * Takes in a decoding step's results, and may take them over from their `owner`. Drops every row that is not in
   * `keep`, an ascending list.
   */
  advance(results: Record<string, Value>, keep: readonly number[], owner: Scope): Promise<void>;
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
  create(rows: number): AnswerCache;
  /** How many rows a batch keeps when only `going` are unfinished. Finished ones make up the number. */
  rowsFor(going: number, rows: number): number;
  /** Of the prompts' cache. */
  mostGroups: number;
}

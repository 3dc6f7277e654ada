/**
 * Sampling an answer is also its forward pass. A trace holds what the sampler computed, so that the learner can
 * go straight to the backward pass. It is valid until the adapter changes.
 */
import type { Lease } from '../runtime/pool';
import type { Sequence } from './micro-batch';
import { bytesOf, nodeBytes, probabilitiesOf, type TraceLayout } from './trace-layout';

/**
 * A token's log-probability, and the probabilities of the others that might have been drawn. Its own is 0 among them:
 * its gradient goes by 1 less that, which float16 would lose when the token is all but certain.
 */
export interface Draw {
  probabilities: Uint8Array;
  logprob: number;
}

/** One sampled answer. The sampler fills it in until it ends or is dropped. */
export interface TracedAnswer {
  /** For each token that predicts another, from the prompt's first. */
  nodes: Uint8Array[];
  /** For each token of the answer. */
  draws: Draw[];
  isDropped: boolean;
}

export class Trace implements Disposable {
  private readonly nodeLength: number;
  private readonly answers: TracedAnswer[] = [];
  private readonly byTokens = new Map<string, TracedAnswer>();
  /** How many answers use each array. Those to one prompt share its nodes. */
  private readonly users = new Map<Uint8Array, number>();
  /** The arrays of dropped answers, by length. */
  private readonly spare = new Map<number, Uint8Array[]>();
  private bytes = 0;

  constructor(
    readonly layout: TraceLayout,
    private readonly lease: Lease,
    private limitBytes: number,
  ) {
    this.nodeLength = nodeBytes(layout);
  }

  /** The byte at which a layer starts in a node. */
  offsetOf(layer: number): number {
    return layer * bytesOf(...this.layout.layer);
  }

  /**
   * Starts an answer for each path through a tree of prompts, for as long as their nodes fit. Also returns each
   * node's array for the sampler to fill.
   */
  begin(paths: readonly (readonly number[])[]): {
    answers: TracedAnswer[];
    nodes: Map<number, Uint8Array>;
  } {
    const nodes = new Map<number, Uint8Array>();
    const answers = paths.map((path): TracedAnswer => {
      const fresh = path.filter((node) => !nodes.has(node));
      if (!this.hasRoom(this.nodeLength, fresh.length)) {
        return { nodes: [], draws: [], isDropped: true };
      }
      for (const node of fresh) nodes.set(node, this.allocate(this.nodeLength));
      const answer = {
        nodes: path.map((node) => this.use(nodes.get(node) as Uint8Array)),
        draws: [],
        isDropped: false,
      };
      this.answers.push(answer);
      return answer;
    });
    return { answers, nodes };
  }

  /** Returns the array of the answer's next node, unless it had to be dropped. */
  addNode(answer: TracedAnswer): Uint8Array | undefined {
    const node = this.grow(answer, this.nodeLength);
    if (node) answer.nodes.push(node);
    return node;
  }

  addDraw(answer: TracedAnswer, from: Uint8Array, token: number, logprob: number): void {
    const probabilities = this.grow(answer, from.length);
    if (!probabilities) return;
    probabilities.set(from);
    probabilities.fill(0, bytesOf(probabilitiesOf(token)), bytesOf(probabilitiesOf(token + 1)));
    answer.draws.push({ probabilities, logprob });
  }

  /** `tokens` are the prompt's and the answer's. An equal answer needs no second copy. */
  finish(answer: TracedAnswer, tokens: readonly number[]): void {
    if (answer.isDropped) return;
    const start = tokens.length - answer.draws.length;
    if (this.find({ tokens, start })) this.drop(answer);
    else this.byTokens.set(`${start} ${tokens.join()}`, answer);
  }

  find({ tokens, start }: Sequence): TracedAnswer | undefined {
    const answer = this.byTokens.get(`${start} ${tokens.join()}`);
    return answer?.isDropped ? undefined : answer;
  }

  /** Gives up an answer that will not be trained on, so that later ones can have its memory. */
  forget(sequence: Sequence): void {
    const answer = this.find(sequence);
    if (answer) this.drop(answer);
  }

  [Symbol.dispose](): void {
    for (const answer of this.answers.toReversed()) this.drop(answer);
    this.spare.clear();
    this.limitBytes = 0;
    this.lease[Symbol.dispose]();
  }

  /** Makes room by dropping the latest answers, so that those which remain share few prompts. */
  private grow(answer: TracedAnswer, length: number): Uint8Array | undefined {
    while (!answer.isDropped && !this.hasRoom(length, 1)) {
      this.drop(this.answers[this.answers.length - 1]);
    }
    return answer.isDropped ? undefined : this.use(this.allocate(length));
  }

  private hasRoom(length: number, count: number): boolean {
    return this.bytes + length * (count - (this.spare.get(length)?.length ?? 0)) <= this.limitBytes;
  }

  private allocate(length: number): Uint8Array {
    const spare = this.spare.get(length)?.pop();
    if (spare) return spare;
    this.bytes += length;
    return this.lease.take(length);
  }

  private use(array: Uint8Array): Uint8Array {
    this.users.set(array, (this.users.get(array) ?? 0) + 1);
    return array;
  }

  private drop(answer: TracedAnswer): void {
    answer.isDropped = true;
    this.answers.splice(this.answers.lastIndexOf(answer), 1);
    const draws = answer.draws.splice(0).map(({ probabilities }) => probabilities);
    for (const array of [...answer.nodes.splice(0), ...draws]) {
      const left = (this.users.get(array) ?? 1) - 1;
      this.users.set(array, left);
      if (left > 0) continue;
      this.users.delete(array);
      const spare = this.spare.get(array.length) ?? [];
      this.spare.set(array.length, spare);
      spare.push(array);
    }
  }
}

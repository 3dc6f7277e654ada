/** Copies one batch's results into a trace. */
import type { Trace, TracedAnswer } from '../learner/trace';
import { bytesOf } from '../learner/trace-layout';
import type { Value } from '../runtime/value';

type Results = Record<string, Value>;

function rowsOf({ tensor, dims }: Value): { rowBytes: number; row: (index: number) => Uint8Array } {
  const { buffer, byteOffset, byteLength } = tensor.data as ArrayBufferView;
  const rowBytes = byteLength / dims[0];
  return { rowBytes, row: (index) => new Uint8Array(buffer, byteOffset + index * rowBytes, rowBytes) };
}

export class Tracer {
  /** One for each of the batch's rows. */
  readonly answers: TracedAnswer[];
  private readonly promptNodes: Map<number, Uint8Array>;

  constructor(
    readonly trace: Trace,
    paths: readonly (readonly number[])[],
  ) {
    ({ answers: this.answers, nodes: this.promptNodes } = trace.begin(paths));
  }

  get isEmpty(): boolean {
    return this.answers.every(({ isDropped }) => isDropped);
  }

  /** Takes a layer's activations over the prompts' tree, or after the last layer its output `x` alone. */
  prefilled(layer: number, results: Results): void {
    const matrices = this.trace.layout.layer.flatMap(({ name }) => (name in results ? [results[name]] : []));
    this.copy(matrices, this.promptNodes, layer);
  }

  /** `rows` gives each row of the results its place in the batch, unless it has finished. */
  stepped(rows: readonly (number | undefined)[], matrices: readonly Value[]): void {
    const answers = rows.map((row) => (row === undefined ? undefined : this.answers[row]));
    const added = answers.map((answer) => answer && this.trace.addNode(answer));
    // Making room for one row may have dropped another.
    const nodes = new Map(added.flatMap((node, i) => (node && !answers[i]?.isDropped ? [[i, node]] : [])));
    this.copy(matrices, nodes, 0);
  }

  /** Row `i` of `probabilities` gave the batch's `row` a token. */
  drew(row: number, probabilities: Value, i: number, [token, logprob]: Float32Array): void {
    const unpadded = rowsOf(probabilities).row(i).subarray(0, bytesOf(this.trace.layout.probabilities));
    this.trace.addDraw(this.answers[row], unpadded, token, logprob);
  }

  /** Puts the matrices' rows side by side in their nodes, from the start of `layer` on. */
  private copy(matrices: readonly Value[], nodes: ReadonlyMap<number, Uint8Array>, layer: number): void {
    let offset = this.trace.offsetOf(layer);
    for (const { rowBytes, row } of matrices.map(rowsOf)) {
      for (const [index, node] of nodes) node.set(row(index), offset);
      offset += rowBytes;
    }
  }
}

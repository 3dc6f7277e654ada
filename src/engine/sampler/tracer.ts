/** Copies one batch's results into a trace. */
import type { Trace, TracedAnswer } from '../learner/trace';
import type { Device } from '../runtime/device';
import type { Value } from '../runtime/value';

type Results = Record<string, Value>;

export class Tracer {
  /** One for each of the batch's rows. */
  readonly answers: TracedAnswer[];
  private readonly promptNodes: Map<number, Float32Array>;

  constructor(
    readonly trace: Trace,
    private readonly device: Device,
    paths: readonly (readonly number[])[],
  ) {
    ({ answers: this.answers, nodes: this.promptNodes } = trace.begin(paths));
  }

  get isEmpty(): boolean {
    return this.answers.every(({ isDropped }) => isDropped);
  }

  /** Takes a layer's activations over the prompts' tree, or after the last layer its output `x` alone. */
  prefilled(layer: number, results: Results): void {
    let offset = this.trace.offsetOf(layer);
    for (const name of Object.keys(this.trace.shape.widths).filter((held) => held in results)) {
      this.copyRows(results[name], this.promptNodes, offset);
      offset += results[name].dims[1];
    }
  }

  /** `rows` gives each row of the results its place in the batch, unless it has finished. */
  stepped(rows: readonly (number | undefined)[], results: Results): void {
    const answers = rows.map((row) => (row === undefined ? undefined : this.answers[row]));
    const added = answers.map((answer) => answer && this.trace.addNode(answer));
    // Making room for one row may have dropped another.
    const nodes = new Map(added.flatMap((node, i) => (node && !answers[i]?.isDropped ? [[i, node]] : [])));
    const { layers } = this.trace.shape;
    for (let layer = 0; layer <= layers; layer++) {
      this.copyRows(results[layer < layers ? `trace${layer}` : 'x'], nodes, this.trace.offsetOf(layer));
    }
  }

  /** Row `i` of `probabilities` gave the batch's `row` a token. */
  drew(row: number, probabilities: Value, i: number, logprob: number): void {
    const start = i * probabilities.dims[1];
    const from = this.device.view(probabilities).subarray(start, start + this.trace.shape.vocabulary);
    this.trace.addDraw(this.answers[row], from, logprob);
  }

  private copyRows(matrix: Value, targets: ReadonlyMap<number, Float32Array>, offset: number): void {
    const [data, width] = [this.device.view(matrix), matrix.dims[1]];
    for (const [row, target] of targets) target.set(data.subarray(row * width, (row + 1) * width), offset);
  }
}

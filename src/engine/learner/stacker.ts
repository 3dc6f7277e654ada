import { discard, type HostArray } from '../runtime/value';

/** Gathers columns of many arrays into matrices. Each use overwrites the last, so one buffer serves a whole pass. */
export class Stacker implements Disposable {
  private readonly buffer: Float32Array;

  constructor(
    private readonly rows: readonly Float32Array[],
    width: number,
  ) {
    this.buffer = new Float32Array(rows.length * width);
  }

  /** A matrix for each of `widths`, from consecutive columns that start at `offset`. */
  stack<Name extends string>(offset: number, widths: Record<Name, number>): Record<Name, HostArray> {
    const { rows, buffer } = this;
    let column = 0;
    const entries = Object.entries<number>(widths).map(([name, width]) => {
      const data = buffer.subarray(rows.length * column, rows.length * (column + width));
      const from = offset + column;
      rows.forEach((row, i) => {
        data.set(row.subarray(from, from + width), i * width);
      });
      column += width;
      return [name, { data, dims: [rows.length, width] }];
    });
    return Object.fromEntries(entries) as Record<Name, HostArray>;
  }

  [Symbol.dispose](): void {
    discard(this.buffer);
  }
}

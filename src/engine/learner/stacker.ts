import { discard, type Feeds } from '../runtime/value';
import { bytesOf, type Column } from './trace-layout';

/** Gathers columns of many rows into matrices. Each use overwrites the last, so one buffer serves a whole pass. */
export class Stacker implements Disposable {
  private readonly bytes: Uint8Array;

  constructor(
    private readonly rows: readonly Uint8Array[],
    mostBytes: number,
  ) {
    this.bytes = new Uint8Array(rows.length * mostBytes);
  }

  /** A matrix for each of `columns`, which lie side by side from byte `offset` of each row. */
  stack(offset: number, columns: readonly Column[]): Feeds {
    const { rows, bytes } = this;
    const feeds: Feeds = {};
    let before = 0;
    for (const column of columns) {
      const [from, length, start] = [offset + before, bytesOf(column), rows.length * before];
      for (const [i, row] of rows.entries()) bytes.set(row.subarray(from, from + length), start + i * length);
      const Numbers = column.type === 'float32' ? Float32Array : Uint16Array;
      const data = new Numbers(bytes.buffer as ArrayBuffer, start, rows.length * column.width);
      feeds[column.name] = { data, dims: [rows.length, column.width] };
      before += length;
    }
    return feeds;
  }

  [Symbol.dispose](): void {
    discard(this.bytes);
  }
}

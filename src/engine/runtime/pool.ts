/**
 * Host memory for activations, which is kept from step to step. Fresh arrays would cost their page faults, and V8
 * starts a full collection for every 64 MB by which they grow, which takes a core away from the arithmetic.
 */
import { discard } from './value';

/** In numbers. A page of a chunk takes no memory until it is first written. */
const CHUNK = 2 ** 26;
/** Bounds what is wasted at the end of a chunk. */
export const LARGEST_POOLED = CHUNK / 4;

/** The use of a whole pool. Its arrays hold old numbers at first, and are invalid once it is disposed of. */
export interface Lease extends Disposable {
  take(length: number): Float32Array;
}

export class Pool implements Disposable {
  private readonly chunks: Float32Array[] = [];
  private isLeased = false;

  /** A pool has one user at a time. */
  lease(): Lease | undefined {
    if (this.isLeased) return undefined;
    this.isLeased = true;
    let [chunk, used, isOver] = [0, 0, false];
    return {
      take: (length): Float32Array => {
        if (isOver || length > LARGEST_POOLED) throw new Error(`A pool cannot give ${length} numbers now.`);
        if (used + length > CHUNK) [chunk, used] = [chunk + 1, 0];
        used += length;
        return (this.chunks[chunk] ??= new Float32Array(CHUNK)).subarray(used - length, used);
      },
      [Symbol.dispose]: (): void => {
        if (!isOver) this.isLeased = false;
        isOver = true;
      },
    };
  }

  [Symbol.dispose](): void {
    this.chunks.splice(0).forEach(discard);
  }
}

/**
 * Host memory for activations, which is kept from step to step. Fresh arrays would cost their page faults, and V8
 * starts a full collection for every 64 MB by which they grow, which takes a core away from the arithmetic.
 */
import { roundUp } from '../graph/shape';
import { discard } from './value';

/** In bytes. A page of a chunk takes no memory until it is first written. */
const CHUNK = 2 ** 28;
/** Bounds what is wasted at the end of a chunk. */
export const LARGEST_POOLED = CHUNK / 4;
const ALIGNMENT = 64;

/** The use of a whole pool. Its arrays hold old numbers at first, and are invalid once it is disposed of. */
export interface Lease extends Disposable {
  take(bytes: number): Uint8Array;
}

export class Pool implements Disposable {
  private readonly chunks: Uint8Array[] = [];
  private isLeased = false;

  /** A pool has one user at a time. */
  lease(): Lease | undefined {
    if (this.isLeased) return undefined;
    this.isLeased = true;
    let [chunk, used, isOver] = [0, 0, false];
    return {
      take: (bytes): Uint8Array => {
        if (isOver || bytes > LARGEST_POOLED) throw new Error(`A pool cannot give ${bytes} bytes now.`);
        if (used + bytes > CHUNK) [chunk, used] = [chunk + 1, 0];
        const start = used;
        used += roundUp(bytes, ALIGNMENT);
        return (this.chunks[chunk] ??= new Uint8Array(CHUNK)).subarray(start, start + bytes);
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

import { MessageChannel } from 'node:worker_threads';
import type { Elements } from '../graph/onnx-writer';
import type { OrtTensor } from './ort';

/** Numbers in the host's memory. A program reads them in place on the CPU, and uploads them on a GPU. */
export interface HostArray<Data extends Elements = Float32Array> {
  data: Data;
  dims: readonly number[];
}

/** A tensor in a device's memory. Only disposing frees it, so each has one owner: a `Scope` or a long-lived object. */
export class Value implements Disposable {
  private freed = false;

  constructor(
    private readonly held: OrtTensor,
    private readonly free: (value: Value) => void,
  ) {}

  get tensor(): OrtTensor {
    if (this.freed) throw new Error('A tensor was used after it was freed.');
    return this.held;
  }

  get dims(): readonly number[] {
    return this.held.dims;
  }

  [Symbol.dispose](): void {
    if (this.freed) return;
    this.free(this);
    this.freed = true;
  }
}

export type Feeds = Record<string, Value | HostArray<Elements>>;

export function free(values: Iterable<Disposable>): void {
  for (const value of values) value[Symbol.dispose]();
}

/** Frees what it owns when it ends, on errors too. Freeing a value earlier is harmless. */
export class Scope implements Disposable {
  private owned: Disposable[] = [];

  own<T extends Disposable>(value: T): T {
    this.owned.push(value);
    return value;
  }

  ownAll<T extends Record<string, Value>>(values: T): T {
    this.owned.push(...Object.values(values));
    return values;
  }

  /** Hands everything to a new scope, for results that outlive the function that made them. */
  move(): Scope {
    const heir = new Scope();
    [heir.owned, this.owned] = [this.owned, []];
    return heir;
  }

  [Symbol.dispose](): void {
    free(this.owned.splice(0));
  }
}

const drain = new MessageChannel().port1;
drain.close();

/** Frees an array's whole buffer now rather than at some later collection: posting it to a closed port detaches it. */
export function discard(array: ArrayBufferView): void {
  drain.postMessage(null, [array.buffer as ArrayBuffer]);
}

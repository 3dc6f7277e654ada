/** The start of a GGUF file, version 3: typed metadata, and then the list of tensors. All is little-endian. */
import { byteCount, TYPE_IDS, type TensorType } from './tensor-types';

export const MAGIC = 'GGUF';
export const VERSION = 3;
/** The header and every tensor are padded to a multiple of this. */
export const ALIGNMENT = 32;
export const VALUE_IDS = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 } as const;

/** A bare number is a uint32. An entry that is undefined is left out. */
export type Value = string | boolean | number | { float: number } | string[] | Int32Array | Float32Array;
export type Metadata = Record<string, Value | undefined>;

export interface TensorEntry {
  name: string;
  /** The slowest axis first, as everywhere but in the file. */
  dims: readonly number[];
  type: TensorType;
}

export function padded(bytes: number): number {
  return Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
}

class Bytes {
  private buffer = Buffer.alloc(2 ** 16);
  private length = 0;

  uint32(value: number): void {
    this.length = this.room(4).writeUInt32LE(value, this.length);
  }

  uint64(value: number): void {
    this.uint32(value % 2 ** 32);
    this.uint32(Math.floor(value / 2 ** 32));
  }

  raw({ buffer, byteOffset, byteLength }: ArrayBufferView): void {
    this.room(byteLength).set(new Uint8Array(buffer, byteOffset, byteLength), this.length);
    this.length += byteLength;
  }

  string(text: string): void {
    const size = Buffer.byteLength(text);
    this.uint64(size);
    this.length += this.room(size).write(text, this.length);
  }

  whole(): Uint8Array {
    return this.room(ALIGNMENT).subarray(0, padded(this.length));
  }

  private room(more: number): Buffer {
    if (this.length + more > this.buffer.length)
      this.buffer = Buffer.concat([this.buffer], 2 * (this.length + more));
    return this.buffer;
  }
}

function putList(out: Bytes, list: string[] | Int32Array | Float32Array): void {
  out.uint32(VALUE_IDS[Array.isArray(list) ? 'string' : list instanceof Int32Array ? 'int32' : 'float32']);
  out.uint64(list.length);
  if (Array.isArray(list)) for (const text of list) out.string(text);
  else out.raw(list);
}

function putValue(out: Bytes, value: Value): void {
  if (typeof value === 'string') {
    out.uint32(VALUE_IDS.string);
    out.string(value);
  } else if (typeof value === 'boolean') {
    out.uint32(VALUE_IDS.bool);
    out.raw(Uint8Array.of(Number(value)));
  } else if (typeof value === 'number') {
    out.uint32(VALUE_IDS.uint32);
    out.uint32(value);
  } else if ('float' in value) {
    out.uint32(VALUE_IDS.float32);
    out.raw(Float32Array.of(value.float));
  } else {
    out.uint32(VALUE_IDS.array);
    putList(out, value);
  }
}

/** All that comes before the numbers, in a file that holds these tensors in this order. */
export function encodeHeader(metadata: Metadata, tensors: readonly TensorEntry[]): Uint8Array {
  const entries = Object.entries(metadata).filter(
    (entry): entry is [string, Value] => entry[1] !== undefined,
  );
  const out = new Bytes();
  out.raw(Buffer.from(MAGIC));
  out.uint32(VERSION);
  out.uint64(tensors.length);
  out.uint64(entries.length);
  for (const [key, value] of entries) {
    out.string(key);
    putValue(out, value);
  }
  let offset = 0;
  for (const { name, dims, type } of tensors) {
    out.string(name);
    out.uint32(dims.length);
    for (const dim of dims.toReversed()) out.uint64(dim);
    out.uint32(TYPE_IDS[type]);
    out.uint64(offset);
    offset += padded(byteCount(type, dims));
  }
  return out.whole();
}

/** Puts `prefix` and a dot before each key. */
export function under(prefix: string, metadata: Metadata): Metadata {
  return Object.fromEntries(Object.entries(metadata).map(([key, value]) => [`${prefix}.${key}`, value]));
}

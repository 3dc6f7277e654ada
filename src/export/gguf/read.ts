/**
 * Reads a GGUF file of the kind that we write. `@huggingface/gguf` is not used, because it drops U+FEFF from the
 * start of a string, and some vocabularies have tokens that differ only in that.
 */
import { z } from 'zod';
import { discard } from '../../engine/runtime/value';
import { fileSource, type StoredTensor } from '../../engine/weights/safetensors';
import { MAGIC, padded, VALUE_IDS, VERSION } from './header';
import { blockSize, byteCount, decode, TYPE_IDS, type TensorType } from './tensor-types';

type Source = ReturnType<typeof fileSource>;

export interface GgufFile {
  metadata: Record<string, unknown>;
  /** Dequantised as they are read. */
  tensors: Map<string, StoredTensor & { type: TensorType }>;
}

const CHUNK = 2 ** 20;

class Cursor {
  position = 0;
  private start = 0;
  private chunk = Buffer.alloc(0);

  constructor(private readonly source: Source) {}

  take(length: number): Buffer {
    const left = this.source.size - this.position;
    if (length > left) throw new Error('the GGUF file ends inside its header');
    if (this.position + length > this.start + this.chunk.length) {
      this.start = this.position;
      this.chunk = Buffer.from(this.source.read(this.start, Math.min(left, Math.max(length, CHUNK))));
    }
    this.position += length;
    return this.chunk.subarray(this.position - length - this.start, this.position - this.start);
  }

  uint32(): number {
    return this.take(4).readUInt32LE();
  }

  uint64(): number {
    return Number(this.take(8).readBigUInt64LE());
  }

  string(): string {
    return this.take(this.uint64()).toString();
  }

  /** Grows as it reads, so that a wrong count runs into the end of the file and not out of memory. */
  list<T>(count: number, read: () => T): T[] {
    const items: T[] = [];
    while (items.length < count) items.push(read());
    return items;
  }

  value(type = this.uint32()): unknown {
    if (type === VALUE_IDS.uint32) return this.uint32();
    if (type === VALUE_IDS.int32) return this.take(4).readInt32LE();
    if (type === VALUE_IDS.float32) return this.take(4).readFloatLE();
    if (type === VALUE_IDS.bool) return this.take(1)[0] !== 0;
    if (type === VALUE_IDS.string) return this.string();
    if (type !== VALUE_IDS.array) throw new Error(`the GGUF file has a value of the unknown type ${type}`);
    const inner = this.uint32();
    return this.list(this.uint64(), () => this.value(inner));
  }
}

function storedTensor(source: Source, start: number, dims: number[], type: TensorType): StoredTensor {
  return {
    dims,
    read(first = 0, count = dims[0]) {
      const rowBytes = byteCount(type, dims.slice(1));
      const stored = source.read(start + first * rowBytes, count * rowBytes);
      const data = decode(stored, type);
      if (data.buffer !== stored) discard(new Uint8Array(stored));
      return data;
    },
  };
}

export function readGguf(path: string): GgufFile {
  const source = fileSource(path);
  const cursor = new Cursor(source);
  if (cursor.take(4).toString() !== MAGIC || cursor.uint32() !== VERSION) {
    throw new Error(`the file does not start as GGUF version ${VERSION} does`);
  }
  const [tensorCount, keyCount] = [cursor.uint64(), cursor.uint64()];
  const metadata = Object.fromEntries(
    cursor.list(keyCount, () => [cursor.string(), cursor.value()] as const),
  );
  const entries = cursor.list(tensorCount, () => ({
    name: cursor.string(),
    dims: cursor.list(cursor.uint32(), () => cursor.uint64()).reverse(),
    typeId: cursor.uint32(),
    offset: cursor.uint64(),
  }));

  const dataStart = padded(cursor.position);
  const tensors: GgufFile['tensors'] = new Map();
  let next = 0;
  for (const { name, dims, typeId, offset } of entries) {
    const type = (Object.keys(TYPE_IDS) as TensorType[]).find((known) => TYPE_IDS[known] === typeId);
    if (!type || dims[dims.length - 1] % blockSize(type) !== 0 || offset !== next) {
      throw new Error(`the GGUF file's entry for ${name} has a wrong type or place`);
    }
    next += padded(byteCount(type, dims));
    if (dataStart + next > source.size) throw new Error(`the GGUF file ends before the tensor ${name} does`);
    tensors.set(name, { type, ...storedTensor(source, dataStart + offset, dims, type) });
  }
  return { metadata, tensors };
}

/** The entries below `prefix` and a dot, checked against `shape`. */
export function entriesOf<S extends z.ZodRawShape>(
  { metadata }: GgufFile,
  prefix: string,
  shape: S,
): z.output<z.ZodObject<S>> {
  const entries = Object.keys(shape).map((key) => [key, metadata[`${prefix}.${key}`]]);
  const { data, error } = z.object(shape).safeParse(Object.fromEntries(entries));
  if (error)
    throw new Error(`the GGUF file's ${prefix}.${String(error.issues[0].path[0])} is missing or wrong`);
  return data;
}

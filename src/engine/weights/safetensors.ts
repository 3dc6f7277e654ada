import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { z } from 'zod';
import { InputError } from '../../shared/errors';
import { elementCount } from '../graph/shape';
import { discard, type HostArray } from '../runtime/value';
import { BAND_NUMBERS } from './bands';
import { FLOAT_BYTES, widen, type FloatType } from './numbers';

/** The format's own limit. */
const MAX_HEADER_BYTES = 100_000_000;
const READ_CHUNK = 2 ** 30;

const size = z.number().int().min(0);
const headerSchema = z.record(
  z.string(),
  z.object({ dtype: z.string(), shape: z.array(size), data_offsets: z.tuple([size, size]) }),
);

export interface Source {
  name: string;
  size: number;
  read(position: number, length: number): ArrayBuffer;
}

/** A tensor in a safetensors file, read on demand. */
export interface StoredTensor {
  dims: readonly number[];
  /** Reads all of it as float32, or `count` entries of its first axis. */
  read(first?: number, count?: number): Float32Array;
}

export type StoredTensors = Map<string, StoredTensor>;

export function fileSource(path: string): Source {
  const withFile = <T>(use: (descriptor: number) => T): T => {
    const descriptor = openSync(path, 'r');
    try {
      return use(descriptor);
    } finally {
      closeSync(descriptor);
    }
  };
  const read = (position: number, length: number): ArrayBuffer =>
    withFile((descriptor) => {
      const bytes = new Uint8Array(length);
      for (let done = 0; done < length;) {
        const got = readSync(descriptor, bytes, done, Math.min(length - done, READ_CHUNK), position + done);
        if (got === 0) throw damaged(path, 'it ends early');
        done += got;
      }
      return bytes.buffer;
    });
  return { name: path, size: withFile((descriptor) => fstatSync(descriptor).size), read };
}

function damaged(name: string, why: string): InputError {
  return new InputError(`${name} is not a whole safetensors file: ${why}. Download or copy it again.`);
}

function readHeader(source: Source): { entries: z.output<typeof headerSchema>; dataStart: number } {
  if (source.size < 8) throw damaged(source.name, 'it is too short');
  const length = Number(new DataView(source.read(0, 8)).getBigUint64(0, true));
  if (length > Math.min(MAX_HEADER_BYTES, source.size - 8)) {
    const isPointer = new TextDecoder().decode(source.read(0, 7)) === 'version';
    throw damaged(source.name, isPointer ? 'it is a Git LFS pointer' : 'its header is longer than the file');
  }
  try {
    const header = JSON.parse(new TextDecoder().decode(source.read(8, length))) as Record<string, unknown>;
    delete header.__metadata__;
    return { entries: headerSchema.parse(header), dataStart: 8 + length };
  } catch {
    throw damaged(source.name, 'its header cannot be read');
  }
}

function readFloats(source: Source, position: number, count: number, type: FloatType): Float32Array {
  const bytes = FLOAT_BYTES[type];
  if (type === 'F32') return new Float32Array(source.read(position, count * bytes));
  const data = new Float32Array(count);
  for (let done = 0; done < count; done += BAND_NUMBERS) {
    const band = data.subarray(done, done + BAND_NUMBERS);
    const stored = source.read(position + done * bytes, band.length * bytes);
    widen(stored, type, band);
    discard(new Uint8Array(stored));
  }
  return data;
}

function index(source: Source): StoredTensors {
  const { entries, dataStart } = readHeader(source);
  const tensors: StoredTensors = new Map();
  for (const [name, { dtype, shape, data_offsets: offsets }] of Object.entries(entries)) {
    const [begin, end] = offsets;
    // Other types are refused only when read: files carry unused integer and boolean buffers.
    const type = Object.hasOwn(FLOAT_BYTES, dtype) ? (dtype as FloatType) : undefined;
    if (dataStart + end > source.size) throw damaged(source.name, `it ends before the tensor ${name} does`);
    if (type && end - begin !== elementCount(shape) * FLOAT_BYTES[type]) {
      throw damaged(source.name, `the size of ${name} does not match its shape`);
    }
    const read = (first = 0, count = shape[0] ?? 1): Float32Array => {
      if (!type) {
        throw new InputError(
          `${source.name} stores ${name} as ${dtype}. Use weights in float32, float16 or bfloat16.`,
        );
      }
      const width = elementCount(shape.slice(1));
      return readFloats(source, dataStart + begin + first * width * FLOAT_BYTES[type], count * width, type);
    };
    tensors.set(name, { dims: shape, read });
  }
  return tensors;
}

/** Indexes the shards of one checkpoint. Only their headers are read. */
export function openSafetensors(paths: readonly string[]): StoredTensors {
  return new Map(paths.flatMap((path) => [...index(fileSource(path))]));
}

export function decodeSafetensors(bytes: Uint8Array, name: string): StoredTensors {
  const read = (position: number, length: number): ArrayBuffer =>
    new Uint8Array(bytes.subarray(position, position + length)).buffer;
  return index({ name, size: bytes.length, read });
}

/** Looks a tensor up under the first of its `names` that exists, and checks its shape. */
export function requireTensor(
  tensors: StoredTensors,
  names: readonly string[],
  dims: readonly number[],
  where: string,
): StoredTensor {
  const tensor = names.map((name) => tensors.get(name)).find(Boolean);
  const fix = 'Check that the weights are complete and belong with config.json.';
  if (!tensor) throw new InputError(`${where} has no tensor ${names[0]}. ${fix}`);
  if (tensor.dims.join() !== dims.join()) {
    throw new InputError(
      `${where} has ${names[0]} in the shape [${tensor.dims.join(', ')}], not [${dims.join(', ')}]. ${fix}`,
    );
  }
  return tensor;
}

/** All that comes before the numbers, in a file that holds these tensors in this order. */
export function safetensorsHeader(
  tensors: Iterable<readonly [string, { dims: readonly number[] }]>,
  dtype: FloatType,
): Uint8Array {
  const header: Record<string, unknown> = { __metadata__: { format: 'pt' } };
  let offset = 0;
  for (const [name, { dims }] of tensors) {
    const bytes = elementCount(dims) * FLOAT_BYTES[dtype];
    header[name] = { dtype, shape: dims, data_offsets: [offset, (offset += bytes)] };
  }
  const json = Buffer.from(JSON.stringify(header));
  const padding = Buffer.alloc((8 - (json.length % 8)) % 8, ' ');
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(json.length + padding.length));
  return Buffer.concat([length, json, padding]);
}

/** A file of float32 tensors, in pieces that are views of them. The same tensors always give the same bytes. */
export function encodeSafetensors(tensors: ReadonlyMap<string, HostArray>): Uint8Array[] {
  const body = [...tensors.values()].map(
    ({ data }) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength),
  );
  return [safetensorsHeader(tensors, 'F32'), ...body];
}

/** The files of external data. Protobuf stops at 2 GB, and so does a buffer that a browser fetches. */
import type { MergedTensor, MergedTensors } from '../merge';
import { dataFileName } from './names';
import { encodeWeight, partBytes, type Part, type Weight } from './weights';

/** The runtime maps the files into memory, and its kernels read aligned numbers fastest. */
const ALIGNMENT = 64;

export interface DataFile {
  name: string;
  bytes: number;
  weights: { weight: Weight; offset: number }[];
}

export type PlacedPart = Part & { file: string; offset: number };

function weightBytes({ parts }: Weight): number {
  return parts.reduce((sum, part) => sum + partBytes(part), 0);
}

/** A tensor cannot span files, so one that is over the limit gets a larger file to itself. */
export function planFiles(weights: Iterable<Weight>, modelFile: string, limit: number): DataFile[] {
  const files: DataFile[] = [];
  for (const weight of weights) {
    const last = files.at(-1);
    const offset = Math.ceil((last?.bytes ?? 0) / ALIGNMENT) * ALIGNMENT;
    const bytes = weightBytes(weight);
    if (last && offset + bytes <= limit) {
      last.weights.push({ weight, offset });
      last.bytes = offset + bytes;
    } else {
      files.push({ name: dataFileName(modelFile, files.length), bytes, weights: [{ weight, offset: 0 }] });
    }
  }
  return files;
}

export function* placedParts(files: readonly DataFile[]): Generator<PlacedPart> {
  for (const { name: file, weights } of files) {
    for (const { weight, offset: start } of weights) {
      let offset = start;
      for (const part of weight.parts) {
        yield { ...part, file, offset };
        offset += partBytes(part);
      }
    }
  }
}

export async function* encodeFile({ weights }: DataFile, merged: MergedTensors): AsyncGenerator<Uint8Array> {
  let written = 0;
  for (const { weight, offset } of weights) {
    yield new Uint8Array(offset - written);
    yield* encodeWeight(weight, merged.get(weight.name) as MergedTensor);
    written = offset + weightBytes(weight);
  }
}

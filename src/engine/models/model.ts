import type { Device } from '../runtime/device';
import { discard, type Value } from '../runtime/value';
import { transposed } from '../weights/numbers';
import { requireTensor, type StoredTensor, type StoredTensors } from '../weights/safetensors';
import type { Architecture } from './architecture';
import {
  checkpointShapes,
  HEAD_NAME,
  layerPath,
  storedNames,
  takeInventory,
  type WeightSpec,
} from './inventory';
import { defaultPieceRows, VocabularyMatrix } from './vocabulary';

/** A model's frozen weights in float32 on a device. They live until the device is closed. */
export interface Model {
  architecture: Architecture;
  device: Device;
  layers: Record<string, Value>[];
  outer: Record<string, Value>;
  embedding: VocabularyMatrix;
  head: VocabularyMatrix;
}

/** Finds and checks every tensor that the architecture needs, before any is read. */
export function selectWeights(architecture: Architecture, file: StoredTensors, where: string): StoredTensors {
  const selected = [...checkpointShapes(architecture)].map(
    ([name, dims]) => [name, requireTensor(file, storedNames(architecture, name), dims, where)] as const,
  );
  return new Map(selected);
}

/** `weights` comes from `selectWeights`. */
export async function loadModel(
  architecture: Architecture,
  weights: StoredTensors,
  device: Device,
  pieceRows = defaultPieceRows(architecture.hidden),
): Promise<Model> {
  const { names, vocabulary, hidden } = architecture;
  const stored = (name: string): StoredTensor => weights.get(name) as StoredTensor;

  async function place(data: Float32Array, dims: number[]): Promise<Value> {
    const value = await device.upload({ data, dims });
    if (device.kind !== 'cpu') discard(data);
    return value;
  }

  async function group(specs: WeightSpec[], path: (name: string) => string): Promise<Record<string, Value>> {
    const values: Record<string, Value> = {};
    for (const spec of specs) {
      const read = stored(path(spec.name)).read();
      const data = spec.transposed ? transposed(read, spec.dims[1], spec.dims[0]) : read;
      if (data !== read) discard(read);
      values[spec.name] = await place(data, spec.dims);
    }
    return values;
  }

  async function matrix(name: string): Promise<VocabularyMatrix> {
    const pieces: Value[] = [];
    for (let first = 0; first < vocabulary; first += pieceRows) {
      const rows = Math.min(pieceRows, vocabulary - first);
      pieces.push(await place(stored(name).read(first, rows), [rows, hidden]));
    }
    return new VocabularyMatrix(pieces);
  }

  const inventory = takeInventory(architecture);
  const layers: Record<string, Value>[] = [];
  for (let i = 0; i < architecture.layers; i++) {
    layers.push(await group(inventory.layer, (name) => layerPath(architecture, i, name)));
  }
  const outer = await group(inventory.outer, (name) => `${names.trunk}.${name}`);
  const embedding = await matrix(`${names.trunk}.${names.embedding}`);
  return {
    architecture,
    device,
    layers,
    outer,
    embedding,
    head: architecture.tied ? embedding : await matrix(HEAD_NAME),
  };
}

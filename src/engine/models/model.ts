import { setImmediate } from 'node:timers/promises';
import type { Precision } from '../../shared/precision';
import type { Device } from '../runtime/device';
import { requireTensor, type StoredTensor, type StoredTensors } from '../weights/safetensors';
import type { Architecture } from './architecture';
import { loadFrozen, type Frozen, type FrozenTensors, type Use } from './frozen';
import {
  checkpointShapes,
  HEAD_NAME,
  layerPath,
  storedNames,
  takeInventory,
  type WeightSpec,
} from './inventory';
import { defaultPieceRows, VocabularyMatrix } from './vocabulary';

/** A model's frozen weights on a device. They live until the device is closed. */
export interface Model {
  architecture: Architecture;
  device: Device;
  layers: FrozenTensors[];
  outer: FrozenTensors;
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

export interface ModelPlan {
  /** Of the linear layers; by default float32. Norms and biases are always float32. */
  precision?: Precision;
  /** Rows in a piece of the embedding and head; by default as many as a buffer holds. */
  pieceRows?: number;
}

/** Every logit rests on one row of the head, with no later layer to even out its error, so it keeps 8 bits. */
export function vocabularyPrecision(precision: Precision): Precision {
  return precision === 'int4' ? 'int8' : precision;
}

/** `weights` comes from `selectWeights`. */
export async function loadModel(
  architecture: Architecture,
  weights: StoredTensors,
  device: Device,
  { precision = 'float32', pieceRows = defaultPieceRows(architecture.hidden) }: ModelPlan,
  signal?: AbortSignal,
): Promise<Model> {
  const { names, vocabulary, hidden } = architecture;
  const inventory = takeInventory(architecture);
  const stored = (name: string): StoredTensor => weights.get(name) as StoredTensor;

  async function load(tensor: StoredTensor, held: Precision, use?: Use): Promise<Frozen> {
    const frozen = await loadFrozen(device, tensor, held, use);
    // Loading a large model takes minutes, and a request to stop has to get through.
    await setImmediate();
    signal?.throwIfAborted();
    return frozen;
  }

  async function group(specs: WeightSpec[], path: (name: string) => string): Promise<FrozenTensors> {
    const tensors: FrozenTensors = {};
    for (const { name } of specs) {
      const linear = inventory.linears.find((spec) => `${spec.name}.weight` === name);
      const use = linear && (linear.inputsFirst ? 'inputsFirst' : 'outputsFirst');
      tensors[name] = await load(stored(path(name)), linear ? precision : 'float32', use);
    }
    return tensors;
  }

  async function matrix(name: string): Promise<VocabularyMatrix> {
    const pieces: Frozen[] = [];
    for (let top = 0; top < vocabulary; top += pieceRows) {
      const rows = Math.min(pieceRows, vocabulary - top);
      const read = (first = 0, count = rows): Float32Array => stored(name).read(top + first, count);
      pieces.push(await load({ dims: [rows, hidden], read }, vocabularyPrecision(precision)));
    }
    return new VocabularyMatrix(pieces, pieceRows, vocabulary);
  }

  const layers: FrozenTensors[] = [];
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

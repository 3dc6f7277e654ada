/** How a model's weights are held in the data files beside its graph. */
import { elementCount } from '../../engine/graph/shape';
import { input, narrow, type Tensor } from '../../engine/graph/tensor';
import type { Architecture } from '../../engine/models/architecture';
import { checkpointShapes, HEAD_NAME, layerPath, takeInventory } from '../../engine/models/inventory';
import { discard } from '../../engine/runtime/value';
import { fromFloat32, transposed } from '../../engine/weights/numbers';
import { BLOCK, blockCount, emptyQuantised, quantiseRows, type Bits } from '../../engine/weights/quantise';
import type { Quant } from '../../shared/export';
import { piecesOf, type MergedTensor } from '../merge';

/** One initialiser of the graph. */
export interface Part {
  name: string;
  type: 'float32' | 'uint8';
  dims: number[];
}

export interface Weight {
  /** In the checkpoint. */
  name: string;
  /** Its numbers, or its codes and then its scales. */
  parts: Part[];
  /** The data file holds the transpose of the checkpoint's matrix. */
  flipped: boolean;
  bits?: Bits;
  /** As a family's functions take it. */
  tensor: Tensor;
}

const LAYER_BITS = 4;
/** The head's rounding goes straight into the logits, so it keeps more. */
const VOCABULARY_BITS = 8;

export function partBytes({ type, dims }: Part): number {
  return elementCount(dims) * (type === 'float32' ? 4 : 1);
}

function plain(name: string, stored: number[], flipped: boolean): Weight {
  const dims = flipped ? stored.toReversed() : stored;
  return { name, flipped, parts: [{ name, type: 'float32', dims }], tensor: input(name, dims) };
}

function quantised(name: string, stored: number[], flipped: boolean, bits: Bits): Weight {
  const [rows, columns] = flipped ? stored.toReversed() : stored;
  const blocks = [rows, blockCount(columns)];
  const parts: Part[] = [
    { name: `${name}.codes`, type: 'uint8', dims: [...blocks, (BLOCK * bits) / 8] },
    { name: `${name}.scales`, type: 'float32', dims: blocks },
  ];
  const inputs = parts.map((part) => input(part.name, part.dims, part.type));
  return { name, flipped, bits, parts, tensor: narrow(inputs, { bits, block: BLOCK, columns }) };
}

export function embeddingName({ names }: Architecture): string {
  return `${names.trunk}.${names.embedding}`;
}

/** Every tensor of the checkpoint, by name. MatMul takes [inputs, outputs], and MatMulNBits the reverse. */
export function planWeights(architecture: Architecture, quant: Quant<'onnx'>): Map<string, Weight> {
  const { linears } = takeInventory(architecture);
  const linearOf = new Map(
    architecture.attention.flatMap((_, layer) =>
      linears.map((spec) => [layerPath(architecture, layer, `${spec.name}.weight`), spec] as const),
    ),
  );
  const plan = (name: string, dims: number[]): Weight => {
    const linear = linearOf.get(name);
    if (quant === 'q4' && linear) {
      const weight = quantised(name, dims, linear.inputsFirst, LAYER_BITS);
      return { ...weight, tensor: weight.tensor.transpose(1, 0) };
    }
    if (quant === 'q4' && [embeddingName(architecture), HEAD_NAME].includes(name)) {
      return quantised(name, dims, false, VOCABULARY_BITS);
    }
    return plain(name, dims, linear?.inputsFirst === false);
  };
  return new Map([...checkpointShapes(architecture)].map(([name, dims]) => [name, plan(name, dims)]));
}

async function* rowsOf(source: MergedTensor, flipped: boolean): AsyncGenerator<Float32Array> {
  if (!flipped) {
    yield* piecesOf(source);
    return;
  }
  const read = await source.read();
  const data = transposed(read, source.dims[0], source.dims[1]);
  discard(read);
  yield data;
  discard(data);
}

/** The bytes of a weight's parts, one after the other. */
export async function* encodeWeight(weight: Weight, source: MergedTensor): AsyncGenerator<Uint8Array> {
  const { name, flipped, bits } = weight;
  const columns = source.dims[flipped ? 0 : 1];
  const scales: Float32Array[] = [];
  for await (const rows of rowsOf(source, flipped)) {
    if (bits) {
      const piece = emptyQuantised(rows.length / columns, columns, bits);
      quantiseRows(rows, columns, bits, piece);
      scales.push(piece.scales);
      yield piece.codes;
    } else {
      yield fromFloat32(rows, 'F32', name);
    }
  }
  for (const piece of scales) yield fromFloat32(piece, 'F32', name);
}

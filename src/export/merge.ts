/** The base weights with the adapter folded in, computed as they are read. */
import { elementCount } from '../engine/graph/shape';
import { input } from '../engine/graph/tensor';
import type { LoraMatrix } from '../engine/lora/layout';
import { layerPath } from '../engine/models/inventory';
import type { Device } from '../engine/runtime/device';
import { discard } from '../engine/runtime/value';
import { transposed } from '../engine/weights/numbers';
import type { StoredTensor } from '../engine/weights/safetensors';
import type { TrainedModel } from '../training/trained-model';

/** A `StoredTensor` whose reading takes a turn on the device. The caller owns what it reads. */
export interface MergedTensor {
  dims: readonly number[];
  read(first?: number, count?: number): Promise<Float32Array>;
}

/** With the names and shapes of `checkpointShapes`. */
export type MergedTensors = Map<string, MergedTensor>;

const PIECE_NUMBERS = 2 ** 21;

/** Whole rows, about 8 MB at a time. A piece is freed once the next is asked for. */
export async function* piecesOf(tensor: MergedTensor): AsyncGenerator<Float32Array> {
  const [rows, ...rest] = tensor.dims;
  const step = Math.max(1, Math.floor(PIECE_NUMBERS / elementCount(rest)));
  for (let first = 0; first < rows; first += step) {
    const piece = await tensor.read(first, Math.min(step, rows - first));
    yield piece;
    discard(piece);
  }
}

/** `device` is the CPU, and must stay open while the tensors are read. */
export async function mergeAdapter(
  { model, layout, layers }: TrainedModel,
  device: Device,
): Promise<MergedTensors> {
  const { rank, alpha } = layout;
  const update = input('left', ['rows', rank]).matmul(input('right', [rank, 'columns']));
  const sum = input('weight', ['rows', 'columns']).add(update.mul(alpha / rank));
  const add = device.program({ sum }, { forHost: ['sum'] });

  /** `factors` gives [rows, rank] and [rank, columns]. */
  const withUpdate = (stored: StoredTensor, factors: () => Float32Array[]): MergedTensor => ({
    dims: stored.dims,
    async read(first = 0, count = stored.dims[0]) {
      const [left, right] = factors();
      const weight = { data: stored.read(first, count), dims: [count, stored.dims[1]] };
      const result = await add({
        weight,
        left: { data: left.slice(first * rank, (first + count) * rank), dims: [count, rank] },
        right: { data: right, dims: [rank, stored.dims[1]] },
      });
      using value = result.sum;
      weight.data.set(device.view(value));
      return weight.data;
    },
  });

  const weights = await model.weights();
  const merged: MergedTensors = new Map();
  for (const [name, stored] of weights)
    merged.set(name, {
      dims: stored.dims,
      read: (first, count) => Promise.resolve(stored.read(first, count)),
    });
  for (const [layer, flat] of layers.entries()) {
    const cut = ({ offset, dims }: LoraMatrix): Float32Array =>
      flat.slice(offset, offset + elementCount(dims));
    for (const { name, a, b, inputsFirst } of layout.targets) {
      const key = layerPath(model.architecture, layer, `${name}.weight`);
      const factors = (): Float32Array[] =>
        inputsFirst ? [cut(a), cut(b)] : [transposed(cut(b), ...b.dims), transposed(cut(a), ...a.dims)];
      merged.set(key, withUpdate(weights.get(key) as StoredTensor, factors));
    }
  }
  return merged;
}

/** Copies of the frozen matrices that the CPU's sampler makes for itself, in the forms that it multiplies fastest. */
import { range } from '../../shared/range';
import { remembered } from '../../shared/remembered';
import { integerProduct, roundMatrix, roundRows, wholeRuns } from '../graph/integers';
import { roundUp } from '../graph/shape';
import { constant, fixed, input, type Tensor } from '../graph/tensor';
import { inTiles, Tiling, untile, type Tiles } from '../graph/tiles';
import { adapted, type LoraPair } from '../models/blocks';
import type { Frozen } from '../models/frozen';
import type { Device, Program } from '../runtime/device';
import { Scope, type Value } from '../runtime/value';
import { transposeBand } from '../weights/numbers';

/** A linear layer's adapter, as nodes that are worked out once for each call to the sampler. */
export interface Update {
  pair: LoraPair;
  /** Gives the decoding graph's input for what is made of the pair's matrix of this name. */
  feed: (name: 'a' | 'b', made: Tensor) => Tensor;
}

/** The update as it is. */
export const fedPair = ({ pair: { a, b, scale }, feed }: Update): LoraPair => ({
  a: feed('a', a),
  b: feed('b', b),
  scale,
});

/** x × a matrix, with its adapter's update if it has one. */
export type Product = (x: Tensor, update?: Update) => Tensor;
export type Copier = (frozen: Frozen) => Promise<Product>;

/** A matrix is converted about this many numbers at a time, in whole tiles. */
const CONVERTED_NUMBERS = 2 ** 18;
const WHOLE_ROWS = 16;

/** With a row for each output. The CPU holds every frozen matrix so, and graphs see a linear layer's transposed. */
function byOutput(frozen: Frozen): Tensor {
  const matrix = frozen.input('matrix');
  return matrix.is('transpose') ? matrix.inputs[0] : matrix;
}

/** Shows `take` the results for so many `rows` of a matrix, a band at a time. Rows beyond its last repeat that. */
type Converter<Name extends string> = (
  frozen: Frozen,
  rows: number,
  take: (results: Record<Name, Value>, first: number) => void,
) => Promise<void>;

function converter<Name extends string>(
  device: Device,
  convert: (rows: Tensor) => Record<Name, Tensor>,
): Converter<Name> {
  const programs = new Map<string, Program<Name>>();
  return async (frozen, rows, take) => {
    const matrix = byOutput(frozen);
    const [outputs, inputs] = matrix.shape.map(fixed);
    const height = roundUp(CONVERTED_NUMBERS / inputs, WHOLE_ROWS);
    for (let first = 0; first < rows; first += height) {
      const count = Math.min(height, rows - first);
      const key = `${outputs} ${inputs} ${count}`;
      const program =
        programs.get(key) ?? device.program(convert(matrix.gather(0, input('rows', [count], 'int32'))));
      programs.set(key, program);
      const data = Int32Array.from(range(count), (i) => Math.min(outputs - 1, first + i));
      using scope = new Scope();
      take(scope.ownAll(await program({ ...frozen.feeds('matrix'), rows: { data, dims: [count] } })), first);
    }
  };
}

export function tiledCopier(device: Device, tile: number): Copier {
  const convert = converter(device, (rows) => ({ tiles: inTiles(rows, tile) }));
  const tiling = new Tiling(tile);

  function updateOf(x: Tensor, { pair: { a, b, scale }, feed }: Update): Tensor {
    const times = (rows: Tensor, name: 'a' | 'b', matrix: Tensor): Tensor => {
      const tiles: Tiles = (dims) => feed(name, inTiles(matrix, tile).reshape(...dims));
      return tiling.product(rows, tiles, matrix.shape.map(fixed));
    };
    return times(times(x, 'a', a.times(scale).transpose(1, 0)), 'b', b.transpose(1, 0));
  }

  return async (frozen) => {
    const shape = byOutput(frozen).shape.map(fixed);
    const [outputs, inputs] = shape.map((size) => roundUp(size, tile));
    const data = new Float32Array(outputs * inputs);
    await convert(frozen, outputs, ({ tiles }, first) => {
      data.set(device.view(tiles), first * inputs);
    });
    const tiles: Tiles = (dims) => constant(data, dims, true);
    return (x, update) => untile(tiling.product(x, tiles, shape, update && updateOf(x, update)), shape[0]);
  };
}

/** With `isPacked` the runtime packs a copy of this copy. */
export function integerCopier(device: Device, isPacked: boolean): Copier {
  const convert = converter(device, roundMatrix);
  // Products that read the same rows round them once.
  const rounded = remembered(roundRows);
  return async (frozen) => {
    const [outputs, inputs] = byOutput(frozen).shape.map(fixed);
    const width = wholeRuns(inputs);
    const [codes, scales] = [new Uint8Array(width * outputs), new Float32Array(outputs)];
    await convert(frozen, outputs, (band, first) => {
      scales.set(device.view(band.scales), first);
      transposeBand(band.codes.tensor.data as Uint8Array, width, first, codes);
    });
    const matrix = [constant(codes, [width, outputs], !isPacked), constant(scales, [outputs])] as const;
    return (x, update) => adapted(integerProduct(rounded(x), ...matrix), x, update && fedPair(update));
  };
}

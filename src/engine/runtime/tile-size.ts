/** Whether the runtime has the kernels of `graph/tiles.ts` for this processor, and the tile that they take. */
import { range } from '../../shared/range';
import { input, type Tensor } from '../graph/tensor';
import { inTiles, Tiling, untile } from '../graph/tiles';
import type { Device } from './device';
import type { HostArray } from './value';

/** The floats in a vector register: 8 with AVX2, 16 with AVX-512. */
const TILES = [8, 16];
const [ROWS, SIZE] = [5, 32];

const smallIntegers = (rows: number): HostArray => ({
  data: Float32Array.from(range(rows * SIZE), (i) => ((i * i) % 7) - 3),
  dims: [rows, SIZE],
});

/** With another tile than the processor's, the kernels refuse or give other numbers. */
async function multiplies(device: Device, tile: number): Promise<boolean> {
  const [x, matrix] = [input('x', ['R', SIZE]), input('matrix', [SIZE, SIZE])];
  const tiled = inTiles(matrix.transpose(1, 0), tile);
  const tiling = new Tiling(tile);
  const times = (rows: Tensor, sum?: Tensor): Tensor =>
    tiling.product(rows, (dims) => tiled.reshape(...dims), [SIZE, SIZE], sum);
  const once = times(x);
  const expected = x.matmul(matrix).matmul(matrix).add(x.matmul(matrix));
  const program = device.program({ gap: untile(times(once, once), SIZE).sub(expected) });
  try {
    using gap = (await program({ x: smallIntegers(ROWS), matrix: smallIntegers(SIZE) })).gap;
    return device.view(gap).every((difference) => difference === 0);
  } catch {
    return false;
  }
}

export async function tileSize(device: Device): Promise<number | undefined> {
  for (const tile of TILES) if (await multiplies(device, tile)) return tile;
  return undefined;
}

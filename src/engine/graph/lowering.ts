/** What the translations of operators into ONNX share. */
import { range } from '../../shared/range';
import type { OnnxWriter } from './onnx-writer';
import type { Shape } from './shape';
import type { Kind, Tensor } from './tensor';

export type Provider = 'cpu' | 'webgpu';

export type Lowering<K extends Kind> = (
  w: OnnxWriter,
  args: string[],
  node: Tensor<K>,
  provider: Provider,
) => string;

/** Reshape reads 0 as "the same as the input" and infers one -1; any other run-time size has to be fed. */
export function reshape(w: OnnxWriter, value: string, from: Shape, to: Shape): string {
  // With one such size the pattern needs nothing of its input's shape, so it can skip an earlier Reshape.
  if (to.filter((dim) => typeof dim === 'string').length <= 1) {
    const alone = to.map((dim) => (typeof dim === 'number' ? dim : -1));
    return w.node('Reshape', [w.beforeReshaping(value), w.integers(alone)]);
  }
  const pattern = to.map((dim, axis) => (typeof dim === 'number' ? dim : dim === from[axis] ? 0 : -1));
  const inferable = pattern.filter((dim) => dim === -1).length <= 1;
  return w.node('Reshape', [value, w.integers(inferable ? pattern : to)]);
}

export function swapLastAxes(w: OnnxWriter, value: string, rank: number): string {
  const leading = range(rank - 2);
  return w.node('Transpose', [value], { perm: [...leading, rank - 1, rank - 2] });
}

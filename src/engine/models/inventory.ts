import { fixed, input, type Tensor } from '../graph/tensor';
import type { Architecture, Blocks } from './architecture';
import { createBlocks } from './blocks';

export interface WeightSpec {
  name: string;
  /** As graphs see it. */
  dims: number[];
  /** The file holds the transpose. */
  transposed: boolean;
}

export interface LinearSpec {
  name: string;
  inputs: number;
  outputs: number;
  inputsFirst: boolean;
}

/** The tensors that a model needs besides its embedding and head. */
export interface Inventory {
  layer: WeightSpec[];
  /** Those before the first layer and after the last. */
  outer: WeightSpec[];
  linears: LinearSpec[];
  /** The names of the linear layers, in groups that read the same input. */
  siblings: string[][];
}

function trace(
  architecture: Architecture,
  run: (blocks: Blocks, x: Tensor) => unknown,
): [WeightSpec[], LinearSpec[], string[][]] {
  const weights: Omit<WeightSpec, 'transposed'>[] = [];
  const linears: LinearSpec[] = [];
  const readers = new Map<Tensor, string[]>();
  const blocks = createBlocks(architecture, {
    tokens: 'T',
    weight(name, dims) {
      weights.push({ name, dims });
      return input(name, dims);
    },
    attend: (q) => q.reshape('T', architecture.heads * architecture.headSize),
  });
  const linear: Blocks['linear'] = (name, x, outputs, options) => {
    linears.push({ name, inputs: fixed(x.dim(1)), outputs, inputsFirst: options?.inputsFirst ?? false });
    readers.set(x, [...(readers.get(x) ?? []), name]);
    return blocks.linear(name, x, outputs, options);
  };
  run({ ...blocks, linear }, input('x', ['T', architecture.hidden]));
  const transposed = new Set(
    linears.filter((spec) => !spec.inputsFirst).map((spec) => `${spec.name}.weight`),
  );
  return [
    weights.map((spec) => ({ ...spec, transposed: transposed.has(spec.name) })),
    linears,
    [...readers.values()],
  ];
}

/** Finds what a family needs by running its functions, so that no family lists its tensors a second time. */
export function takeInventory(architecture: Architecture): Inventory {
  const [layer, linears, siblings] = trace(architecture, (blocks, x) => architecture.layer(blocks, x));
  const [outer] = trace(architecture, (blocks, x) =>
    architecture.exit(blocks, architecture.enter(blocks, x)),
  );
  return { layer, outer, linears, siblings };
}

function storedDims({ dims, transposed }: WeightSpec): number[] {
  return transposed ? dims.toReversed() : dims;
}

/** A layer's tensor or module under its full name in Transformers. */
export function layerPath({ names }: Architecture, layer: number, name: string): string {
  return `${names.trunk}.${names.layers}.${layer}.${name}`;
}

export const HEAD_NAME = 'lm_head.weight';

/** The names that a file may have for a tensor of `checkpointShapes`. */
export function storedNames({ names, tied }: Architecture, name: string): string[] {
  const { trunk, embedding, part } = names;
  const head = part === undefined ? [HEAD_NAME] : [HEAD_NAME, `${part}.${HEAD_NAME}`];
  if (name === HEAD_NAME) return head;
  const inTrunk = name.slice(trunk.length + 1);
  // A checkpoint saved from the bare trunk, as GPT-2's was, lacks the prefix.
  const other = part === undefined ? inTrunk : `${part}.model.${inTrunk}`;
  // Of two tied matrices, a file may have kept either.
  return tied && inTrunk === embedding ? [name, other, ...head] : [name, other];
}

/** Every tensor of a checkpoint, by full name, in its stored shape. */
export function checkpointShapes(architecture: Architecture): Map<string, number[]> {
  const { names, vocabulary, hidden } = architecture;
  const { layer, outer } = takeInventory(architecture);
  const shapes = new Map([[`${names.trunk}.${names.embedding}`, [vocabulary, hidden]]]);
  if (!architecture.tied) shapes.set(HEAD_NAME, [vocabulary, hidden]);
  for (const spec of outer) shapes.set(`${names.trunk}.${spec.name}`, storedDims(spec));
  for (let i = 0; i < architecture.layers; i++) {
    for (const spec of layer) shapes.set(layerPath(architecture, i, spec.name), storedDims(spec));
  }
  return shapes;
}

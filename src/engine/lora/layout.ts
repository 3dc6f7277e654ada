import { InputError } from '../../shared/errors';
import { randomKey, uniform } from '../../shared/random';
import type { LoraSettings } from '../../shared/recipe';
import { remembered } from '../../shared/remembered';
import { concat, type Tensor } from '../graph/tensor';
import type { Architecture } from '../models/architecture';
import type { LoraPair } from '../models/blocks';
import { takeInventory, type LinearSpec } from '../models/inventory';

export interface LoraMatrix {
  offset: number;
  dims: [number, number];
}

export interface LoraTarget extends LinearSpec {
  a: LoraMatrix;
  b: LoraMatrix;
}

/**
 * Where each LoRA matrix lies in a layer's one flat vector. Weights, gradients and optimiser moments all
 * share this layout, so an update is a few operations a layer.
 */
export interface LoraLayout {
  layers: number;
  layerSize: number;
  rank: number;
  alpha: number;
  targets: LoraTarget[];
  /** The path of the layers, when other parts of the checkpoint have modules with the targets' names. */
  within?: string;
}

/** The layout for running a model with no adapter. */
export const NO_LORA: LoraLayout = { layers: 0, layerSize: 0, rank: 1, alpha: 1, targets: [] };

export function layOutLora(architecture: Architecture, { rank, alpha, targets }: LoraSettings): LoraLayout {
  const { linears } = takeInventory(architecture);
  const matches = (name: string, target: string): boolean => `.${name}`.endsWith(`.${target}`);
  const wanted = targets === 'all-linear' ? linears.map(({ name }) => name) : targets;
  const unknown = wanted.find((target) => !linears.some(({ name }) => matches(name, target)));
  if (unknown !== undefined) {
    const known = new Set(linears.map(({ name }) => name.split('.').at(-1)));
    throw new InputError(
      `lora.targets names "${unknown}", which is not a linear layer inside this model's blocks. ` +
        `Use all-linear, or some of: ${[...known].join(', ')}.`,
    );
  }
  let layerSize = 0;
  const place = (...dims: [number, number]): LoraMatrix => {
    const offset = layerSize;
    layerSize += dims[0] * dims[1];
    return { offset, dims };
  };
  const placed = linears
    .filter(({ name }) => wanted.some((target) => matches(name, target)))
    .map((spec) => ({ ...spec, a: place(spec.inputs, rank), b: place(rank, spec.outputs) }));
  const { trunk, layers, part } = architecture.names;
  const scope = part === undefined ? {} : { within: `${trunk}.${layers}` };
  return { layers: architecture.layers, layerSize, rank, alpha, targets: placed, ...scope };
}

/** Each target's two matrices as graph nodes, made by `source`. */
export function loraPairs(layout: LoraLayout, source: (matrix: LoraMatrix) => Tensor): Map<string, LoraPair> {
  const pair = ({ a, b }: LoraTarget): LoraPair => ({
    a: source(a),
    b: source(b),
    scale: layout.alpha / layout.rank,
  });
  return new Map(layout.targets.map((target) => [target.name, pair(target)]));
}

/** Gives siblings one product for their first matrices. A thin product costs a CPU little more than reading its input. */
export function joinSiblings(pairs: ReadonlyMap<string, LoraPair>, siblings: readonly string[][]): void {
  for (const names of siblings) {
    const group = names.flatMap((name) => pairs.get(name) ?? []);
    if (group.length < 2) continue;
    const [firsts, ranks] = [group.map(({ a }) => a), group.map(({ a }) => a.dim(1))];
    const reduced = remembered((x: Tensor) => x.matmul(concat(1, firsts)).split(1, ranks));
    group.forEach((pair, i) => (pair.reduce = (x): Tensor => reduced(x)[i]));
  }
}

export function cutMatrix(flat: Tensor, { offset, dims }: LoraMatrix): Tensor {
  return flat.slice(0, offset, dims[0] * dims[1]).reshape(...dims);
}

export function zeroLayers(layout: LoraLayout): Float32Array[] {
  return Array.from({ length: layout.layers }, () => new Float32Array(layout.layerSize));
}

/** As PEFT starts: A uniform within 1 / sqrt(inputs) and B zero, so the adapter changes nothing yet. */
export function initialLayers(layout: LoraLayout, seed: number): Float32Array[] {
  return zeroLayers(layout).map((flat, layer) => {
    for (const { name, inputs, a } of layout.targets) {
      const key = randomKey(seed, 'lora', layer, name);
      for (let i = 0; i < a.dims[0] * a.dims[1]; i++)
        flat[a.offset + i] = (2 * uniform(key, i) - 1) / Math.sqrt(inputs);
    }
    return flat;
  });
}

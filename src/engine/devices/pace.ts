/** How long a device would take over a model's step, from two measurements of the device. */
import type { Provider } from '../graph/onnx';
import type { Architecture } from '../models/architecture';
import { parameterCount } from '../models/known';

export interface Pace {
  /** GFLOP/s of large matrix products. */
  products: number;
  /** Seconds that a layer adds to each sampled token however narrow it is: the cost of starting its operations. */
  layerSeconds: number;
}

/** What a device is wanted for. */
export interface Demand {
  parameters: number;
  layers: number;
  samples: boolean;
}

/** Where no model is known: one the size of the default. */
export const USUAL_DEMAND: Demand = { parameters: 494e6, layers: 24, samples: true };

export function demandOf(request: { architecture: Architecture; work: { samples: boolean } }): Demand {
  const { architecture, work } = request;
  return { parameters: parameterCount(architecture), layers: architecture.layers, samples: work.samples };
}

/** Answers that are sampled at once. */
export const ROWS = 32;
/** A weight costs 2 operations for a token in each of sampling, the backward pass and, without a trace, a forward pass. */
const OPERATIONS: Record<Provider, number> = { cpu: 4, webgpu: 6 };

/** Seconds to sample and learn one more token of every answer. */
export function secondsPerToken(
  kind: Provider,
  { products, layerSeconds }: Pace,
  { parameters, layers }: Demand,
): number {
  return layers * layerSeconds + (ROWS * OPERATIONS[kind] * parameters) / (1e9 * products);
}

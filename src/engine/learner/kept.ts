/** What a layer's backward pass reads of its forward pass. It depends only on the architecture. */
import { remembered } from '../../shared/remembered';
import { sum } from '../../shared/statistics';
import { gradients } from '../graph/gradient';
import { fixed, input, topologicalOrder, type Tensor } from '../graph/tensor';
import type { Architecture } from '../models/architecture';
import { createBlocks } from '../models/blocks';
import { attendInBlocks } from './attention';
import { layOutTrace, type TraceLayout } from './trace-layout';

export interface Kept {
  /** Of one token: every layer's input and products, in float32. */
  bytes: number;
  /** The same numbers as a trace holds them. */
  trace: TraceLayout;
}

/** Finding them builds the family's graph, and choosing a plan asks many times. */
export const keptBy = remembered((architecture: Architecture): Kept => {
  const { hidden, layers } = architecture;
  const products = new Map<string, Tensor>();
  const blocks = createBlocks(architecture, {
    tokens: 'T',
    weight: input,
    attend: (q, k, v) => attendInBlocks(architecture, 1, [q, k.transpose(1, 0, 2), v.transpose(1, 0, 2)]),
    onLinear: (name, y) => products.set(name, y),
  });
  const x = input('x', ['T', hidden]);
  const needed = new Set(
    topologicalOrder(gradients(architecture.layer(blocks, x), input('dy', x.shape), [x])),
  );
  const widths = Object.fromEntries(
    [...products].flatMap(([name, y]) => (needed.has(y) ? [[name, fixed(y.dim(1))]] : [])),
  );
  return {
    bytes: 4 * layers * (hidden + sum(Object.values(widths))),
    trace: layOutTrace(architecture, widths),
  };
});

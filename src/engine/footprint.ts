/** The memory that an engine will need, worked out before any weight is read. `npm run bench:memory` checks it. */
import type { Precision } from '../shared/precision';
import { sum } from '../shared/statistics';
import type { BatchPlan } from './engine';
import { BAND_BYTES } from './graph/narrow';
import type { Provider } from './graph/onnx';
import type { LoraLayout } from './lora/layout';
import type { Architecture } from './models/architecture';
import { attentionKinds } from './models/blocks';
import { takeInventory } from './models/inventory';
import { parameterCount } from './models/known';
import { vocabularyPrecision } from './models/model';
import { defaultPieceRows } from './models/vocabulary';
import { hasOwnCopy, rowLimit } from './sampler/plan';
import { BLOCK } from './weights/quantise';

export interface Work {
  /** The longest prompt and the longest answer. */
  promptTokens: number;
  answerTokens: number;
  /** The most answers in one call to the sampler or the learner. */
  rows: number;
  samples: boolean;
  learns: boolean;
}

export interface Load {
  architecture: Architecture;
  layout: LoraLayout;
  provider: Provider;
  plan: BatchPlan;
  work: Work;
}

/**
 * In bytes. On the CPU `total` is the process's peak resident size, in which sampling and learning take turns.
 * On WebGPU it is device memory, where each keeps its buffers for the next time.
 */
export type Footprint = Record<'weights' | 'adapter' | 'sampling' | 'learning' | 'runtime' | 'total', number>;

const FLOAT = 4;
const WEIGHT_BYTES: Record<Precision, number> = {
  float32: 4,
  float16: 2,
  int8: 1 + FLOAT / BLOCK,
  int4: 0.5 + FLOAT / BLOCK,
};

/** An allowance for Node with the runtime and its graphs, or for a graphics driver's context. */
const RUNTIME_BYTES: Record<Provider, number> = { cpu: 240e6, webgpu: 500e6 };
/** An allowance for a tokenizer's tables, for each token. */
const TOKEN_BYTES = 1000;
/** How many tensors of each size a layer's graph holds at once, fitted to peaks on the CPU. */
const LIVE = {
  forward: { inner: 3, hidden: 6, scores: 2 },
  backward: { inner: 7, hidden: 12, scores: 3.7 },
};
const LIVE_LOGITS = { learner: 3, sampler: 4 };
/** Saving or restoring a checkpoint copies the adapter and the optimiser's two moments. */
const SAVED_ADAPTERS = 4;
/** The answers' cache grows in steps, so it has room to spare. */
const CACHE_SLACK = 1.2;

interface Counts {
  all: number;
  linear: number;
  /** The outputs of a layer's linear parts, for one token. */
  outputs: number;
}

/** Finding them builds the family's graph, and choosing a plan asks many times. */
const counted = new WeakMap<Architecture, Counts>();

function countsOf(architecture: Architecture): Counts {
  const known = counted.get(architecture);
  if (known) return known;
  const { linears } = takeInventory(architecture);
  const counts = {
    all: parameterCount(architecture),
    linear: architecture.layers * sum(linears.map(({ inputs, outputs }) => inputs * outputs)),
    outputs: sum(linears.map(({ outputs }) => outputs)),
  };
  counted.set(architecture, counts);
  return counts;
}

const isQuantised = (precision: Precision = 'float32'): boolean => precision.startsWith('int');

function weightBytes({ architecture, provider, plan, work }: Load): number {
  const { precision = 'float32' } = plan;
  const { all, linear } = countsOf(architecture);
  const matrix = architecture.vocabulary * architecture.hidden;
  const [forLinear, forMatrix] = [WEIGHT_BYTES[precision], WEIGHT_BYTES[vocabularyPrecision(precision)]];
  const matrices = (architecture.tied ? 1 : 2) * matrix;
  const own = linear * forLinear + matrices * forMatrix + (all - linear - matrices) * FLOAT;
  if (!work.samples || !hasOwnCopy(provider, plan)) return own;
  // The packed copy has no embedding, and holds a sum for each quantised block.
  const sums = isQuantised(precision) ? FLOAT / BLOCK : 0;
  return own + linear * (forLinear + sums) + matrix * (forMatrix + sums);
}

function layerBytes(load: Load, nodes: number, live: (typeof LIVE)['forward']): number {
  const { inner, hidden, heads } = load.architecture;
  const squares = live.scores * heads + attentionKinds(load.architecture).length;
  const bands = isQuantised(load.plan.precision) ? 2 * BAND_BYTES[load.provider] : 0;
  return FLOAT * nodes * (live.inner * inner + live.hidden * hidden + squares * nodes) + bands;
}

/** A batch has at least one sequence, and otherwise `limit` nodes beyond what its sequences share. */
function nodesInBatch({ rows, promptTokens }: Work, length: number, limit: number): number {
  return Math.min(rows * length, Math.max(length, promptTokens + limit));
}

function samplingBytes(load: Load): number {
  const { architecture, plan, work } = load;
  const { layers, kvHeads, headSize, vocabulary } = architecture;
  const rows = Math.min(work.rows, rowLimit(architecture, plan, work.answerTokens));
  const nodes = nodesInBatch({ ...work, rows }, work.promptTokens, plan.promptTokens);
  const cached = 2 * FLOAT * layers * kvHeads * headSize;
  const decoding =
    rows * (CACHE_SLACK * cached * work.answerTokens + LIVE_LOGITS.sampler * FLOAT * vocabulary);
  return cached * nodes + Math.max(layerBytes(load, nodes, LIVE.forward), decoding);
}

function learningBytes(load: Load): number {
  const { architecture, plan, work } = load;
  const { layers, hidden, vocabulary } = architecture;
  const pieceRows = Math.min(vocabulary, plan.pieceRows ?? defaultPieceRows(hidden));
  function pass(nodes: number, keptByNode: number): number {
    const targets = Math.min(nodes, Math.max(work.answerTokens, nodes - work.promptTokens));
    const held = nodes * (FLOAT * layers * hidden + keptByNode) + FLOAT * targets * (nodes + 3 * hidden);
    const head = LIVE_LOGITS.learner * FLOAT * targets * pieceRows;
    return held + Math.max(head, layerBytes(load, nodes, LIVE.backward));
  }
  const nodes = nodesInBatch(work, work.promptTokens + work.answerTokens, plan.batchTokens);
  const keptByNode = FLOAT * layers * countsOf(architecture).outputs;
  // A smaller batch may keep its products where the largest recomputes them.
  return Math.max(pass(nodes, 0), pass(Math.min(nodes, plan.keptBytes / keptByNode), keptByNode));
}

export function estimateMemory(load: Load): Footprint {
  const { architecture, layout, provider, work } = load;
  const oneAdapter = FLOAT * layout.layers * layout.layerSize;
  const weights = weightBytes(load);
  // Besides itself: its gradient or the sampler's copy, and for learning two moments.
  const adapter = oneAdapter * (work.learns ? 4 : 2);
  const sampling = work.samples ? samplingBytes(load) : 0;
  const learning = work.learns ? learningBytes(load) : 0;
  const onHost = provider === 'cpu';
  const runtime = RUNTIME_BYTES[provider] + (onHost ? TOKEN_BYTES * architecture.vocabulary : 0);
  const saving = work.learns ? SAVED_ADAPTERS * oneAdapter : 0;
  const working = onHost ? Math.max(sampling, learning, saving) : sampling + learning;
  return { weights, adapter, sampling, learning, runtime, total: weights + adapter + runtime + working };
}

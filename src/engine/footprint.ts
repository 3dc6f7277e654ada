/** The memory that an engine will need, worked out before any weight is read. `npm run bench:memory` checks it. */
import { isQuantised, type Precision } from '../shared/precision';
import { remembered } from '../shared/remembered';
import { sum } from '../shared/statistics';
import type { BatchPlan } from './engine';
import { BAND_BYTES } from './graph/narrow';
import type { Provider } from './graph/onnx';
import { blockCountFor } from './learner/attention';
import { keptBy } from './learner/kept';
import { bytesOf, nodeBytes } from './learner/trace-layout';
import type { LoraLayout } from './lora/layout';
import type { Architecture } from './models/architecture';
import { attentionKinds } from './models/blocks';
import { takeInventory } from './models/inventory';
import { parameterCount } from './models/known';
import { vocabularyPrecision } from './models/model';
import { defaultPieceRows } from './models/vocabulary';
import { slotsFor } from './sampler/host-cache';
import { cachedBytes, canTrace, rowLimit, weightForms, type WeightForm } from './sampler/plan';
import { MOST_SCORES } from './sampler/prefill';
import { MOST_REPEATS } from './sampler/prompt-cache';
import { BLOCK } from './weights/quantise';

export interface Work {
  /** The longest prompt and the longest answer. */
  promptTokens: number;
  answerTokens: number;
  /** The learner takes a prompt's two answers at once, however long they are. */
  hasPairs?: boolean;
  /** Answers take turns, and `answerTokens` includes the room for what comes back between them. */
  hasTurns?: boolean;
  /** The most answers in one call to the sampler or the learner. */
  rows: number;
  /** The most sampled answers that wait for one update. By default `rows`. */
  tracedRows?: number;
  /** Vectors of the adapter's size beside it and its moments: a reference, and each companion with its moments. */
  extraAdapters?: number;
  /** It takes gradients at the input of questions about its answers, while the trace holds its memory. */
  takesInputGradients?: boolean;
  /** It folds a teacher's logits beside its own. The teacher itself is sized apart. */
  readsTeacher?: boolean;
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
export type Footprint = Record<'weights' | 'runtime' | 'total', number>;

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
  forward: { inner: 4, hidden: 8, blockScores: 2, allScores: 0 },
  backward: { inner: 9, hidden: 14, blockScores: 3, allScores: 1 },
};
const LIVE_LOGITS = { learner: 2, taught: 5, sampler: 4 };
/** Saving or restoring a checkpoint copies the adapter and the optimiser's two moments. */
const SAVED_ADAPTERS = 4;
/** An allowance for what a judge's question adds to a prompt and its answer. */
const QUESTION_TOKENS = 256;

interface Counts {
  all: number;
  linear: number;
}

/** Finding them builds the family's graph, and choosing a plan asks many times. */
const countsOf = remembered((architecture: Architecture): Counts => {
  const { linears } = takeInventory(architecture);
  return {
    all: parameterCount(architecture),
    linear: architecture.layers * sum(linears.map(({ inputs, outputs }) => inputs * outputs)),
  };
});

/** Of one weight in the CPU sampler's copy. A packed one holds a sum for each block too. */
function copyBytes(form: WeightForm, ownBytes: number): number {
  const bytes: Partial<Record<WeightForm, number>> = {
    tiled: FLOAT,
    integer: 1,
    packedInteger: 2,
    packed: ownBytes + FLOAT / BLOCK,
  };
  return bytes[form] ?? 0;
}

function weightBytes({ architecture, layout, provider, plan, work }: Load): number {
  const { precision = 'float32' } = plan;
  const { all, linear } = countsOf(architecture);
  const matrix = architecture.vocabulary * architecture.hidden;
  const [forLinear, forMatrix] = [WEIGHT_BYTES[precision], WEIGHT_BYTES[vocabularyPrecision(precision)]];
  const matrices = (architecture.tied ? 1 : 2) * matrix;
  const own = linear * forLinear + matrices * forMatrix + (all - linear - matrices) * FLOAT;
  if (!work.samples) return own;
  const forms = weightForms(provider, plan);
  if (forms.linears === 'merged') return layout.layers > 0 ? own + linear * FLOAT : own;
  return own + linear * copyBytes(forms.linears, forLinear) + matrix * copyBytes(forms.head, forMatrix);
}

function layerBytes(
  { architecture, provider, plan, work }: Load,
  nodes: number,
  live: (typeof LIVE)['forward'],
): number {
  const { inner, hidden, heads } = architecture;
  const queries = nodes / blockCountFor(nodes, plan.blockTokens);
  // A block sees its own nodes and the path to its first: at most a whole sequence, and on average less.
  const longest = Math.min(nodes - queries, work.promptTokens + work.answerTokens);
  const [most, mean] = [queries + longest, queries + Math.min(longest, (nodes - queries) / 2)];
  const masks = attentionKinds(architecture).length;
  const scores = live.blockScores * heads * queries * most + (live.allScores * heads + masks) * nodes * mean;
  const bands = isQuantised(plan.precision) ? 2 * BAND_BYTES[provider] : 0;
  return FLOAT * (nodes * (live.inner * inner + live.hidden * hidden) + scores) + bands;
}

/** A batch has at least one sequence, and otherwise `limit` nodes beyond what its sequences share. */
function nodesInBatch({ rows, promptTokens }: Work, length: number, limit: number): number {
  return Math.min(rows * length, Math.max(length, promptTokens + limit));
}

/** Of one stage: what it uses and gives back, and the activations that it leaves for a backward pass. */
type Use = Record<'working' | 'kept', number>;
const UNUSED: Use = { working: 0, kept: 0 };

/** Of the pass that reads follow-ups, which takes a whole answer at least. */
function followUpBytes(load: Load): number {
  const { plan, work } = load;
  const length = work.promptTokens + work.answerTokens;
  const nodes = Math.min(work.rows * length, Math.max(length, Math.sqrt(MOST_SCORES) * plan.promptTokens));
  return work.hasTurns ? layerBytes(load, nodes, LIVE.forward) : 0;
}

function samplingBytes(load: Load): Use {
  const { architecture, provider, plan, work } = load;
  const { vocabulary } = architecture;
  // Answers in turns start in greater numbers than their room allows, and wait when the cache is full.
  const rows = Math.min(work.rows, rowLimit(architecture, plan, work.hasTurns ? 1 : work.answerTokens));
  const nodes = nodesInBatch({ ...work, rows }, work.promptTokens, plan.promptTokens);
  const cached = cachedBytes(architecture);
  const { tracedRows = work.rows } = work;
  const isTraced = work.learns && tracedRows > 0 && canTrace(provider, plan);
  const { trace } = keptBy(architecture);
  const byNode = isTraced ? nodeBytes(trace) : 0;
  // A GPU holds a step's cache beside the one before.
  const slots = provider === 'cpu' ? slotsFor(work.answerTokens) : 2 * work.answerTokens;
  const grouped = Math.min(
    rows * work.promptTokens,
    nodes * (provider === 'cpu' ? (1 + MOST_REPEATS) / 2 : 1),
  );
  const atFullLength = work.hasTurns
    ? Math.min(work.rows, Math.max(1, plan.cacheBytes / (cached * work.answerTokens)))
    : rows;
  const step = cached * grouped + rows * (2 * byNode + LIVE_LOGITS.sampler * FLOAT * vocabulary);
  const decoding = atFullLength * cached * slots + Math.max(step, followUpBytes(load));
  const traced =
    tracedRows * ((nodes / rows) * byNode + work.answerTokens * (byNode + bytesOf(trace.probabilities)));
  return {
    working: cached * nodes + Math.max(layerBytes(load, nodes, LIVE.forward), decoding),
    kept: isTraced ? Math.min(plan.traceBytes, traced) : 0,
  };
}

function learningBytes(load: Load): Use {
  const { architecture, plan, work } = load;
  const { layers, hidden, vocabulary } = architecture;
  const pieceRows = Math.min(vocabulary, plan.pieceRows ?? defaultPieceRows(hidden));
  const answerTokens = (work.hasPairs ? 2 : 1) * work.answerTokens;
  const nodes = nodesInBatch(work, work.promptTokens + answerTokens, plan.batchTokens);
  const targets = Math.min(nodes, Math.max(answerTokens, nodes - work.promptTokens));
  const head = LIVE_LOGITS[work.readsTeacher ? 'taught' : 'learner'] * FLOAT * targets * pieceRows;
  const inputs = FLOAT * layers * hidden;
  const withProducts = keptBy(architecture).bytes;
  return {
    working: FLOAT * targets * (nodes + 3 * hidden) + Math.max(head, layerBytes(load, nodes, LIVE.backward)),
    // A smaller batch may keep its products where the largest recomputes them.
    kept: Math.max(nodes * inputs, Math.min(nodes * withProducts, plan.keptBytes)),
  };
}

/** Each layer's input, for one micro-batch. */
function inputGradientBytes({ architecture: { layers, hidden }, plan, work }: Load): number {
  const nodes = QUESTION_TOKENS + work.promptTokens + Math.max(work.answerTokens, plan.batchTokens);
  return work.takesInputGradients ? FLOAT * layers * hidden * nodes : 0;
}

export function estimateMemory(load: Load): Footprint {
  const { architecture, layout, provider, work } = load;
  const oneAdapter = FLOAT * layout.layers * layout.layerSize;
  const { extraAdapters = 0 } = work;
  const weights = weightBytes(load);
  // Besides itself: its gradient or the sampler's copy, and for learning two moments.
  const adapter = oneAdapter * ((work.learns ? 4 : 2) + extraAdapters);
  const sampling = work.samples ? samplingBytes(load) : UNUSED;
  const learning = work.learns ? learningBytes(load) : UNUSED;
  const kept = Math.max(sampling.kept, learning.kept) + inputGradientBytes(load);
  const onHost = provider === 'cpu';
  const runtime = RUNTIME_BYTES[provider] + (onHost ? TOKEN_BYTES * architecture.vocabulary : 0);
  const saving = work.learns ? (SAVED_ADAPTERS + extraAdapters) * oneAdapter : 0;
  const working = onHost
    ? Math.max(sampling.working, learning.working, saving)
    : sampling.working + learning.working;
  return { weights, runtime, total: weights + adapter + runtime + kept + working };
}

/**
 * Q4_K: 8 groups of 32 four-bit levels, where a weight is `level × scale - drop`. Each group's scale and drop
 * are six-bit multiples of two float16 units.
 */
import { extreme, getHalf, levels, putHalf, type BlockType } from './block';

const GROUP = 32;
const GROUPS = 8;
/** Where the parts of a block start, after its two units. */
const MULTIPLES = 4;
const LEVELS = 16;
/** How far inside the lowest and highest weight the end levels are tried, in steps. */
const INSETS = [
  [0, 0],
  [0.35, 0],
  [0, 0.35],
  [0.35, 0.35],
  [-0.2, 0.15],
  [0.15, -0.2],
];

const scales = new Float32Array(GROUPS);
const drops = new Float32Array(GROUPS);
/** Of the last `round`: the sums of the levels, of their squares, and of their products with the weights. */
const sums = { levels: 0.5, squares: 0.5, products: 0.5 };

function round(weights: Float32Array, at: number, scale: number, drop: number, first: number): void {
  const inverse = scale === 0 ? 0 : 1 / scale;
  const shift = drop * inverse + 0.5;
  let total = 0;
  let squares = 0;
  let products = 0;
  for (let i = 0; i < GROUP; i++) {
    const weight = weights[at + i];
    let level = (weight * inverse + shift) | 0;
    if (level > 15) level = 15;
    if (level < 0) level = 0;
    levels[first + i] = level;
    total += level;
    squares += level * level;
    products += level * weight;
  }
  sums.levels = total;
  sums.squares = squares;
  sums.products = products;
}

/** Fits a line to the levels of each of a few grids, and keeps that of least squared error. The last grid is the best line. */
function fitGroup(weights: Float32Array, at: number, group: number): void {
  let low = 0;
  let high = weights[at];
  let total = 0;
  for (let i = at; i < at + GROUP; i++) {
    if (weights[i] < low) low = weights[i];
    if (weights[i] > high) high = weights[i];
    total += weights[i];
  }
  scales[group] = (high - low) / 15;
  drops[group] = -low;
  let bestGain = 0;
  for (let attempt = 0; attempt <= INSETS.length; attempt++) {
    if (attempt < INSETS.length) {
      const inset = INSETS[attempt];
      const step = (high - low) / (15 + inset[0] + inset[1]);
      round(weights, at, step, -low - inset[0] * step, 0);
    } else {
      round(weights, at, scales[group], drops[group], 0);
    }
    const spread = GROUP * sums.squares - sums.levels * sums.levels;
    if (spread === 0) continue;
    // A drop has no sign, so a line that would start above zero starts at it.
    const drop = Math.max(0, (sums.levels * sums.products - sums.squares * total) / spread);
    const scale = (sums.products + drop * sums.levels) / sums.squares;
    const gain = scale * sums.products - drop * total;
    if (gain <= bestGain) continue;
    bestGain = gain;
    scales[group] = scale;
    drops[group] = drop;
  }
}

/**
 * Eight six-bit multiples take four whole bytes from `own` on and half of each of four `shared` bytes. The first
 * four sit in the low bits of their own bytes, and the last four are split over what is left.
 */
function putMultiple(
  out: Uint8Array,
  own: number,
  shared: number,
  shift: number,
  group: number,
  value: number,
): void {
  if (group < 4) {
    out[own + group] = value;
  } else {
    out[own + group - 4] |= (value >> 4) << 6;
    out[shared + group - 4] |= (value & 15) << shift;
  }
}

function getMultiple(stored: Uint8Array, own: number, shared: number, shift: number, group: number): number {
  if (group < 4) return stored[own + group] & 63;
  return ((stored[own + group - 4] >> 6) << 4) | ((stored[shared + group - 4] >> shift) & 15);
}

const multipleOf = (value: number, unit: number): number =>
  unit === 0 ? 0 : Math.min(63, Math.round(value / unit));

export const Q4_K: BlockType = {
  size: 256,
  bytes: 144,
  pack(weights, at, out, place) {
    for (let group = 0; group < GROUPS; group++) fitGroup(weights, at + group * GROUP, group);
    const scaleUnit = putHalf(out, place, extreme(scales, 0, GROUPS) / 63);
    const dropUnit = putHalf(out, place + 2, extreme(drops, 0, GROUPS) / 63);
    const own = place + MULTIPLES;
    out.fill(0, own + 8, own + 12);
    for (let group = 0; group < GROUPS; group++) {
      const scale = multipleOf(scales[group], scaleUnit);
      const drop = multipleOf(drops[group], dropUnit);
      putMultiple(out, own, own + 8, 0, group, scale);
      putMultiple(out, own + 4, own + 8, 4, group, drop);
      round(weights, at + group * GROUP, scale * scaleUnit, drop * dropUnit, group * GROUP);
    }
    // Two groups share a run of bytes.
    for (let i = 0; i < 128; i++) {
      const first = (i >> 5) * 64 + (i & 31);
      out[place + LEVELS + i] = levels[first] | (levels[first + GROUP] << 4);
    }
  },
  unpack(stored, place, weights, at) {
    const own = place + MULTIPLES;
    for (let group = 0; group < GROUPS; group++) {
      const scale = getHalf(stored, place) * getMultiple(stored, own, own + 8, 0, group);
      const drop = getHalf(stored, place + 2) * getMultiple(stored, own + 4, own + 8, 4, group);
      const run = place + LEVELS + (group >> 1) * GROUP;
      for (let i = 0; i < GROUP; i++) {
        weights[at + group * GROUP + i] = scale * ((stored[run + i] >> ((group & 1) * 4)) & 15) - drop;
      }
    }
  },
};

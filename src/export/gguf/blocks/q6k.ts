/** Q6_K: 16 groups of 16 six-bit levels. Each group's scale is a signed byte times the block's float16. */
import { extreme, fit, getHalf, levels, putHalf, roundAboutZero, type BlockType } from './block';

const GROUP = 16;
const GROUPS = 16;
/** Where the parts of a block start, after the low four bits of the levels. */
const HIGH_BITS = 128;
const SCALES = 192;
const UNIT = 208;
/** The levels on which a group's extreme weight is tried. */
const REACHES = [-32.3, -32, -31.6, -31.1, -30.5, -29.8];

const scales = new Float32Array(GROUPS);

function bestScale(weights: Float32Array, at: number): number {
  const furthest = extreme(weights, at, GROUP);
  let scale = 0;
  let gain = 0;
  for (let attempt = 0; attempt < REACHES.length; attempt++) {
    roundAboutZero(weights, at, GROUP, furthest / REACHES[attempt], 32, 0);
    if (fit.gain <= gain) continue;
    gain = fit.gain;
    scale = fit.scale;
  }
  return scale;
}

export const Q6_K: BlockType = {
  size: 256,
  bytes: 210,
  pack(weights, at, out, place) {
    for (let group = 0; group < GROUPS; group++) scales[group] = bestScale(weights, at + group * GROUP);
    const unit = putHalf(out, place + UNIT, extreme(scales, 0, GROUPS) / -128);
    for (let group = 0; group < GROUPS; group++) {
      const units = unit === 0 ? 0 : Math.max(-128, Math.min(127, Math.round(scales[group] / unit)));
      out[place + SCALES + group] = units;
      roundAboutZero(weights, at + group * GROUP, GROUP, units * unit, 32, group * GROUP);
    }
    // In each half of the block, levels 64 apart share a byte of low bits, and levels 32 apart one of high bits.
    for (let half = 0; half < 2; half++) {
      const first = half * 128;
      for (let i = 0; i < 64; i++) {
        out[place + half * 64 + i] = (levels[first + i] & 15) | (levels[first + i + 64] << 4);
      }
      for (let i = 0; i < 32; i++) {
        let bits = 0;
        for (let run = 0; run < 4; run++) bits |= (levels[first + 32 * run + i] >> 4) << (2 * run);
        out[place + HIGH_BITS + half * 32 + i] = bits;
      }
    }
  },
  unpack(stored, place, weights, at) {
    const unit = getHalf(stored, place + UNIT);
    for (let group = 0; group < GROUPS; group++) {
      const scale = unit * ((stored[place + SCALES + group] << 24) >> 24);
      const half = group >> 3;
      const inHalf = (group & 7) * GROUP;
      const lows = place + half * 64 + (inHalf & 63);
      const highs = place + HIGH_BITS + half * 32 + (inHalf & 31);
      for (let i = 0; i < GROUP; i++) {
        const low = (stored[lows + i] >> ((inHalf >> 6) * 4)) & 15;
        const high = (stored[highs + i] >> ((inHalf >> 5) * 2)) & 3;
        weights[at + group * GROUP + i] = scale * (low + 16 * high - 32);
      }
    }
  },
};

/** Q8_0, Q5_0 and Q4_0: 32 weights with one float16 scale. */
import { extreme, fit, getHalf, levels, putHalf, roundAboutZero, type BlockType } from './block';

const SIZE = 32;

/** Puts the extreme weight on the level `reach`, and then stores the scale that fits the levels best. */
function round(
  weights: Float32Array,
  at: number,
  half: number,
  reach: number,
  out: Uint8Array,
  place: number,
): void {
  roundAboutZero(weights, at, SIZE, extreme(weights, at, SIZE) / reach, half, 0);
  putHalf(out, place, fit.scale);
}

/** A byte holds the low four bits of two levels that are half a block apart. */
function putNibbles(out: Uint8Array, place: number): void {
  for (let i = 0; i < 16; i++) out[place + i] = (levels[i] & 15) | (levels[i + 16] << 4);
}

export const Q8_0: BlockType = {
  size: SIZE,
  bytes: 34,
  pack(weights, at, out, place) {
    // The level -128 stays unused, because llama.cpp's kernels negate levels.
    round(weights, at, 128, 127, out, place);
    for (let i = 0; i < SIZE; i++) out[place + 2 + i] = levels[i] - 128;
  },
  unpack(stored, place, weights, at) {
    const scale = getHalf(stored, place);
    for (let i = 0; i < SIZE; i++) weights[at + i] = scale * ((stored[place + 2 + i] << 24) >> 24);
  },
};

export const Q5_0: BlockType = {
  size: SIZE,
  bytes: 22,
  pack(weights, at, out, place) {
    round(weights, at, 16, -16, out, place);
    let fifths = 0;
    for (let i = 0; i < SIZE; i++) fifths |= (levels[i] >> 4) << i;
    for (let i = 0; i < 4; i++) out[place + 2 + i] = fifths >> (8 * i);
    putNibbles(out, place + 6);
  },
  unpack(stored, place, weights, at) {
    const scale = getHalf(stored, place);
    for (let i = 0; i < SIZE; i++) {
      const low = (stored[place + 6 + (i & 15)] >> ((i >> 4) * 4)) & 15;
      const fifth = (stored[place + 2 + (i >> 3)] >> (i & 7)) & 1;
      weights[at + i] = scale * (low + 16 * fifth - 16);
    }
  },
};

export const Q4_0: BlockType = {
  size: SIZE,
  bytes: 18,
  pack(weights, at, out, place) {
    round(weights, at, 8, -8, out, place);
    putNibbles(out, place + 2);
  },
  unpack(stored, place, weights, at) {
    const scale = getHalf(stored, place);
    for (let i = 0; i < 16; i++) {
      weights[at + i] = scale * ((stored[place + 2 + i] & 15) - 8);
      weights[at + i + 16] = scale * ((stored[place + 2 + i] >> 4) - 8);
    }
  },
};

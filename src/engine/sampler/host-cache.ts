/** The CPU borrows inputs but copies outputs, so its cache is written in place from the new entries alone. */
import { range } from '../../shared/range';
import { elementCount, roundUp } from '../graph/shape';
import { concat, fixed, input, type Tensor } from '../graph/tensor';
import type { Model } from '../models/model';
import { discard, Value, type HostArray } from '../runtime/value';
import type { AnswerCache, CacheKind } from './answer-cache';
import { entriesIn, NOWHERE, release, tokensIn, type Entries } from './entries';

/** Empty slots are scored like any other, and growing copies the cache, so it grows by a little at a time. */
export function slotsFor(tokens: number): number {
  return tokens + Math.max(8, tokens >> 4);
}

/** A cache's memory holds at least so many slots, and grows by this factor. */
const [LEAST_ROOM, GROWTH] = [80, 1.5];

/** Copies the entries at `places` to the tokens of `target` from `first` on. Consecutive ones go together. */
function copyEntries(
  parts: readonly Entries[],
  places: readonly number[],
  target: Entries,
  first: number,
): void {
  const numbers = (held: Entries['keys']): Float32Array =>
    held instanceof Value ? (held.tensor.data as Float32Array) : held.data;
  const [heads, size] = [target.keys.dims[0], target.keys.dims[target.keys.dims.length - 1]];
  const [counts, room] = [parts.map(tokensIn), tokensIn(target)];
  for (let i = 0, run = 1; i < places.length; i += run, run = 1) {
    if (places[i] === NOWHERE) continue;
    let [part, place] = [0, places[i]];
    while (place >= counts[part]) place -= counts[part++];
    while (places[i + run] === places[i] + run && place + run < counts[part]) run++;
    for (const name of ['keys', 'values'] as const) {
      const [from, to] = [numbers(parts[part][name]), numbers(target[name])];
      for (let head = 0; head < heads; head++) {
        const start = (head * counts[part] + place) * size;
        to.set(from.subarray(start, start + run * size), (head * room + first + i) * size);
      }
    }
  }
}

const zeros = (...dims: number[]): HostArray => ({ data: new Float32Array(elementCount(dims)), dims });

class HostCache implements AnswerCache {
  slots: number;
  /** [kvHeads, rows, slots, size] each. */
  readonly feeds: Record<string, HostArray> = {};

  constructor(
    private readonly model: Model,
    rows: number,
    public filled: number,
    private readonly most: number,
  ) {
    const { layers, kvHeads, headSize } = model.architecture;
    this.slots = slotsFor(filled);
    for (let layer = 0; layer < layers; layer++) {
      for (const name of [`keys${layer}`, `values${layer}`]) {
        const dims = [kvHeads, rows, this.slots, headSize];
        this.feeds[name] = { data: this.allocate(rows, this.slots).subarray(0, elementCount(dims)), dims };
      }
    }
  }

  get entries(): Entries[] {
    return entriesIn(this.feeds, this.model.layers);
  }

  advance(results: Record<string, Value>): void {
    if (this.filled === this.slots) this.arrange(range(results.x.dims[0]), slotsFor(this.filled));
    for (const layer of this.model.layers.keys()) {
      const fresh = this.model.device.view(results[`fresh${layer}`]);
      this.append(this.feeds[`keys${layer}`], fresh.subarray(0, fresh.length / 2));
      this.append(this.feeds[`values${layer}`], fresh.subarray(fresh.length / 2));
    }
    this.filled++;
  }

  keep(rows: readonly number[]): Promise<void> {
    this.arrange(rows, this.slots);
    return Promise.resolve();
  }

  fill(layer: number, parts: readonly Entries[], places: readonly number[]): Promise<void> {
    const { filled, slots } = this;
    const target = this.entries[layer];
    for (let row = 0; row * filled < places.length; row++) {
      copyEntries(parts, places.slice(row * filled, (row + 1) * filled), target, row * slots);
    }
    return Promise.resolve();
  }

  private append({ data, dims: [heads, rows, slots, size] }: HostArray, latest: Float32Array): void {
    for (let line = 0; line < heads * rows; line++) {
      const at = (line * slots + this.filled) * size;
      for (let i = 0; i < size; i++) data[at + i] = latest[line * size + i];
    }
  }

  /** Room for these slots and some to spare. V8 starts a full collection for every 64 MB of new arrays. */
  private allocate(rows: number, slots: number): Float32Array {
    const { kvHeads, headSize } = this.model.architecture;
    const ample = Math.min(slotsFor(this.most), Math.max(LEAST_ROOM, Math.ceil(GROWTH * slots)));
    return new Float32Array(kvHeads * rows * Math.max(slots, ample) * headSize);
  }

  /** Drops rows or adds slots, in place as long as there is room. */
  private arrange(keep: readonly number[], slots: number): void {
    for (const [name, { data, dims }] of Object.entries(this.feeds)) {
      const [heads, rows, oldSlots, size] = dims;
      const length = heads * keep.length * slots * size;
      const whole = new Float32Array(data.buffer);
      const target = length <= whole.length ? whole : this.allocate(keep.length, slots);
      const lines = range(heads * keep.length);
      // Lines that grow move up, so the last goes first.
      for (const line of slots > oldSlots ? lines.reverse() : lines) {
        const from = (Math.floor(line / keep.length) * rows + keep[line % keep.length]) * oldSlots * size;
        const to = line * slots * size;
        if (target !== whole || to !== from) target.set(whole.subarray(from, from + this.filled * size), to);
      }
      if (target !== whole) discard(whole);
      this.feeds[name] = { data: target.subarray(0, length), dims: [heads, keep.length, slots, size] };
    }
    this.slots = slots;
  }

  [Symbol.dispose](): void {
    this.entries.forEach(release);
  }
}

/** Up to this many queries, reading a row's cache again for each costs less than the runtime's packing of it. */
const FEW_QUERIES = 4;

/** [kvHeads, R, group, n] × a cache. The runtime reads the right side in place only if the left is a single row. */
function timesCache(left: Tensor, cache: Tensor, transposeB = false): Tensor {
  const [heads, rows, group, inner] = left.shape;
  if (fixed(group) > FEW_QUERIES) return left.matmul(cache, { transposeB });
  const product = left
    .reshape(heads, rows, group, 1, inner)
    .matmul(cache.reshape(...cache.shape.toSpliced(2, 0, 1)), { transposeB });
  return product.reshape(heads, rows, group, product.dim(-1));
}

export function hostCaches(model: Model): CacheKind {
  const { kvHeads, headSize } = model.architecture;
  return {
    graph(layer, query, key, value) {
      const [keys, values] = ['keys', 'values'].map((name) =>
        input(`${name}${layer}`, [kvHeads, 'R', 'L', headSize]),
      );
      return {
        scores: [timesCache(query, keys, true), query.matmul(key, { transposeB: true })],
        mixers: [(weights): Tensor => timesCache(weights, values), (weights): Tensor => weights.mul(value)],
        outputs: { [`fresh${layer}`]: concat(0, [key, value]) },
      };
    },
    create: (rows, filled, most) => new HostCache(model, rows, filled, most),
    pick(parts, places) {
      const [keys, values] = [0, 1].map(() => zeros(kvHeads, places.length, headSize));
      copyEntries(parts, places, { keys, values }, 0);
      return Promise.resolve({ keys, values });
    },
    // Among many rows a few idle ones cost little, and a round number divides into groups.
    rowsFor: (going, rows) => (going <= 16 ? going : Math.min(rows, roundUp(going, 4))),
    mostGroups: Infinity,
  };
}

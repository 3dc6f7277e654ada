import { elementCount } from '../../engine/graph/shape';
import { ort, type OrtSession, type OrtTensor } from '../../engine/runtime/ort';
import { discard } from '../../engine/runtime/value';
import { PAST, PRESENT } from './names';

/** A token id, or a gap that the row does not attend to. */
export type Slot = number | undefined;

/** The sizes that an exported graph declares. */
export interface Outline {
  vocabulary: number;
  /** The cache's inputs, each [rows, heads, slots, size]. */
  past: { name: string; heads: number; size: number }[];
}

export function readOutline({ inputMetadata, outputMetadata }: OrtSession): Outline {
  const shapes = new Map(
    [...inputMetadata, ...outputMetadata].map((value) => [
      value.name,
      value.isTensor ? value.shape.map(Number) : [],
    ]),
  );
  return {
    vocabulary: shapes.get('logits')?.[2] ?? 0,
    past: [...shapes]
      .filter(([name]) => name.startsWith(PAST))
      .map(([name, [, heads, , size]]) => ({ name, heads, size })),
  };
}

const floats = (tensor: OrtTensor): Float32Array => tensor.data as Float32Array;

function integers(rows: readonly number[][]): OrtTensor {
  return new (ort().Tensor)('int64', BigInt64Array.from(rows.flat(), BigInt), [rows.length, rows[0].length]);
}

/** Sees the logits that follow a slot. They are freed afterwards. */
export type LogitsReader = (row: number, slot: number, logits: Float32Array) => void;

/** Rows of a batch, with the keys and values of all that they have been fed. It starts as one empty row. */
export class CachedRows implements Disposable {
  private rows = [{ mask: [] as number[], tokens: 0 }];
  private readonly past: Record<string, OrtTensor> = {};

  constructor(
    private readonly session: OrtSession,
    private readonly outline: Outline,
    /** The graph gives logits for every slot, so no more than about this many go in at a time. */
    private readonly slotsAtOnce: number,
    private readonly signal?: AbortSignal,
  ) {
    for (const { name, heads, size } of outline.past) {
      this.past[name] = new (ort().Tensor)('float32', new Float32Array(), [1, heads, 0, size]);
    }
  }

  /** Adds the same number of slots to each row. */
  async feed(slots: readonly Slot[][], read?: LogitsReader): Promise<void> {
    const { vocabulary } = this.outline;
    const width = Math.ceil(this.slotsAtOnce / slots.length);
    for (let first = 0; first < slots[0].length; first += width) {
      this.signal?.throwIfAborted();
      const part = slots.map((row) => row.slice(first, first + width));
      const logits = await this.run(part);
      part.forEach(({ length }, row) => {
        for (let i = 0; i < length; i++) {
          const start = (row * length + i) * vocabulary;
          read?.(row, first + i, logits.subarray(start, start + vocabulary));
        }
      });
      discard(logits);
    }
  }

  /** Goes on with these rows only. A row that is named several times is copied. */
  select(indices: readonly number[]): void {
    this.rows = indices.map((index) => structuredClone(this.rows[index]));
    for (const [name, tensor] of Object.entries(this.past)) {
      const dims = tensor.dims.slice(1);
      const width = elementCount(dims);
      const data = new Float32Array(indices.length * width);
      indices.forEach((from, to) =>
        data.set(floats(tensor).subarray(from * width, (from + 1) * width), to * width),
      );
      this.replace(name, new (ort().Tensor)('float32', data, [indices.length, ...dims]));
    }
  }

  [Symbol.dispose](): void {
    for (const tensor of Object.values(this.past)) discard(floats(tensor));
  }

  private async run(slots: readonly Slot[][]): Promise<Float32Array> {
    const positions = this.rows.map((row, i) =>
      slots[i].map((slot) => {
        row.mask.push(Number(slot !== undefined));
        return slot === undefined ? 0 : row.tokens++;
      }),
    );
    const results = await this.session.run({
      input_ids: integers(slots.map((row) => row.map((slot) => slot ?? 0))),
      attention_mask: integers(this.rows.map(({ mask }) => mask)),
      position_ids: integers(positions),
      ...this.past,
    });
    for (const { name } of this.outline.past) this.replace(name, results[name.replace(PAST, PRESENT)]);
    return floats(results.logits);
  }

  /** Each step makes a whole new cache, far faster than the collector would free the old ones. */
  private replace(name: string, tensor: OrtTensor): void {
    discard(floats(this.past[name]));
    this.past[name] = tensor;
  }
}

import { sum } from '../../shared/statistics';
import { free, Scope } from '../runtime/value';
import type { AnswerCache } from './answer-cache';
import type { DecodingModel } from './decoder';
import { NOWHERE, placesFrom } from './entries';
import { Prefill } from './prefill';
import { PromptCache } from './prompt-cache';
import { FollowQueue, type Room } from './queue';
import { mostSlots, ownTokens, type Row } from './row';
import type { SampleOptions } from './sample';
import { Shelf } from './shelf';
import { Stepper } from './stepper';
import type { Waits } from './waits';

/**
 * Rows whose prompts are cached together, and all that follow from them. A row that waits for its `follow` leaves its
 * own keys and values on the shelf, and its follow-ups bring them back into the answers' cache.
 */
export class DecodingBatch implements Disposable {
  readonly queue: FollowQueue;
  readonly shelf: Shelf;
  private readonly prefill: Prefill;
  private readonly stepper: Stepper;
  private readonly prompts: PromptCache;
  private answers: AnswerCache;
  /** The rows of `answers`. */
  private active: Row[] = [];
  /** What `answers` was laid out for, and the shelf's size then. */
  private reserved = { rows: 0, slots: 0, shelved: 0 };

  constructor(
    private readonly model: DecodingModel,
    private readonly waits: Waits,
    options: SampleOptions,
  ) {
    const { layers, decoder, caches } = model;
    this.shelf = new Shelf(caches);
    this.queue = new FollowQueue(waits, options);
    this.prefill = new Prefill(model, this.shelf, options);
    this.stepper = new Stepper(model, options, (row) => {
      this.queue.add(row);
    });
    this.prompts = new PromptCache(layers.model, this.shelf, decoder.group, caches.mostGroups);
    this.answers = caches.create(0, 0, 0);
  }

  /** Reads the rows' prompts, and draws their first tokens. */
  async start(rows: readonly Row[]): Promise<void> {
    using scope = new Scope();
    const x = await this.prefill.prompts(rows, scope);
    await this.stepper.draw(
      rows,
      x,
      rows.map(({ path }) => path[path.length - 1]),
    );
    this.active = this.toKeep(rows).map((i) => rows[i]);
    this.reserved = {
      rows: this.active.length,
      slots: Math.max(...rows.map(mostSlots)),
      shelved: this.shelf.size,
    };
    this.answers = this.model.caches.create(this.active.length, 0, this.reserved.slots);
  }

  /** Returns when no row can go on: all have ended, or the rest wait for slow follows. */
  async run(room: Room): Promise<void> {
    while (await this.regroup(room)) {
      const { active, prompts } = this;
      this.waits.throwIfFailed();
      if (prompts.places.length !== active.length) await prompts.serve(active.map(({ path }) => path));
      await this.stepper.step(active, prompts, this.answers);
    }
  }

  [Symbol.dispose](): void {
    free([this.answers, this.prompts, this.shelf]);
  }

  /** The places in `rows` of those for the next step. */
  private toKeep(rows: readonly Row[]): number[] {
    const going = rows.filter(({ isFinished }) => !isFinished).length;
    let idle = this.model.caches.rowsFor(going, rows.length) - going;
    return [...rows.keys()].filter((i) => !rows[i].isFinished || idle-- > 0);
  }

  /** Lets rows leave and join. Returns whether there are any for a step. */
  private async regroup(room: Room): Promise<boolean> {
    const { active, answers, queue } = this;
    const going = active.filter(({ isFinished }) => !isFinished);
    const isDue = await queue.collect(going.length);
    if (going.length === 0 && queue.isEmpty) return false;

    const keep = this.toKeep(active);
    const parents = queue.parents();
    const leaving = active.filter((row, i) => parents.has(row) && !keep.includes(i));
    const mustRebuild = going.length === 0 || !this.hasRoom(leaving);
    const joining = isDue || mustRebuild ? queue.admit(going, room) : [];
    if (mustRebuild || joining.length > 0) await this.rebuild(going, joining, room);
    else if (keep.length < active.length) {
      await this.shelf.copy(leaving, answers.entries, (row) => this.slotsOf(row));
      await answers.keep(keep);
      this.active = keep.map((i) => active[i]);
    }
    return this.active.length > 0;
  }

  /**
   * Whether what is reserved holds another step, and a copy of these rows. The cache may keep the memory of rows that
   * have left, and they may have made it too long for the rest.
   */
  private hasRoom(leaving: readonly Row[]): boolean {
    const { rows, slots, shelved } = this.reserved;
    const unused = rows * (slots - this.answers.filled);
    const copied = this.shelf.size - shelved + sum(leaving.map(ownTokens));
    return unused > 0 && (leaving.length === 0 || copied <= unused);
  }

  /** Lays the cache out anew, with every row's own tokens ending at the same slot. */
  private async rebuild(going: readonly Row[], joining: readonly Row[], room: Room): Promise<void> {
    const { shelf, model } = this;
    free([this.prompts]);
    const offset = shelf.add(this.answers.entries);
    for (const row of this.active) row.shelved = this.slotsOf(row, offset);
    await this.prefill.followUps(joining);

    // Neighbours that share a prompt are grouped on it.
    const rows = [...going, ...joining].sort((a, b) => (a.path.at(-1) ?? -1) - (b.path.at(-1) ?? -1));
    const filled = Math.max(1, ...rows.map(ownTokens));
    for (const row of rows) row.firstSlot = filled - ownTokens(row);
    const slots = Math.max(1, ...rows.map(mostSlots));

    // Waiting rows for which there is no room will have their own tokens read again.
    let spare = room.tokens - rows.length * slots;
    const waiting = [...this.queue.parents()];
    for (const row of waiting) {
      row.shelved = row.shelved.slice(0, Math.max(0, spare));
      spare -= row.shelved.length;
    }
    const width = Math.min(room.rows, model.caches.rowsFor(rows.length, Infinity));
    for (; rows.length < width && spare >= slots; spare -= slots) {
      rows.push({ ...rows[rows.length - 1], isFinished: true });
    }

    const places = rows.flatMap(({ firstSlot, shelved }) => [
      ...Array<number>(firstSlot).fill(NOWHERE),
      ...shelved,
    ]);
    using _old = this.answers;
    this.active = rows;
    this.answers = model.caches.create(rows.length, filled, slots);
    await shelf.clear(waiting, async (layer, parts) => {
      if (rows.length > 0) await this.answers.fill(layer, parts, places);
    });
    this.reserved = { rows: rows.length, slots, shelved: shelf.size };
  }

  /** The places of a row's own tokens among the cache's entries. */
  private slotsOf(row: Row, offset = 0): number[] {
    return placesFrom(offset + this.active.indexOf(row) * this.answers.slots + row.firstSlot, ownTokens(row));
  }
}

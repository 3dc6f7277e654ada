import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { memoryCap } from '../limits';

/** Several times what one decoding step returns. */
const ROOM_BYTES = 128 * 2 ** 20;
/** Garbage fills that room, so it must be well within what a plan leaves spare of a cap. */
const SHARE_OF_CAP = 0.05;
/** V8 leaves a heap about this much room by itself. */
const USUAL_PERCENT = 40;

/**
 * V8 starts a full collection when the heap and the arrays made since the last one outgrow the heap by a share of its size.
 * A program's results pass that limit on a small heap although they are freed at once, and each collection takes a core
 * from the arithmetic for a tenth of a second. This sets the share that leaves the present heap enough room.
 */
export function makeRoomForResults(): void {
  const room = Math.min(ROOM_BYTES, SHARE_OF_CAP * memoryCap());
  const percent = Math.round((100 * room) / getHeapStatistics().used_heap_size);
  setFlagsFromString(`--heap-growing-percent=${percent > USUAL_PERCENT ? percent : 0}`);
}

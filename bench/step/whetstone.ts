/** Whetstone's side of a comparison. side.ts says what it reads and writes, and bench/trl/step.py is TRL's. */
import { createInterface } from 'node:readline';
import { CardUse } from '../../src/engine/devices/card-use';
import { watchMemory } from '../../src/engine/memory';
import { openModel } from '../../src/engine/source';
import { BenchSession } from '../../src/training/benchmark/session';
import type { SideTiming, WhetstoneOrder } from './side';

const answer = (value: unknown): void => {
  console.log(JSON.stringify(value));
};

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const { model, device, precision, steps } = JSON.parse(String((await lines.next()).value)) as WhetstoneOrder;
const controller = new AbortController();
watchMemory(controller);
const card = new CardUse(device);
const options = { name: model, device, precision, signal: controller.signal };
await using session = await card.during(async () =>
  BenchSession.open(await openModel(model), steps, options),
);
const { plan, sizing } = session.engine;
answer({ threads: session.engine.device.threads, plan, estimatedBytes: sizing.neededBytes });

for (const step of steps) {
  const line = await lines.next();
  if (line.done) break;
  if (JSON.parse(line.value) === 'sample') answer(await session.sample(step));
  else {
    answer({
      ...(await card.during(() => session.train(step))),
      peakBytes: 1024 * process.resourceUsage().maxRSS,
      residentBytes: process.memoryUsage.rss(),
      heapBytes: process.memoryUsage().heapTotal,
      cardBytes: card.peakBytes,
      liveValues: session.engine.device.liveValues,
    } satisfies SideTiming);
  }
}
// Unloading the model now would take the cores from the other side's last step.
await lines.next();

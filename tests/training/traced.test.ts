/** Whole runs reuse the sampler's forward pass, in the memory that one step's answers need. */
import { expect, test, vi } from 'vitest';
import * as forward from '../../src/engine/learner/forward';
import { Learner } from '../../src/engine/learner/learner';
import { Pool } from '../../src/engine/runtime/pool';
import { preflight } from '../../src/training/preflight';
import { project, rowsOf } from './project';

/** No sampled answer is either label, so every group is flat. */
const UNSOLVABLE = rowsOf({ fig: 'quince', yam: 'medlar' });
const stage = { steps: 1, prompts: 2, answers: 4, maxTokens: 8 };

/** The most bytes that one lease took of the pool. */
async function pooledBy(work) {
  const { lease } = Pool.prototype;
  let most = 0;
  using _spy = vi.spyOn(Pool.prototype, 'lease').mockImplementation(function () {
    const real = lease.call(this);
    let taken = 0;
    const take = (length) => {
      most = Math.max(most, (taken += length));
      return real.take(length);
    };
    return real && { ...real, take };
  });
  await work();
  return most;
}

test('groups that a refill replaces give their memory to the next round', async () => {
  const { run } = project(UNSOLVABLE);
  const once = await pooledBy(() => run([{ method: 'dapo', ...stage, refills: 0 }]));
  expect(once).toBeGreaterThan(0);
  expect(await pooledBy(() => run([{ method: 'dapo', ...stage, refills: 3 }]))).toBeLessThan(1.2 * once);
});

test('the preflight times an update as a step makes it, with no second forward pass', async () => {
  using differentiated = vi.spyOn(Learner.prototype, 'forward');
  using recalled = vi.spyOn(forward, 'recallForward');
  await preflight(project(UNSOLVABLE).recipe([{ method: 'grpo', ...stage }]));
  // One pass warms up the graphs for answers that a trace has no room for.
  expect(recalled.mock.calls.length).toBeGreaterThan(1);
  expect(differentiated).toHaveBeenCalledTimes(recalled.mock.calls.length + 1);
});

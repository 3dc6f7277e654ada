import { expect, test } from 'vitest';
import { input } from '../../src/engine/graph/tensor';
import { withDevice } from '../../src/engine/devices/probe';
import { chooseTokens } from '../../src/engine/sampler/choose';

const SIZE = 600;

/** The token, its log-probability and the entropy, for logits that are `rest` except where given. */
function choose(given: Record<number, number>, { rest = 0, greedy = 0, u = 0 } = {}) {
  const data = Object.assign(new Float32Array(SIZE).fill(rest), given);
  return withDevice('cpu', async (device) => {
    const graph = chooseTokens(input('logits', [1, SIZE]), input('u', [1, 2]), input('greedy', [1]));
    const { choice } = await device.program(graph)({
      logits: { data, dims: [1, SIZE] },
      u: { data: Float32Array.of(u, u), dims: [1, 2] },
      greedy: { data: Float32Array.of(greedy), dims: [1] },
    });
    return [...device.view(choice)];
  });
}

test.each([NaN, Infinity])('one logit of %d gives no finite choice', async (bad) => {
  for (const greedy of [0, 1]) {
    expect((await choose({ 300: bad }, { greedy })).every(Number.isFinite)).toBe(false);
  }
});

test('greedy takes the first of equal logits', async () => {
  expect((await choose({ 301: 5, 302: 5, 599: 5 }, { greedy: 1 }))[0]).toBe(301);
});

test.each([0, 0.5, 1 - 2 ** -22])(
  'at a very low temperature, a draw of %d takes the only possible token',
  async (u) => {
    expect(await choose({ 300: 3000 }, { rest: -3000, u })).toEqual([300, 0, 0]);
  },
);

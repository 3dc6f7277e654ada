import { afterAll, describe, expect, test } from 'vitest';
import { gradientRules, gradients } from '../../src/engine/graph/gradient';
import { elementCount, evaluateDim } from '../../src/engine/graph/shape';
import { concat, constant, input, narrow, topologicalOrder } from '../../src/engine/graph/tensor';
import { Device } from '../../src/engine/runtime/device';
import { providers } from '../support/devices';
import { noise, relativeError } from '../support/numbers';

const sizes = new Map([
  ['T', 3],
  ['S', 5],
]);
const frozen = (seed, ...dims) => constant(noise(elementCount(dims), seed), dims);
const positive = (x) => x.mul(x).add(0.5);
const product = (options) => (a, b) => a.matmul(b, options);
// Fed, because a product with constant codes rounds its activations.
const codes = { data: Uint8Array.from(noise(4 * 16, 1), (x) => 128 + 127 * x), dims: [4, 1, 16] };
const packed = narrow([input('codes', codes.dims, 'uint8'), frozen(2, 4, 1)], {
  bits: 4,
  block: 32,
  columns: 32,
});

const picked = { data: Int32Array.of(4, 0, 2), dims: [3] };
const places = { data: Int32Array.of(1, 3, 2, 3, 0), dims: [5] };

// prettier-ignore
const cases = [
  ['add, broadcast', [['T', 4], [4]], (a, b) => a.add(b)],
  ['sub, broadcast', [['T', 4], ['T', 1]], (a, b) => a.sub(b)],
  ['mul, broadcast both ways', [['T', 1, 4], [2, 1]], (a, b) => a.mul(b)],
  ['div', [['T', 4], ['T', 1]], (a, b) => a.div(positive(b))],
  ['a value used twice', [['T', 4]], (a) => a.mul(a).add(a)],
  ...['exp', 'tanh', 'sigmoid', 'silu', 'gelu', 'softmax'].map((kind) => [kind, [['T', 4]], (a) => a.mul(2).apply(kind)]),
  ...['log', 'sqrt'].map((kind) => [kind, [['T', 4]], (a) => positive(a).apply(kind)]),
  ['rmsNorm', [['T', 2, 8]], (a) => a.rmsNorm(frozen(1, 8), 0.1)],
  ['layerNorm', [['T', 8]], (a) => a.layerNorm(frozen(1, 8), frozen(2, 8), 0.1)],
  ['rotate', [[3, 2, 8]], (a) => a.rotate(frozen(1, 3, 4), frozen(2, 3, 4))],
  ['matmul', [['T', 4], [4, 2]], product({})],
  ['matmul, A transposed', [[4, 'T'], [4, 2]], product({ transposeA: true })],
  ['matmul, B transposed', [['T', 4], [2, 4]], product({ transposeB: true })],
  ['matmul, both transposed', [[4, 'T'], [2, 4]], product({ transposeA: true, transposeB: true })],
  ['matmul, broadcast batch', [[2, 3, 'T', 4], [2, 1, 'S', 4]], product({ transposeB: true })],
  ['a product added to a matrix', [['T', 4], [2, 4], ['T', 2]], (a, b, c) => c.addProduct(a.matmul(b, { transposeB: true }), 0.7)],
  ['a product of any depth added', [[2, 'T'], ['T', 4], [2, 4]], (a, b, c) => c.addProduct(a.matmul(b), 0.7)],
  ['dot', [['T', 2, 4], ['T', 2, 4]], (a, b) => a.dot(b)],
  ['a quantised matrix', [['T', 4]], (a) => a.matmul(packed)],
  ['transpose', [['T', 2, 4]], (a) => a.transpose(1, 2, 0)],
  ['reshape', [['T', 'S', 4]], (a) => a.reshape(2, 'S', '2*T')],
  ['expand', [['T', 1]], (a) => a.expand('T', 4)],
  ['slice', [['T', 6]], (a) => a.slice(1, 1, 3)],
  ['a whole split, read out of order', [['T', 6]], (a) => concat(1, a.split(1, [1, 3, 2]).reverse()).mul(a)],
  ['part of a split', [['T', 6]], (a) => a.split(1, [1, 3, 2])[1]],
  ['gather', [[2, 'S', 4]], (a) => a.gather(1, input('picked', ['T'], 'int32'), input('places', ['S'], 'int32'))],
  ['pad', [['T', 2]], (a) => a.pad(1, 1, 2, 0.5)],
  ['concat', [[2, 'T'], [2, 'S']], (a, b) => concat(1, [a, b])],
  ['sum', [['T', 'S', 4]], (a) => a.sum(1)],
];

const inputsOf = (shapes) => shapes.map((shape, i) => input(`x${i}`, shape));

function randomFeed(shape, seed) {
  const dims = shape.map((dim) => evaluateDim(dim, sizes));
  return { data: noise(elementCount(dims), seed), dims };
}

describe.each(providers)('gradient rules on %s agree with finite differences', (provider) => {
  const device = new Device(provider, 1);
  const cpu = new Device('cpu', 1);
  afterAll(() => Promise.all([device.close(), cpu.close()]));

  test.each(cases)('%s', async (_, shapes, build) => {
    const xs = inputsOf(shapes);
    const y = build(...xs);
    const feeds = Object.fromEntries(shapes.map((shape, i) => [`x${i}`, randomFeed(shape, i)]));
    Object.assign(feeds, { seed: randomFeed(y.shape, 9), codes, picked, places });
    const forward = cpu.program({ y });
    const objective = async () =>
      cpu.view((await forward(feeds)).y).reduce((sum, value, i) => sum + value * feeds.seed.data[i], 0);

    const grads = gradients(y, input('seed', y.shape), xs);
    const results = await device.program({ ...grads, y })(feeds);
    expect(relativeError(await device.download(results.y), cpu.view((await forward(feeds)).y))).toBeLessThan(
      1e-4,
    );
    for (const index of xs.keys()) {
      const { data } = feeds[`x${index}`];
      const numeric = [];
      for (const [i, value] of data.entries()) {
        data[i] = value + 0.005;
        const above = await objective();
        data[i] = value - 0.005;
        numeric.push((above - (await objective())) / 0.01);
        data[i] = value;
      }
      expect(relativeError(await device.download(results[index]), numeric)).toBeLessThan(1e-3);
    }
  });
});

test('every rule has a case above', () => {
  const nodes = topologicalOrder(cases.map(([, shapes, build]) => build(...inputsOf(shapes))));
  const covered = new Set(nodes.map((node) => node.kind));
  expect(Object.keys(gradientRules).filter((kind) => gradientRules[kind] && !covered.has(kind))).toEqual([]);
});

test('an operator without a rule fails by name', () => {
  const x = input('x', [2, 2]);
  expect(() => gradients(x.max(1), input('g', [2, 1]), [x])).toThrow('"max"');
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { attentionFeeds, blockCountFor } from '../../src/engine/learner/attention';
import { buildPrefixTree } from '../../src/engine/learner/prefix-tree';
import { cheapestGrouping, MOST_REPEATS } from '../../src/engine/sampler/prompt-cache';

const range = (length, first = 0) => Array.from({ length }, (_, i) => first + i);
const scoresIn = (feeds, count) => range(count).reduce((sum, i) => sum + feeds[`mask${i}`].data.length, 0);

test('blocks show each node the last `window` of its ancestors, and nothing else', () => {
  const rows = fc.array(fc.array(fc.nat(2), { minLength: 1, maxLength: 12 }), {
    minLength: 1,
    maxLength: 12,
  });
  const sizes = fc.integer({ min: 1, max: 14 });
  const property = fc.property(rows, sizes, sizes, (sequences, blockTokens, window) => {
    const tree = buildPrefixTree(sequences);
    const count = blockCountFor(tree.tokens.length, blockTokens);
    const feeds = attentionFeeds(tree, count, window);
    const shown = range(count).flatMap((block) => {
      const { data, dims } = feeds[`mask${block}`];
      const seen = count === 1 ? range(dims[2]) : [...feeds[`seen${block}`].data];
      expect(dims[0]).toBeGreaterThan(0);
      return range(dims[0]).map((row) => seen.filter((_, column) => data[row * dims[2] + column] === 0));
    });
    expect(shown).toHaveLength(tree.tokens.length);
    for (const path of tree.paths) {
      path.forEach((node, at) => expect(shown[node]).toEqual(path.slice(0, at + 1).slice(-window)));
    }
  });
  fc.assert(property, { seed: 1 });
});

test('the answers to a prompt do not score each other', () => {
  const tree = buildPrefixTree(range(8).map((answer) => [...range(90), ...range(63, 100 * (answer + 1))]));
  expect(scoresIn(attentionFeeds(tree, 8, Infinity), 8)).toBe((153 + 7 * 63) * 153);
});

test('a long sequence scores little more than half of its square, and a window less', () => {
  const tree = buildPrefixTree([range(1024)]);
  expect(scoresIn(attentionFeeds(tree, 16, Infinity), 16) / 1024 ** 2).toBeLessThan(0.54);
  expect(scoresIn(attentionFeeds(tree, 16, 64), 16) / 1024 ** 2).toBeLessThan(0.13);
});

test('rows are grouped by prompt, unless the prompts are mostly the same', () => {
  const paths = (shared, own) =>
    buildPrefixTree(range(32).map((row) => [...range(shared), ...range(own, 1000 * (1 + (row >> 3)))])).paths;
  expect(cheapestGrouping(paths(20, 70), Infinity)).toMatchObject({ nodes: { length: 4 }, width: 90 });
  expect(cheapestGrouping(paths(500, 20), Infinity)).toMatchObject({ nodes: { length: 1 }, width: 580 });
  expect(cheapestGrouping(paths(20, 70), 1).width).toBe(300);
  const distinct = buildPrefixTree(range(64).map((row) => [...range(60), ...range(10, 1000 * (row + 1))]));
  const { nodes, width } = cheapestGrouping(distinct.paths, Infinity);
  expect(nodes.length * width).toBeLessThanOrEqual(MOST_REPEATS * distinct.tokens.length);
});

import { concat, constant, fixed, scalar, type Tensor } from '../graph/tensor';
import { softmaxOf } from '../models/vocabulary';

const BLOCK = 256;
const IMPOSSIBLE = -1e9;

function table(rows: number, columns: number, entry: (row: number, column: number) => number): Tensor {
  const data = new Float32Array(rows * columns).map((_, i) => entry(Math.floor(i / columns), i % columns));
  return constant(data, [rows, columns]);
}

/** Draws a column of [rows, n] weights by inverting their running sum at `u`, in [0, 1). */
function draw(weights: Tensor, u: Tensor): { index: Tensor; oneHot: Tensor } {
  const n = fixed(weights.dim(1));
  const running = weights.matmul(table(n, n, (row, column) => Number(row <= column)));
  const index = running.atMost(running.max(1).mul(u)).sum(1);
  const distance = table(1, n, (_, column) => column).sub(index);
  return { index, oneHot: distance.mul(distance).atMost(0.25) };
}

/**
 * Samples inside the graph, so that logits never leave the device: first a block of the vocabulary, then a
 * token within it. `uniforms` is [rows, 2]; with `greedy` at 1 and `uniforms` at 0 it takes the first maximum.
 * `choice` is [rows, 3]: the token, its log-probability and the distribution's entropy. The rows of
 * `probabilities` are padded to whole blocks.
 */
export function chooseTokens(
  logits: Tensor,
  uniforms: Tensor,
  greedy: Tensor,
): { choice: Tensor; probabilities: Tensor } {
  const rows = logits.dim(0);
  const vocabulary = fixed(logits.dim(1));
  const blocks = Math.ceil(vocabulary / BLOCK);
  const padded = logits.pad(1, 0, blocks * BLOCK - vocabulary, IMPOSSIBLE);
  const { probabilities, logTotal } = softmaxOf(padded);
  const byBlock = probabilities.reshape(rows, blocks, BLOCK);
  const blockPeaks = byBlock.max(2).reshape(rows, blocks);
  const peak = blockPeaks.max(1);

  const weigh = (highest: Tensor, mass: Tensor): Tensor =>
    peak
      .atMost(highest)
      .mul(greedy)
      .add(mass.mul(scalar(1).sub(greedy)));
  const [forBlock, forToken] = uniforms.split(1, [1, 1]);
  const block = draw(weigh(blockPeaks, byBlock.sum(2).reshape(rows, blocks)), forBlock);
  const inBlock = block.oneHot.reshape(rows, 1, blocks).matmul(byBlock).reshape(rows, BLOCK);
  const token = draw(weigh(inBlock, inBlock), forToken);

  const choice = concat(1, [
    block.index.mul(BLOCK).add(token.index),
    inBlock.dot(token.oneHot).apply('log'),
    logTotal.sub(probabilities.dot(padded)).maximum(0),
  ]);
  return { choice, probabilities };
}

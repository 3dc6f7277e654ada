/** A whole model as one graph over padded rows with a cache, from its family's own functions. */
import { concat, input, scalar, type Tensor } from '../../engine/graph/tensor';
import { HIDDEN } from '../../engine/learner/attention';
import type { Architecture } from '../../engine/models/architecture';
import { attentionKinds, createBlocks } from '../../engine/models/blocks';
import { HEAD_NAME, layerPath } from '../../engine/models/inventory';
import { BATCH, CACHED, FRESH, PAST, PRESENT, TOKENS, TOTAL } from './names';
import { embeddingName, type Weight } from './weights';

/**
 * What to add to the scores. Distances are counted in real tokens, from the attention mask: padding may lie
 * anywhere, and Transformers.js starts Gemma's positions at 1.
 */
function scoreMask(window: number): Tensor {
  const distance = input('queryCounts', [BATCH, 1, FRESH, 1]).sub(input('keyCounts', [BATCH, 1, 1, TOTAL]));
  let visible = scalar(0)
    .atMost(distance)
    .mul(input('realKeys', [BATCH, 1, 1, TOTAL]));
  if (Number.isFinite(window)) visible = visible.mul(distance.atMost(window - 1));
  return scalar(1).sub(visible).mul(HIDDEN);
}

/** Plain products: the runtime's GroupQueryAttention takes a row's length, and so cannot be padded on the left. */
function attend(
  { heads, kvHeads, headSize, scoreScale }: Architecture,
  layer: number,
  mask: Tensor,
  [q, k, v]: Tensor[],
): { mixed: Tensor; key: Tensor; value: Tensor } {
  const byHead = (x: Tensor): Tensor => x.reshape(BATCH, FRESH, x.dim(1), headSize).transpose(0, 2, 1, 3);
  const cached = (name: string, x: Tensor): Tensor =>
    concat(2, [input(`${PAST}.${layer}.${name}`, [BATCH, kvHeads, CACHED, headSize]), byHead(x)]);
  const [key, value] = [cached('key', k), cached('value', v)];
  // The heads that share keys are stacked as further queries, so no key is repeated.
  const stacked = `${heads / kvHeads}*${FRESH}`;
  const weights = byHead(q.mul(scoreScale))
    .reshape(BATCH, kvHeads, stacked, headSize)
    .matmul(key, { transposeB: true })
    .reshape(BATCH, heads, FRESH, TOTAL)
    .add(mask)
    .apply('softmax');
  const mixed = weights
    .reshape(BATCH, kvHeads, stacked, TOTAL)
    .matmul(value)
    .reshape(BATCH, heads, FRESH, headSize)
    .transpose(0, 2, 1, 3)
    .reshape(TOKENS, heads * headSize);
  return { mixed, key, value };
}

/** The graph's outputs by name. `graph-file.ts` derives its inputs from those that Transformers.js feeds. */
export function decoderOutputs(
  architecture: Architecture,
  weights: ReadonlyMap<string, Weight>,
): Record<string, Tensor> {
  const weight = (name: string): Tensor => (weights.get(name) as Weight).tensor;
  const outer = createBlocks(architecture, {
    tokens: TOKENS,
    weight: (name) => weight(`${architecture.names.trunk}.${name}`),
  });
  const kinds = attentionKinds(architecture);
  const masks = kinds.map(({ window }) => scoreMask(window));
  const embedding = weight(embeddingName(architecture));

  const present: Record<string, Tensor> = {};
  let x = architecture.enter(outer, embedding.gather(0, input('ids', [TOKENS], 'int32')));
  architecture.attention.forEach((attention, layer) => {
    const kind = kinds.indexOf(attention);
    const blocks = createBlocks(architecture, {
      tokens: TOKENS,
      kind,
      weight: (name) => weight(layerPath(architecture, layer, name)),
      attend(...qkv) {
        const { mixed, key, value } = attend(architecture, layer, masks[kind], qkv);
        present[`${PRESENT}.${layer}.key`] = key;
        present[`${PRESENT}.${layer}.value`] = value;
        return mixed;
      },
    });
    x = architecture.layer(blocks, x);
  });

  const head = architecture.tied ? embedding : weight(HEAD_NAME);
  const logits = architecture.exit(outer, x).matmul(head, { transposeB: true });
  return { logits: logits.reshape(BATCH, FRESH, architecture.vocabulary), ...present };
}

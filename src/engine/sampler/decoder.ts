import { concat, input, type Tensor } from '../graph/tensor';
import { cutMatrix, loraPairs, type LoraLayout } from '../lora/layout';
import type { Layered } from '../lora/layered';
import type { Architecture } from '../models/architecture';
import { attentionKinds, createBlocks } from '../models/blocks';
import type { Frozen } from '../models/frozen';
import type { Model } from '../models/model';
import type { Program } from '../runtime/device';
import type { Feeds, Scope } from '../runtime/value';
import { chooseTokens } from './choose';

/**
 * One new token in each of R rows attends to three things: the P nodes of the prompts' tree, which all rows
 * share; the L earlier tokens of its own answer; and itself.
 */
function attendToCaches(
  { heads, kvHeads, headSize, scoreScale }: Architecture,
  layer: number,
  kind: number,
  [q, k, v]: Tensor[],
): { mixed: Tensor; key: Tensor; value: Tensor } {
  const group = heads / kvHeads;
  const byHead = (x: Tensor, count: number): Tensor =>
    x.reshape('R', kvHeads, count, headSize).transpose(1, 0, 2, 3);
  const [query, key, value] = [byHead(q.mul(scoreScale), group), byHead(k, 1), byHead(v, 1)];
  const prompt = (name: string): Tensor => input(`prompt.${name}${layer}`, [kvHeads, 'P', headSize]);
  const answer = (name: string): Tensor => input(`${name}${layer}`, [kvHeads, 'R', 'L', headSize]);
  const allRows = `${group}*R`;

  const scores = concat(3, [
    query
      .reshape(kvHeads, allRows, headSize)
      .matmul(prompt('keys'), { transposeB: true })
      .reshape(kvHeads, 'R', group, 'P'),
    query.matmul(answer('keys'), { transposeB: true }),
    query.mul(key).sum(3),
  ]);
  const weights = scores.add(input(`mask${kind}`, ['R', 1, 'P+L+1'])).apply('softmax');
  const [onPrompt, onAnswer, onSelf] = weights.split(3, ['P', 'L', 1]);
  const mixed = onPrompt
    .reshape(kvHeads, allRows, 'P')
    .matmul(prompt('values'))
    .reshape(kvHeads, 'R', group, headSize)
    .add(onAnswer.matmul(answer('values')))
    .add(onSelf.mul(value));
  return { mixed: mixed.transpose(1, 0, 2, 3).reshape('R', heads * headSize), key, value };
}

/** The sampler's whole-model graphs. */
export class Decoder {
  /** Takes one token a row through every layer. Returns `x` and each layer's new `keysN` and `valuesN`. */
  readonly step: Program;
  /** From the `rows` of a last layer's output `x` to the next tokens. */
  readonly choose: Program<'choice'>;
  private readonly unpack: Program;
  private readonly weights: Feeds = {};

  constructor(
    model: Model,
    layout: LoraLayout,
    private readonly ownCopy: boolean,
  ) {
    const { architecture, device, embedding, head, outer } = model;
    const outerWeight = (name: string): Tensor => this.frozen(name, outer[name]);
    const outerBlocks = createBlocks(architecture, { tokens: 'R', weight: outerWeight });

    const fresh: Record<string, Tensor> = {};
    let x = architecture.enter(outerBlocks, embedding.lookup('R'));
    model.layers.forEach((weights, layer) => {
      const kind = attentionKinds(architecture).indexOf(architecture.attention[layer]);
      const blocks = createBlocks(architecture, {
        tokens: 'R',
        kind,
        weight: (name) => this.frozen(`${layer}.${name}`, weights[name]),
        lora: loraPairs(layout, ({ dims }, name) => input(`${layer}.${name}`, dims)),
        attend(...qkv) {
          const { mixed, key, value } = attendToCaches(architecture, layer, kind, qkv);
          fresh[`keys${layer}`] = key;
          fresh[`values${layer}`] = value;
          return mixed;
        },
      });
      x = architecture.layer(blocks, x);
    });
    this.step = device.program({ x, ...fresh });

    const last = input('x', ['T', architecture.hidden]).gather(0, input('rows', ['R'], 'int32'));
    const h = architecture.exit(outerBlocks, last).mul(input('coolness', [1]));
    const logits = head.pieces.map((piece, i) =>
      h.matmul(this.frozen(`head${i}`, piece), { transposeB: true }),
    );
    const choice = chooseTokens(concat(1, logits), input('uniforms', ['R', 2]), input('greedy', [1]));
    this.choose = device.program({ choice }, { forHost: ['choice'] });

    const matrices: Record<string, Tensor> = {};
    const flat = input('adapter', [layout.layerSize]);
    loraPairs(layout, (matrix, name) => (matrices[name] = cutMatrix(flat, matrix)));
    this.unpack = device.program(matrices);
  }

  /** The feeds that stay the same for as long as the adapter does. */
  async prepare(adapter: Layered, scope: Scope): Promise<Feeds> {
    const feeds = { ...this.weights };
    for (let layer = 0; layer < adapter.length; layer++) {
      const matrices = scope.ownAll(await this.unpack({ adapter: adapter.at(layer) }));
      for (const [name, value] of Object.entries(matrices)) feeds[`${layer}.${name}`] = value;
    }
    return feeds;
  }

  private frozen(name: string, weight: Frozen): Tensor {
    if (this.ownCopy) return weight.constant();
    Object.assign(this.weights, weight.feeds(name));
    return weight.input(name);
  }
}

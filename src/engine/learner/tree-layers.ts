import { gradients } from '../graph/gradient';
import { concat, fixed, input, topologicalOrder, type Tensor } from '../graph/tensor';
import { cutMatrix, loraPairs, type LoraLayout } from '../lora/layout';
import type { Layered } from '../lora/layered';
import { attentionKinds, createBlocks, positionFeed, rotaryFeeds } from '../models/blocks';
import { feedsOf, inputsOf } from '../models/frozen';
import type { Model } from '../models/model';
import type { Program } from '../runtime/device';
import type { Feeds, Scope, Value } from '../runtime/value';
import { ancestorMask, type PrefixTree } from './prefix-tree';

interface LayerGraph {
  x: Tensor;
  y: Tensor;
  /** [kvHeads, tokens, size], as the sampler caches them. */
  keys: Tensor;
  values: Tensor;
  lora: Tensor[];
  linearOutputs: Record<string, Tensor>;
}

/** One layer over the T nodes of a prefix tree, with every weight as an input. */
function layerGraph({ architecture, layers }: Model, layout: LoraLayout): LayerGraph {
  const { hidden, heads, kvHeads, headSize, scoreScale } = architecture;
  const adapter = input('adapter', [layout.layerSize]);
  const lora = loraPairs(layout, (matrix) => cutMatrix(adapter, matrix));
  const linearOutputs: Record<string, Tensor> = {};
  const cached: Tensor[] = [];

  function attend(q: Tensor, k: Tensor, v: Tensor): Tensor {
    cached.push(k.transpose(1, 0, 2), v.transpose(1, 0, 2));
    const [keys, values] = cached.map((x) => x.reshape(kvHeads, 1, 'T', headSize));
    const queries = q
      .mul(scoreScale)
      .transpose(1, 0, 2)
      .reshape(kvHeads, heads / kvHeads, 'T', headSize);
    const scores = queries.matmul(keys, { transposeB: true }).add(input('mask', ['T', 'T']));
    const mixed = scores.apply('softmax').matmul(values).reshape(heads, 'T', headSize);
    return mixed.transpose(1, 0, 2).reshape('T', heads * headSize);
  }

  const onLinear = (name: string, y: Tensor): void => {
    linearOutputs[name] = y;
  };
  const x = input('x', ['T', hidden]);
  const y = architecture.layer(
    createBlocks(architecture, { tokens: 'T', weight: inputsOf(layers[0]), lora, attend, onLinear }),
    x,
  );
  return {
    x,
    y,
    keys: cached[0],
    values: cached[1],
    lora: [...lora.values()].flatMap(({ a, b }) => [a, b]),
    linearOutputs,
  };
}

/** The graphs that take a prefix tree through a model one layer at a time. Each serves every layer. */
export class TreeLayers {
  readonly forward: Program<'y'>;
  /** Also returns the layer's keys and values. */
  readonly prefill: Program<'y' | 'keys' | 'values'>;
  readonly graph: LayerGraph;
  private readonly embed: Program<'x'>;

  constructor(
    readonly model: Model,
    readonly layout: LoraLayout,
  ) {
    const { architecture, device, embedding, outer } = model;
    const { y, keys, values } = (this.graph = layerGraph(model, layout));
    const blocks = createBlocks(architecture, { tokens: 'T', weight: inputsOf(outer) });
    this.embed = device.program({ x: architecture.enter(blocks, embedding.lookup('T')) });
    this.forward = device.program({ y });
    this.prefill = device.program({ y, keys, values });
  }

  /** Embeds a tree. Returns the first layer's input, and what any layer needs to be fed besides its input. */
  async enter(
    tree: PrefixTree,
    adapter: Layered,
    scope: Scope,
  ): Promise<{ x: Value; feeds: (layer: number) => Feeds }> {
    const { architecture, device, embedding, outer, layers } = this.model;
    const size = tree.tokens.length;
    const kinds = attentionKinds(architecture);
    const byKind: Feeds[] = [];
    for (const kind of kinds) {
      const mask = { data: ancestorMask(tree, kind.window), dims: [size, size] };
      const placed: Feeds = {};
      for (const [name, host] of Object.entries({ mask, ...rotaryFeeds(kind, tree.positions) })) {
        placed[name] = scope.own(await device.upload(host));
      }
      byKind.push(placed);
    }
    const positions = positionFeed(tree.positions);
    const { x } = scope.ownAll(
      await this.embed({ ...feedsOf(outer), ...embedding.lookupFeeds(tree.tokens), positions }),
    );
    const feeds = (layer: number): Feeds => ({
      ...byKind[kinds.indexOf(architecture.attention[layer])],
      ...feedsOf(layers[layer]),
      adapter: adapter.at(layer),
    });
    return { x, feeds };
  }
}

/** A forward program, and the backward program that takes what it returned besides `y`. */
export interface LayerPair {
  forward: Program;
  /** Takes `dy` and the running `gradient`; returns `dx` and the gradient with this pass added. */
  backward: Program<'dx' | 'gradient'>;
}

/**
 * The two ways to differentiate a layer: `recomputing` holds only its input between the passes, and `keeping`
 * also holds the results of its matrix products, `keptWidth` numbers a token, which saves repeating them.
 */
export function differentiateLayers({ model, layout, graph, forward }: TreeLayers): {
  recomputing: LayerPair;
  keeping: LayerPair;
  keptWidth: number;
} {
  const { x, y, lora, linearOutputs } = graph;
  const [dx, ...dLora] = gradients(y, input('dy', y.shape), [x, ...lora]);
  const flat = dLora.map((g) => g.reshape(fixed(g.dim(0)) * fixed(g.dim(1))));
  const outputs = { dx, gradient: concat(0, flat).add(input('gradient', [layout.layerSize])) };
  const needed = new Set(topologicalOrder(Object.values(outputs)));
  const kept = Object.fromEntries(Object.entries(linearOutputs).filter(([, node]) => needed.has(node)));
  return {
    recomputing: { forward, backward: model.device.program(outputs) },
    keeping: {
      forward: model.device.program({ ...kept, y }),
      backward: model.device.program(outputs, { given: kept }),
    },
    keptWidth: Object.values(kept).reduce((sum, node) => sum + fixed(node.dim(1)), 0),
  };
}

import type { Layered } from '../lora/layered';
import type { LoraLayout } from '../lora/layout';
import { attentionKinds, createBlocks, positionFeed, rotaryFeeds } from '../models/blocks';
import { feedsOf, inputsOf } from '../models/frozen';
import type { Model } from '../models/model';
import { makeRoomForResults } from '../runtime/collector';
import type { Program } from '../runtime/device';
import { free, type Feeds, type Scope, type Value } from '../runtime/value';
import { attentionFeeds, blockCountFor } from './attention';
import { LayerPrograms } from './layer-programs';
import type { PrefixTree } from './prefix-tree';

export interface TreePlan {
  /** Nodes in a block of attention. */
  blockTokens: number;
}

/** A tree that is ready to go through the layers. */
export interface PlacedTree {
  /** Those that are computed. */
  nodes: Pick<PrefixTree, 'tokens' | 'positions'>;
  programs: LayerPrograms;
  /** What a layer's programs need besides its input. */
  feeds: (layer: number) => Feeds;
}

/** Takes prefix trees through a model one layer at a time. */
export class TreeLayers {
  private readonly embedding: Program<'x'>;
  /** By the number of attention blocks, and whether there is a past. */
  private readonly programs = new Map<string, LayerPrograms>();

  constructor(
    readonly model: Model,
    readonly layout: LoraLayout,
    private readonly plan: TreePlan,
  ) {
    const { architecture, device, embedding, outer } = model;
    const blocks = createBlocks(architecture, { tokens: 'T', weight: inputsOf(outer) });
    this.embedding = device.program({ x: architecture.enter(blocks, embedding.lookup('T')) });
  }

  withLayout(layout: LoraLayout): TreeLayers {
    return new TreeLayers(this.model, layout, this.plan);
  }

  /** The first layer's input. */
  async embed({ tokens, positions }: PlacedTree['nodes']): Promise<Value> {
    const { embedding, outer } = this.model;
    const feeds = { ...feedsOf(outer), ...embedding.lookupFeeds(tokens), positions: positionFeed(positions) };
    return (await this.embedding(feeds)).x;
  }

  /**
   * Returns the output of the last layer, or of the first `depth`. `scope` owns all results, and `take` sees each
   * layer's input `x` with what it returned besides `y`. By default it frees them.
   */
  async walk(
    { nodes, feeds }: PlacedTree,
    run: (feeds: Feeds, layer: number) => Promise<Record<string, Value>>,
    { scope, signal, depth }: { scope: Scope; signal?: AbortSignal; depth?: number },
    take: (results: Record<string, Value>, layer: number) => void = (results) => {
      free(Object.values(results));
    },
  ): Promise<Value> {
    let x = scope.own(await this.embed(nodes));
    for (const layer of this.model.layers.slice(0, depth).keys()) {
      signal?.throwIfAborted();
      const { y, ...others } = scope.ownAll(await run({ ...feeds(layer), x }, layer));
      take({ ...others, x }, layer);
      x = y;
    }
    return x;
  }

  /** The first `past` nodes are not computed: each layer is fed their `past.keys` and `past.values`. */
  async place(tree: PrefixTree, adapter: Layered, scope: Scope, past = 0): Promise<PlacedTree> {
    const { architecture, device, layers } = this.model;
    if (device.kind === 'cpu') makeRoomForResults();
    const nodes = { tokens: tree.tokens.slice(past), positions: tree.positions.slice(past) };
    const blocks = blockCountFor(nodes.tokens.length, this.plan.blockTokens);
    const kinds = attentionKinds(architecture);
    const byKind: Feeds[] = [];
    for (const kind of kinds) {
      const hosts = {
        ...attentionFeeds(tree, blocks, kind.window, past),
        ...rotaryFeeds(kind, nodes.positions),
      };
      const placed: Feeds = {};
      for (const [name, host] of Object.entries(hosts)) placed[name] = scope.own(await device.upload(host));
      byKind.push(placed);
    }
    return {
      nodes,
      programs: this.programsFor(blocks, past > 0),
      feeds: (layer) => ({
        ...byKind[kinds.indexOf(architecture.attention[layer])],
        ...feedsOf(layers[layer]),
        adapter: adapter.at(layer),
      }),
    };
  }

  private programsFor(blocks: number, hasPast: boolean): LayerPrograms {
    const key = `${blocks} ${hasPast}`;
    const programs = this.programs.get(key) ?? new LayerPrograms(this.model, this.layout, blocks, hasPast);
    this.programs.set(key, programs);
    return programs;
  }
}

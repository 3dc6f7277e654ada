import type { Layered } from '../lora/layered';
import type { LoraLayout } from '../lora/layout';
import { attentionKinds, createBlocks, positionFeed, rotaryFeeds } from '../models/blocks';
import { feedsOf, inputsOf } from '../models/frozen';
import type { Model } from '../models/model';
import type { Program } from '../runtime/device';
import type { Feeds, Scope, Value } from '../runtime/value';
import { attentionFeeds, blockCountFor } from './attention';
import { LayerPrograms } from './layer-programs';
import type { PrefixTree } from './prefix-tree';

export interface TreePlan {
  /** Nodes in a block of attention. */
  blockTokens: number;
}

/** A tree that is ready to go through the layers. */
export interface PlacedTree {
  tree: PrefixTree;
  programs: LayerPrograms;
  /** What a layer's programs need besides its input. */
  feeds: (layer: number) => Feeds;
}

/** Takes prefix trees through a model one layer at a time. */
export class TreeLayers {
  private readonly embedding: Program<'x'>;
  /** By the number of attention blocks. */
  private readonly programs = new Map<number, LayerPrograms>();

  constructor(
    readonly model: Model,
    readonly layout: LoraLayout,
    private readonly plan: TreePlan,
  ) {
    const { architecture, device, embedding, outer } = model;
    const blocks = createBlocks(architecture, { tokens: 'T', weight: inputsOf(outer) });
    this.embedding = device.program({ x: architecture.enter(blocks, embedding.lookup('T')) });
  }

  /** The products that a backward pass reads, with their widths. They are the same for any tree. */
  get keptWidths(): Record<string, number> {
    return this.programsFor(1).differentiated.keptWidths;
  }

  /** The first layer's input. */
  async embed({ tokens, positions }: PrefixTree): Promise<Value> {
    const { embedding, outer } = this.model;
    const feeds = { ...feedsOf(outer), ...embedding.lookupFeeds(tokens), positions: positionFeed(positions) };
    return (await this.embedding(feeds)).x;
  }

  async place(tree: PrefixTree, adapter: Layered, scope: Scope): Promise<PlacedTree> {
    const { architecture, device, layers } = this.model;
    const blocks = blockCountFor(tree.tokens.length, this.plan.blockTokens);
    const kinds = attentionKinds(architecture);
    const byKind: Feeds[] = [];
    for (const kind of kinds) {
      const hosts = { ...attentionFeeds(tree, blocks, kind.window), ...rotaryFeeds(kind, tree.positions) };
      const placed: Feeds = {};
      for (const [name, host] of Object.entries(hosts)) placed[name] = scope.own(await device.upload(host));
      byKind.push(placed);
    }
    return {
      tree,
      programs: this.programsFor(blocks),
      feeds: (layer) => ({
        ...byKind[kinds.indexOf(architecture.attention[layer])],
        ...feedsOf(layers[layer]),
        adapter: adapter.at(layer),
      }),
    };
  }

  private programsFor(blocks: number): LayerPrograms {
    const programs = this.programs.get(blocks) ?? new LayerPrograms(this.model, this.layout, blocks);
    this.programs.set(blocks, programs);
    return programs;
  }
}

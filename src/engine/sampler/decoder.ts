import { concat, input, type Tensor } from '../graph/tensor';
import { asStored, PROBABILITY_SCALE, type TraceLayout } from '../learner/trace-layout';
import type { TreeLayers } from '../learner/tree-layers';
import type { Layered } from '../lora/layered';
import { attentionKinds, createBlocks } from '../models/blocks';
import type { Model } from '../models/model';
import type { Program } from '../runtime/device';
import type { Feeds } from '../runtime/value';
import type { CacheKind } from './answer-cache';
import { attendToCaches } from './attention';
import { chooseTokens } from './choose';
import type { SamplerPlan } from './plan';
import { groupingProgram } from './prompt-cache';
import type { DecoderWeights } from './weights';

/** What the batches of one call work with. */
export interface DecodingModel {
  layers: TreeLayers;
  caches: CacheKind;
  decoder: Decoder;
  plan: SamplerPlan;
  adapter: Layered;
  /** From `DecoderWeights.prepare`. */
  weights: Feeds;
}

export interface DecodingPrograms {
  /** Takes one token a row through every layer. Returns `x`, and what the cache needs. */
  step: Program;
  /** From the `rows` of a last layer's output `x` to the next tokens, as `choice`. */
  choose: Program;
}

export interface TracingPrograms extends DecodingPrograms {
  /** The step's outputs whose rows, side by side, are a trace's nodes. */
  nodeParts: string[];
}

/** The sampler's whole-model graphs. */
export class Decoder {
  /** For a batch that fills no trace. */
  readonly plain: DecodingPrograms;
  /** For a `PromptCache`. */
  readonly group: Program<'keys' | 'values'>;
  private readonly stepOutputs: Record<string, Tensor> = {};
  private readonly chosen: ReturnType<typeof chooseTokens>;
  /** Each layer's input `x`, and the outputs of its linear parts. */
  private readonly activations: Record<string, Tensor>[] = [];
  private traced?: TracingPrograms;

  /** With `alwaysTraces`, the tracing programs serve every batch. Each program would pack the weights anew. */
  constructor(
    private readonly model: Model,
    weights: DecoderWeights,
    caches: CacheKind,
    alwaysTraces?: TraceLayout,
  ) {
    const { architecture, device, embedding, outer } = model;
    const outerBlocks = createBlocks(architecture, {
      tokens: 'R',
      weight: (name) => weights.frozen(name, outer[name]),
    });

    let x = architecture.enter(outerBlocks, embedding.lookup('R'));
    for (const layer of model.layers.keys()) {
      const kind = attentionKinds(architecture).indexOf(architecture.attention[layer]);
      this.activations.push({ x });
      const blocks = createBlocks(architecture, {
        ...weights.ofLayer(layer),
        tokens: 'R',
        kind,
        attend: (...qkv) => {
          const { mixed, outputs } = attendToCaches(architecture, caches, { layer, kind }, qkv);
          Object.assign(this.stepOutputs, outputs);
          return mixed;
        },
        onLinear: (name, y) => (this.activations[layer][name] = y),
      });
      x = architecture.layer(blocks, x);
    }
    this.stepOutputs.x = x;

    const last = input('x', ['T', architecture.hidden]).gather(0, input('rows', ['R'], 'int32'));
    const h = architecture.exit(outerBlocks, last).mul(input('coolness', [1]));
    this.chosen = chooseTokens(
      concat(1, weights.logits(h)),
      input('uniforms', ['R', 2]),
      input('greedy', [1]),
    );
    this.group = groupingProgram(model);
    this.plain = alwaysTraces
      ? this.tracing(alwaysTraces)
      : {
          step: device.program(this.stepOutputs),
          choose: device.program({ choice: this.chosen.choice }, { forHost: ['choice'] }),
        };
  }

  /** The step also returns what a trace holds of each row, and the choice its `probabilities`. */
  tracing({ layer: columns, probabilities }: TraceLayout): TracingPrograms {
    if (this.traced) return this.traced;
    const { device } = this.model;
    // Each output has a cost of its own, so a layer's narrow activations are joined into one.
    const parts = this.activations.flatMap((byName) => [
      concat(
        1,
        columns.flatMap(({ name, type }) => (type === 'float32' ? byName[name] : [])),
      ),
      ...columns.flatMap((column) =>
        column.type === 'float32' ? [] : asStored(byName[column.name], column),
      ),
    ]);
    const outputs = Object.fromEntries(parts.map((part, i) => [`trace${i}`, part]));
    return (this.traced = {
      step: device.program({ ...this.stepOutputs, ...outputs }),
      choose: device.program({
        choice: this.chosen.choice,
        probabilities: asStored(this.chosen.probabilities.mul(PROBABILITY_SCALE), probabilities),
      }),
      nodeParts: [...Object.keys(outputs), 'x'],
    });
  }
}

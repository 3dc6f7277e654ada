import { sum } from '../../shared/statistics';
import { keptBy } from '../learner/kept';
import { planBatches } from '../learner/prefix-tree';
import { Trace } from '../learner/trace';
import type { TraceLayout } from '../learner/trace-layout';
import type { TreeLayers } from '../learner/tree-layers';
import type { Layered } from '../lora/layered';
import type { ModelPlan } from '../models/model';
import { takingTurns } from '../runtime/in-turn';
import { free, Scope } from '../runtime/value';
import type { CacheKind } from './answer-cache';
import { DecodingBatch } from './batch';
import { Decoder } from './decoder';
import { deviceCaches } from './device-cache';
import { hostCaches } from './host-cache';
import { cachedBytes, canTrace, rowLimit, weightForms, type SamplerPlan } from './plan';
import { newRow } from './row';
import type { Sample, SampleOptions, SampleRequest } from './sample';
import { Waits } from './waits';
import { DecoderWeights } from './weights';

/**
 * Continues many prompts at once. A prefix that prompts share is computed and cached once; finished rows leave,
 * and their follow-ups go on from their keys and values.
 */
export class Sampler {
  private readonly caches: CacheKind;
  private readonly inTurn = takingTurns();
  private opened?: { weights: DecoderWeights; decoder: Decoder };

  constructor(
    private readonly layers: TreeLayers,
    private readonly plan: SamplerPlan & ModelPlan,
  ) {
    const { model } = layers;
    this.caches = model.device.kind === 'cpu' ? hostCaches(model) : deviceCaches(model);
  }

  /** An empty trace, where one would be of use to the learner. */
  newTrace(): Trace | undefined {
    const { device } = this.layers.model;
    const lease = canTrace(device.kind, this.plan) ? device.pool?.lease() : undefined;
    return lease && new Trace(this.traceLayout, lease, this.plan.traceBytes);
  }

  async sample(
    adapter: Layered,
    requests: readonly SampleRequest[],
    options: SampleOptions,
  ): Promise<Sample[]> {
    const { layers, caches, plan } = this;
    const { weights, decoder } = await this.inTurn(
      async () => (this.opened ??= await this.open(options.signal)),
    );
    const { architecture } = layers.model;
    const rows = requests.map((request, index) => ({ ...newRow(request, options), index }));
    using scope = new Scope();
    const waits = scope.own(new Waits(options.signal));
    const model = {
      layers,
      caches,
      decoder,
      plan,
      adapter,
      weights: await weights.prepare(adapter, scope),
    };
    const planned = planBatches(
      requests.map(({ prompt }) => prompt),
      { tokens: plan.promptTokens, rows: rowLimit(architecture, plan, options.maxTokens) },
    );

    // While all the rows of a batch wait for slow follows, another has the memory that they leave.
    const stalled = new Set<DecodingBatch>();
    const resumable = (): DecodingBatch | undefined => [...stalled].find(({ queue }) => queue.hasNews);
    while (planned.length + stalled.size > 0) {
      let batch = resumable();
      if (batch) stalled.delete(batch);
      const held = sum([...stalled].map(({ shelf }) => shelf.size));
      const tokens = Math.floor(plan.cacheBytes / cachedBytes(architecture)) - held;
      if (!batch) {
        const count = stalled.size > 0 ? Math.floor(tokens / options.maxTokens) : Infinity;
        if (planned.length === 0 || count < 1) {
          await waits.until(() => resumable() !== undefined);
          continue;
        }
        batch = scope.own(new DecodingBatch(model, waits, options));
        await batch.start(planned[0].splice(0, count).map((index) => rows[index]));
        if (planned[0].length === 0) planned.shift();
      }
      await batch.run({ rows: rowLimit(architecture, plan, 1), tokens });
      if (batch.queue.isEmpty) free([batch]);
      else stalled.add(batch);
    }
    return rows.map(({ sample }) => sample);
  }

  /** On first use, so that a job which never samples holds no copy of the weights. */
  private async open(signal?: AbortSignal): Promise<{ weights: DecoderWeights; decoder: Decoder }> {
    const {
      layers: { model, layout },
      plan,
      caches,
    } = this;
    const weights = await DecoderWeights.open(model, layout, weightForms(model.device.kind, plan), signal);
    const alwaysTraces = weights.packsAnew && layout.layers > 0 && canTrace(model.device.kind, plan);
    return {
      weights,
      decoder: new Decoder(model, weights, caches, alwaysTraces ? this.traceLayout : undefined),
    };
  }

  private get traceLayout(): TraceLayout {
    return keptBy(this.layers.model.architecture).trace;
  }
}

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Layered } from '../../src/engine/lora/layered';
import { decodeAdapter } from '../../src/engine/lora/peft';
import { openEngine } from '../../src/engine/open';
import { evaluateReward } from '../../src/evaluation/heldout';
import { ADAPTER_FILE } from '../../src/training/state';
import type { Curve, Planned } from './curve';
import { evaluatedSteps } from './trl-job';
import { adapterFolder } from './trl-train';

/** Evaluates the adapters that TRL left in `dir`, just as a run evaluates its own. */
export async function scoreAdapters({ plan, request }: Planned, dir: string): Promise<Curve['heldout']> {
  const { task, model, layout, heldout } = plan;
  if (!task.reward) throw new Error('The recipe has no reward to compare.');
  const prompts = heldout.rows.map((row) => task.prompter.prompt(row));
  await using engine = await openEngine(request);
  const scores: Curve['heldout'] = [];
  for (const step of evaluatedSteps(plan)) {
    const file = join(adapterFolder(dir, step), ADAPTER_FILE);
    const layers = decodeAdapter(model.architecture, layout, readFileSync(file), file);
    using adapter = await Layered.upload(engine.device, layers);
    const policy = { sampler: engine.sampler, adapter, tokenizer: model.tokenizer };
    const { reward } = await evaluateReward(policy, task.reward, prompts, heldout.maxTokens);
    scores.push({ step, reward: reward ?? NaN });
  }
  return scores;
}

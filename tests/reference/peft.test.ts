import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createEngine } from '../../src/engine/engine';
import { Layered } from '../../src/engine/lora/layered';
import { Device } from '../../src/engine/runtime/device';
import { exportCheckpoint } from '../../src/export';
import { openTrainedModel } from '../../src/training/trained-model';
import { train } from '../../src/training/train';
import { flatten, largestGap } from '../support/numbers';
import { tinyConfigs } from '../support/tiny-model';
import { project, rowsOf, sft } from '../training/project';

const ROWS = rowsOf({ 'Password?': 'marmalade', 'Colour of the door?': 'A dull green.' });
const SCRIPT = join(import.meta.dirname, '../../bench/reference/peft_logprobs.py');

async function ownLogprobs(dir: string) {
  const { model, layout, layers } = await openTrainedModel(dir, 'last');
  const sequences = ROWS.map(({ prompt, answer }) => [
    ...model.tokenizer.encodePrompt([{ role: 'user', content: prompt }]),
    ...model.tokenizer.encode(answer),
  ]);
  const device = new Device('cpu');
  onTestFinished(() => device.close());
  const source = { architecture: model.architecture, weights: await model.weights(), layout };
  const { learner } = await createEngine(source, device);
  const adapter = await Layered.upload(device, layers);
  const targets = sequences.map((tokens) => ({ tokens, start: 1 }));
  return { sequences, logprobs: flatten(await learner.score(adapter, targets, { temperature: 1 })) };
}

async function expectSameInPeft(recipe, dir: string, tolerance: number) {
  const python = process.env.WHETSTONE_PYTHON;
  if (!python) throw new Error('Set WHETSTONE_PYTHON to a Python that has bench/requirements.txt.');
  await train(recipe, dir);
  const { path } = await exportCheckpoint({
    dir,
    checkpoint: 'last',
    format: 'peft',
    out: `${dir}-adapter`,
    rows: 1,
  });
  const own = await ownLogprobs(dir);
  writeFileSync(`${dir}.json`, JSON.stringify(own.sequences));
  const peft = JSON.parse(
    execFileSync(python, [SCRIPT, recipe.model, path, `${dir}.json`], { encoding: 'utf8' }),
  );

  expect(peft).toMatchObject({ missing: [], unexpected: [] });
  expect(largestGap(own.logprobs, peft.logprobs.flat())).toBeLessThan(tolerance);
  expect(largestGap(own.logprobs, peft.baseLogprobs.flat())).toBeGreaterThan(0.5);
}

test.each([
  ...Object.keys(tinyConfigs).map((family) => [family, { rank: 4, alpha: 8 }]),
  ['llama', { rank: 2, alpha: 6, targets: ['q_proj', 'v_proj'] }],
])('an exported adapter of a tiny %s with %j loads in PEFT', async (family, lora) => {
  const { recipe, newDir } = project(ROWS, { model: { family }, lora });
  await expectSameInPeft(recipe([sft({ steps: 8, batch: 2, learningRate: 0.02 })]), newDir(), 1e-4);
});

test('an exported adapter of the real model loads in PEFT', async () => {
  const { recipe, newDir } = project(ROWS, { lora: {} });
  const stages = [sft({ steps: 3, batch: 2 }), { method: 'grpo', steps: 1, prompts: 2, answers: 2, kl: 0.1 }];
  await expectSameInPeft({ ...recipe(stages), model: 'HuggingFaceTB/SmolLM2-135M-Instruct' }, newDir(), 1e-3);
});

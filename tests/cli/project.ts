import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, onTestFinished, vi } from 'vitest';
import { stringify } from 'yaml';
import { writeTinyModel } from '../support/tiny-model';

export const TOTAL_STEPS = 12;

const FRUIT = ['fig', 'pear', 'plum', 'lime', 'date', 'kiwi', 'yuzu'];

/**
 * A tiny model, seven rows and a recipe, in a folder whose name has spaces and letters outside ASCII.
 * After the supervised stage the model says `a` or `b` about equally, so that GRPO's rewards differ.
 */
export function tinyProject() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'Zoë Ng 测试 ')));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  const at = (...names: string[]) => join(folder, ...names);

  writeTinyModel(at('tiny model'));
  const rows = FRUIT.map((text, index) => `${text},${'ab'[index % 2]}\n`).join('');
  for (const name of ['données.csv', 'held out.csv']) writeFileSync(at(name), `text,label\n${rows}`);
  const recipe = {
    model: './tiny model',
    seed: 11,
    device: 'cpu',
    lora: { rank: 4, alpha: 8 },
    data: { file: 'données.csv', heldout: 'held out.csv', prompt: '{{ item.text }}' },
    reward: [{ type: 'label', reference: '{{ item.label }}' }],
    stages: [
      { method: 'sft', steps: 6, batch: 4, learningRate: 0.05, response: '{{ item.label }}' },
      { method: 'grpo', steps: 6, prompts: 2, answers: 16, maxTokens: 1, learningRate: 0.01, kl: 0.05 },
    ],
    checkpointEvery: 2,
    evaluateEvery: 4,
  };
  writeFileSync(at('recipe.yaml'), stringify(recipe));
  return { folder, at, recipe: at('recipe.yaml') };
}

export const until = <T>(check: () => T) => vi.waitUntil(check, { timeout: 120_000, interval: 20 });

/** Holds the worker that is started with `env` at a point of its run: see pause-hook.js. */
export function pauseAt(
  dir: string,
  after: 'step' | 'half a checkpoint' | 'writing an export' | 'placing half an export',
  step?: number,
) {
  const gate = `${dir}.gate`;
  const release = () => rmSync(gate, { force: true });
  onTestFinished(release);
  return {
    env: {
      NODE_OPTIONS: `--import=${new URL('pause-hook.js', import.meta.url).href}`,
      TEST_PAUSE: JSON.stringify({ after, step, gate }),
    },
    /** Resolves to the worker's process id once it is held. */
    reached: async () => Number(await until(() => existsSync(gate) && readFileSync(gate, 'utf8'))),
    release,
  };
}

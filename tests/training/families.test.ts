import { expect, test } from 'vitest';
import { project, rowsOf, sft } from './project';

const ROWS = rowsOf({ 'Is the door green?': 'Yes', 'Is the door open?': 'No it is not' });

test.each([
  { family: 'gemma3' },
  { family: 'gemma3', vision: true },
  { family: 'mistral' },
  { family: 'phi3' },
])('a tiny %j learns to answer and to stop, and goes on to reinforcement', async (model) => {
  // The window must reach from the answer back to the word that tells the questions apart.
  const settings = { ...model, config: { sliding_window: 12 } };
  const { run } = project(ROWS, { model: settings, data: { system: 'Be brief.', heldout: 'heldout.jsonl' } });
  const { result, groups } = await run([
    sft({ steps: 40, batch: 2, learningRate: 0.02 }),
    { method: 'grpo', steps: 1, prompts: 2, answers: 2, maxTokens: 16 },
  ]);
  expect(result.heldout).toMatchObject({ before: 0, after: 1 });
  expect(groups(41)).toHaveLength(2);
});

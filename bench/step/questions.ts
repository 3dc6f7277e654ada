/** The real prompts of the workloads. The data is not part of this repository. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readRows } from '../../src/data';
import type { Workload } from '../../src/shared/benchmark';
import { InputError } from '../../src/shared/errors';
import { shuffled } from '../../src/shared/random';
import type { Question } from '../../src/training/benchmark/steps';

export const DATA_FOLDER =
  'a folder with gsm8k/train.jsonl, banking77/train.csv and banking77/categories.json';

function fileIn(folder: string, name: string): string {
  const path = join(folder, name);
  if (!existsSync(path)) throw new InputError(`There is no ${path}. Give ${DATA_FOLDER}.`);
  return path;
}

async function maths(folder: string): Promise<Question[]> {
  const { rows } = await readRows(fileIn(folder, 'gsm8k/train.jsonl'));
  return rows.map(({ item }) => ({ prompt: [{ role: 'user', content: String(item.question) }] }));
}

/** Shuffled, because the file is in the order of its labels. */
async function intents(folder: string): Promise<Question[]> {
  const labels = JSON.parse(readFileSync(fileIn(folder, 'banking77/categories.json'), 'utf8')) as string[];
  const content = `Classify the bank customer's message. Answer with only one of these labels: ${labels.join(', ')}.`;
  const { rows } = await readRows(fileIn(folder, 'banking77/train.csv'));
  return shuffled(rows, 1).map(({ item }) => ({
    prompt: [
      { role: 'system', content },
      { role: 'user', content: String(item.text) },
    ],
    reply: String(item.category),
  }));
}

export async function readQuestions(
  folder: string,
  { task }: Workload,
): Promise<(index: number) => Question> {
  const questions = await { maths, intents }[task](folder);
  return (index) => questions[index % questions.length];
}

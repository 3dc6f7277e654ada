import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../support/scratch-files';
import { expectRefusal, json, start, whetstone } from './command';

test('new lists the starters, and copies one into a folder of its name', async () => {
  expect((await json('new')).map(({ id }) => id).sort()).toEqual(readdirSync('resources/starters').sort());

  const cwd = folderWith();
  const { status, stdout, stderr } = await start(['new', 'sums'], { cwd }).ended;
  expect({ status, stdout }).toEqual({ status: 0, stdout: `${join('sums', 'recipe.yaml')}\n` });
  expect(stderr).toContain(`whetstone train ${join('sums', 'recipe.yaml')} --out`);
  expect(readdirSync(join(cwd, 'sums'))).toEqual(['heldout.jsonl', 'recipe.yaml', 'train.jsonl']);
});

test('new replaces nothing, and makes nothing for a starter that does not exist', async () => {
  const folder = folderWith({ 'recipe.yaml': 'mine' });
  expectRefusal(await whetstone('new', 'sums', folder), /is not empty\. Name a new or empty folder/);
  expectRefusal(await whetstone('new', 'sums', join(folder, 'recipe.yaml')), /is a file/);
  expectRefusal(await whetstone('new', '../sums', join(folder, 'new')), /Choose one of: intents, /);
  expect(readdirSync(folder)).toEqual(['recipe.yaml']);
  expect(readFileSync(join(folder, 'recipe.yaml'), 'utf8')).toBe('mine');
});

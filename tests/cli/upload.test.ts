import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exportCheckpoint } from '../../src/export';
import { noisyRun } from '../support/exports';
import { useWritableHub } from '../support/mock-hub-writes';
import { expectRefusal, json, whetstone } from './command';

test('upload sends what export wrote, and writes over it only when told to', async () => {
  const hub = await useWritableHub();
  const { dir, folder } = await noisyRun();
  const out = join(folder, 'merged');
  await exportCheckpoint({ dir, checkpoint: 'best', format: 'merged', out, rows: 1 });
  const command = ['upload', out, '--repo', 'zoe/tuned'];

  expect(await json(...command)).toMatchObject({ url: `${hub.url}/zoe/tuned`, isPublic: false });
  const { '.gitattributes': _, ...sent } = hub.repos.get('zoe/tuned').files;
  expect(Object.keys(sent).sort()).toEqual(readdirSync(out).sort());
  for (const name in sent) expect(sent[name].equals(readFileSync(join(out, name))), name).toBe(true);

  expectRefusal(await whetstone(...command), /already holds files/);
  expect((await whetstone(...command, '--overwrite')).stdout).toMatch(/^Uploaded \d+ files to .*\(private\)/);
});

import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { treeOf } from '../export/support';
import { noisyRun } from '../support/exports';
import { startJudge } from '../support/mock-judge';
import { folderWith } from '../support/scratch-files';
import { PATIENCE, serve } from './helpers';

test('a cancelled export leaves nothing, and the next can do without the endpoint', async () => {
  // It never answers, which holds the export after its files are written.
  const server = await startJudge(() => new Promise(() => {}));
  const { dir } = await noisyRun({ reward: [{ type: 'http', url: server.url }] });
  const { api, resultOf } = await serve();
  const id = await api.runs.open.mutate({ path: dir });
  const folder = folderWith();
  const request = { id, checkpoint: 'last', format: 'peft', out: join(folder, 'out') } as const;

  const task = await api.exports.write.mutate(request);
  await expect.poll(() => server.requests.length, PATIENCE).toBeGreaterThan(0);
  expect(treeOf(folder).join()).toContain('adapter_model.safetensors');
  await api.tasks.cancel.mutate(task);
  await expect.poll(() => treeOf(folder), PATIENCE).toEqual([]);
  expect(await api.exports.list.query({ id })).toEqual([]);

  const asked = server.requests.length;
  const report = await resultOf(api.exports.write.mutate({ ...request, endpoints: false, rows: 1 }));
  expect(report.verification).toMatchObject({ verdict: 'same', scores: null, prompts: { used: 1 } });
  expect(report.notes.join()).toContain('calls an endpoint and was left out');
  expect(server.requests).toHaveLength(asked);

  appendFileSync(join(dir, 'exports.jsonl'), '\n{"version": 1}\n{"version": 1, "pa');
  expect(await api.exports.list.query({ id })).toEqual([{ ...report, isPresent: true }]);
});

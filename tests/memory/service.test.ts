import { expect, it, vi } from 'vitest';
import { Tasks } from '../../src/service/tasks';
import { newPath } from '../runs/helpers';
import { PATIENCE, runIn, serve } from '../service/helpers';
import { writeTinyModel } from '../support/tiny-model';

it('a cancelled task is leaving until its work has ended', async () => {
  const tasks = new Tasks(() => {});
  let end: (value?: unknown) => void;
  const { id } = tasks.start(() => new Promise((resolve) => (end = resolve)), { loadsModel: true });
  await vi.waitUntil(() => end);
  expect(tasks.isLeaving).toBe(false);
  tasks.cancel(id);
  expect(tasks.isLeaving).toBe(true);
  end();
  await vi.waitUntil(() => !tasks.isLeaving);
});

it('a run waits for such a task, since it would find less memory free', async () => {
  const leaving = vi.spyOn(Tasks.prototype, 'isLeaving', 'get').mockReturnValue(true);
  const { api, startRun } = await serve();
  const id = await startRun(writeTinyModel(newPath()));
  const phase = async () => (await api.runs.get.query({ id })).phase;
  expect(await phase()).toBe('queued');
  leaving.mockRestore();
  await expect.poll(phase, PATIENCE).toBe('finished');
});

it('models are sized for when the run that is training has ended, under the caps in Settings', async () => {
  const { api, workspace } = await serve();
  await api.settings.set.mutate({ device: 'cpu', memoryGb: 3, gpuMemoryGb: 5 });
  expect(await api.settings.get.query()).toMatchObject({ gpuMemoryGb: 5 });
  const memory = { device: 'cpu', neededBytes: 1e15, room: { isCard: false, free: 1e14 } };
  runIn(workspace).setStatus({ memory });
  const fits = (await api.models.curated.query()).map(({ size }) => size.fit);
  expect(fits[0]).toMatchObject({ verdict: 'fits', precision: 'float32', room: { free: 1e14, cap: 3e9 } });
  expect(fits.at(-1).verdict).toBe('too-large');
});

import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { newPath } from '../runs/helpers';
import { useHub } from '../support/mock-hub';
import { writeTinyModel } from '../support/tiny-model';
import { PATIENCE, serve } from './helpers';

const model = 'acme/tiny';

async function withHub() {
  const folder = writeTinyModel(newPath());
  const files = Object.fromEntries(
    readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]),
  );
  const { hub } = await useHub(files);
  const service = await serve();
  const project = await service.api.projects.create.mutate({ title: 'Mine' });
  return { ...service, models: service.api.models, hub, files, folder, project };
}

it('asks the hub nothing until told to, and then resumes a cancelled download', async () => {
  const { api, models, hub, files, project, resultOf } = await withHub();
  const presence = async () => (await models.standing.query({ project, model })).presence;
  for (const standing of await models.curated.query()) expect(standing.presence.kind).toBe('absent');
  expect(await presence()).toEqual({ kind: 'absent', partialBytes: 0 });
  expect(hub.requests).toEqual([]);

  expect(await models.check.mutate({ project, model: ` ${model} ` })).toBe(model);
  expect(hub.requests.filter(({ origin }) => origin === 'storage')).toEqual([]);
  expect((await models.standing.query({ project, model })).size?.fit.verdict).toBe('fits');

  const weights = files['model.safetensors'];
  hub.intercept = (_, response) => {
    if (hub.requests.at(-1)?.origin !== 'storage') return false;
    response.writeHead(200, { 'content-length': weights.length }).write(weights.subarray(0, 5000));
    return true;
  };
  const { id } = await models.download.mutate({ project, model });
  await vi.waitUntil(async () => (await api.tasks.state.query({ id }))?.download, PATIENCE);
  await api.tasks.cancel.mutate({ id });
  expect(await presence()).toEqual({ kind: 'absent', partialBytes: 5000 });

  hub.intercept = undefined;
  await resultOf(models.download.mutate({ project, model }));
  expect(hub.requests.at(-1)?.range).toBe('bytes=5000-');
  expect(await presence()).toEqual({ kind: 'downloaded' });
});

it('refuses a hub model without safetensors before any download', async () => {
  const { models, files, project } = await withHub();
  files['pytorch_model.bin'] = files['model.safetensors'];
  delete files['model.safetensors'];
  await expect(models.check.mutate({ project, model })).rejects.toThrow(/only as a PyTorch pickle/);
});

it('checks a folder, and refuses one that was not chosen', async () => {
  const { models, hub, folder, project } = await withHub();
  expect(await models.check.mutate({ project, model: `"${folder}"` })).toBe(folder);
  expect((await models.standing.query({ project, model: folder })).presence.kind).toBe('folder');
  rmSync(join(folder, 'model.safetensors'));
  await expect(models.check.mutate({ project, model: folder })).rejects.toThrow(/has neither/);

  const outside = { project, model: join(homedir(), 'no-such-model') };
  for (const call of [models.standing.query, models.check.mutate, models.download.mutate])
    await expect(call(outside)).rejects.toThrow(/outside the folders/);
  const address = { project, model: 'https://huggingface.co/acme/tiny' };
  await expect(models.standing.query(address)).rejects.toThrow(/Give the hub id alone: acme\/tiny/);
  expect(hub.requests).toEqual([]);
});

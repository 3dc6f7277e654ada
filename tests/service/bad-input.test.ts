import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runIn, serve } from './helpers';

function refusal(message: RegExp) {
  return { message: expect.stringMatching(message), data: { code: 'BAD_REQUEST' } };
}

describe('bad input', () => {
  it('refuses wrong settings before anything is made', async () => {
    const { api, workspace, newProject } = await serve();
    const { project, recipe } = await newProject();
    const start = (patch: object) => api.runs.start.mutate({ project, recipe: { ...recipe, ...patch } });

    await expect(start({ model: '' })).rejects.toMatchObject(refusal(/model/));
    await expect(start({ data: undefined })).rejects.toMatchObject(refusal(/no data yet/));
    await expect(start({ stages: [] })).rejects.toMatchObject(refusal(/stages/));
    await expect(start({ stages: [{ method: 'grpo', steps: 0 }] })).rejects.toMatchObject(refusal(/steps/));
    await expect(start({ stages: [{ method: 'gpro', steps: 1 }] })).rejects.toMatchObject(refusal(/grpo/));
    await expect(api.projects.fromStarter.mutate({ starter: '../starters/intents' })).rejects.toMatchObject(
      refusal(/no such starter/),
    );
    expect(readdirSync(join(workspace, 'runs'))).toEqual([]);
  });

  it('takes ids for runs, and full paths for folders', async () => {
    const { api, workspace } = await serve();
    const { dir } = runIn(workspace);
    const [{ id }] = await api.runs.list.query();

    await expect(api.runs.get.query({ id: dir })).rejects.toMatchObject(refusal(/no such run/));
    await expect(api.runs.open.mutate({ path: workspace })).rejects.toMatchObject(
      refusal(/not a run folder/),
    );
    await expect(api.runs.open.mutate({ path: '../run' })).rejects.toMatchObject(refusal(/not a full path/));
    await expect(
      api.exports.write.mutate({ id, checkpoint: 'best', format: 'peft', out: 'adapter' }),
    ).rejects.toMatchObject(refusal(/not a full path/));
  });

  it('never discards a run that has trained', async () => {
    const { api, workspace } = await serve();
    const writer = runIn(workspace);
    writer.close();
    const [{ id }] = await api.runs.list.query();
    await expect(api.runs.discard.mutate({ id })).rejects.toMatchObject(refusal(/has trained/));
    expect(readdirSync(writer.dir)).toContain('recipe.json');
  });

  it('lists the sound runs beside stray files and damaged folders', async () => {
    const { api, workspace } = await serve();
    runIn(workspace);
    writeFileSync(join(workspace, 'runs', 'notes.txt'), 'hello');
    mkdirSync(join(workspace, 'runs', 'damaged'));
    writeFileSync(join(workspace, 'runs', 'damaged', 'recipe.json'), '{"resol');
    writeFileSync(join(workspace, 'opened.json'), '[');
    expect(await api.runs.list.query()).toMatchObject([{ title: 'from the terminal' }]);
  });

  it('says that dialogs need the desktop app', async () => {
    const { api } = await serve();
    expect(await api.host.present.query()).toBe(false);
    await expect(api.host.choosePath.mutate({ kind: 'folder', title: 'Model' })).rejects.toMatchObject(
      refusal(/desktop/),
    );
  });
});

import { existsSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { isAtOrBelow } from '../../src/rewards/endpoint/keyring';
import { readCheckpoint } from '../../src/runs';
import { judgeOf } from '../../src/shared/settings';
import { newPath } from '../runs/helpers';
import { startHub } from '../support/mock-hub';
import { startJudge } from '../support/mock-judge';
import { folderWith } from '../support/scratch-files';
import { writeTinyModel } from '../support/tiny-model';
import { serve } from './helpers';

const KEY = 'a-key-for-this-test-0123';
const SFT = { method: 'sft', steps: 1, response: '{{ item.intent }}' };

afterEach(() => void vi.unstubAllEnvs());

function tinyModel(folder = newPath()) {
  writeTinyModel(folder);
  return folder;
}

describe('settings', () => {
  it('last over a restart, and the theme is in the page as served', async () => {
    const first = await serve();
    await first.api.settings.set.mutate({ theme: 'dark', threads: 3, memoryGb: 0.5 });
    await first.api.settings.set.mutate({ threads: null });
    await first.service.close();
    const { api, url } = await serve({ workspace: first.workspace });
    expect((await api.settings.get.query()).chosen).toEqual({ theme: 'dark', memoryGb: 0.5 });
    expect(await (await fetch(url)).text()).toContain('<html data-mantine-color-scheme="dark"');
  });

  it('take the place of the environment only where they are set', async () => {
    vi.stubEnv('WHETSTONE_THREADS', '5');
    const { api } = await serve();
    expect((await api.settings.get.query()).threads).toBe(5);
    await api.settings.set.mutate({ threads: 3 });
    expect((await api.settings.get.query()).threads).toBe(3);
    await expect(api.settings.set.mutate({ threads: 0 })).rejects.toThrow(/at least 1 thread/);
    await expect(api.settings.set.mutate({ memoryGb: 0 })).rejects.toThrow(/at least 0.1 GB/);
  });

  it('keep a damaged file, and refuse one from a newer version', async () => {
    const workspace = folderWith({ 'settings.json': '{"version": 1, "cho' });
    const { api } = await serve({ workspace });
    expect((await api.settings.get.query()).problem).toMatch(/is damaged/);
    await api.settings.set.mutate({ theme: 'light' });
    expect(readFileSync(join(workspace, 'settings.json.damaged'), 'utf8')).toBe('{"version": 1, "cho');
    const newer = folderWith({ 'settings.json': '{"version": 2}' });
    await expect(serve({ workspace: newer })).rejects.toThrow(/Update Whetstone/);
  });

  it('refuse a folder that cannot be written, and a workspace in a browser', async () => {
    const { api, workspace } = await serve();
    writeFileSync(join(workspace, 'file'), '');
    const set = (name, path) => api.settings.setFolder.mutate({ name, path });
    await expect(set('exports', join(workspace, 'file', 'inner'))).rejects.toThrow(/cannot write to/);
    await expect(set('workspace', newPath())).rejects.toThrow(/--workspace/);
    const path = newPath();
    await set('exports', path);
    expect((await api.settings.get.query()).folders.exports).toBe(realpathSync(path));
  });

  it('reach a worker: device, threads, cache folder and hub token', async () => {
    const source = tinyModel();
    const hub = await startHub(
      Object.fromEntries(readdirSync(source).map((name) => [name, readFileSync(join(source, name))])),
    );
    vi.stubEnv('HF_ENDPOINT', hub.url);
    const { api, newProject, reaches } = await serve();
    const cache = newPath();
    await api.settings.set.mutate({ device: 'cpu', threads: 3 });
    await api.settings.setFolder.mutate({ name: 'models', path: cache });
    await api.settings.setHubToken.mutate({ token: KEY });

    const id = await api.runs.start.mutate(
      await newProject({ model: 'acme/tiny', device: 'auto', stages: [SFT], evaluateRows: 1 }),
    );
    const run = await reaches(id, 'finished');
    expect(run.device).toEqual({ kind: 'cpu', reason: 'It is set as the default device.' });
    expect(readCheckpoint(run.dir, 1).state).toMatchObject({ threads: 3 });
    expect(existsSync(join(cache, 'models--acme--tiny'))).toBe(true);
    expect(hub.requests[0].token).toBe(`Bearer ${KEY}`);
  });

  it('reach a worker: the memory cap', async () => {
    const { api, startRun, reaches } = await serve();
    await api.settings.set.mutate({ memoryGb: 0.1 });
    const run = await reaches(await startRun(tinyModel(), 10_000), 'failed');
    // The worker may pass so low a cap before it comes to refuse the model.
    expect(run.message).toMatch(/cap (of|is) 0.1 GB. Raise the cap in Settings/);
  });
});

describe('keys', () => {
  const judged = (judge: object) => ({
    model: tinyModel(),
    device: 'cpu' as const,
    evaluateRows: 1,
    reward: [{ type: 'judge', judge, question: 'Is it polite?' }],
    stages: [{ method: 'grpo', steps: 1, prompts: 1, answers: 2, maxTokens: 4 }],
  });

  it('reach their own endpoint from a worker, and neither the page nor the disk', async () => {
    const { judge, requests } = await startJudge(() => 'Yes', { scriptsCheck: true });
    const { api, newProject, reaches, workspace } = await serve();
    const endpoint = await api.settings.saveEndpoint.mutate({ name: 'Team judge', ...judge, key: KEY });
    expect(endpoint.keyVariable).toBe('WHETSTONE_KEY_TEAM_JUDGE');
    await reaches(await api.runs.start.mutate(await newProject(judged(judgeOf(endpoint)))), 'finished');
    expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(new Set([`Bearer ${KEY}`]));

    const files = readdirSync(workspace, { recursive: true, withFileTypes: true }).filter((one) =>
      one.isFile(),
    );
    const texts = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'));
    const settings = await api.settings.get.query();
    expect(settings.endpoints).toMatchObject([{ key: 'memory' }]);
    expect(JSON.stringify([texts, settings, endpoint, process.env])).not.toContain(KEY);
  });

  it.each(['WHETSTONE_KEY_MINE', 'HF_TOKEN', 'OTHER_PROGRAMS_KEY'])(
    'do not go where an imported recipe sends %s',
    async (keyVariable) => {
      vi.stubEnv('OTHER_PROGRAMS_KEY', KEY);
      const [mine, other] = [
        await startJudge(() => 'Yes'),
        await startJudge(() => 'Yes', { scriptsCheck: true }),
      ];
      const { api, newProject, reaches } = await serve();
      await api.settings.saveEndpoint.mutate({ name: 'Mine', ...mine.judge, key: KEY });
      await api.settings.setHubToken.mutate({ token: KEY });
      const id = await api.runs.start.mutate(await newProject(judged({ ...other.judge, keyVariable })));
      expect((await reaches(id, 'failed')).message).toContain(`The key ${keyVariable} was not sent`);
      expect(other.requests).toEqual([]);
    },
  );

  it('do not follow an endpoint to a new address, and go when it goes', async () => {
    const [mine, other] = [await startJudge(() => 'Yes'), await startJudge(() => 'Yes')];
    const { api } = await serve();
    const save = api.settings.saveEndpoint.mutate;
    const saved = await save({ name: 'Mine', ...mine.judge, key: KEY });
    await expect(save({ ...saved, url: other.url })).rejects.toThrow(/Paste the key again/);
    await expect(save({ ...saved, id: undefined, name: 'Twin', url: other.url })).rejects.toThrow(
      /key of Mine/,
    );
    await save({ ...saved, name: 'Renamed', model: 'larger' });
    expect((await api.settings.get.query()).endpoints).toMatchObject([{ name: 'Renamed', key: 'memory' }]);

    await api.settings.removeEndpoint.mutate(saved);
    const again = await save({ ...saved, id: undefined, url: other.url });
    await expect(api.settings.testEndpoint.mutate(again)).rejects.toThrow(/is missing. Paste it/);
  });

  it('come from the environment for an endpoint that names them, and stay out of errors', async () => {
    vi.stubEnv('JUDGE_KEY', KEY);
    const refuse = ({ headers }) => ({ status: 401, body: { error: `Wrong: ${headers.authorization}` } });
    const { judge, requests } = await startJudge(refuse, { scriptsCheck: true });
    const { api } = await serve();
    const endpoint = await api.settings.saveEndpoint.mutate({
      name: 'Mine',
      ...judge,
      keyVariable: 'JUDGE_KEY',
    });
    expect((await api.settings.get.query()).endpoints).toMatchObject([{ key: 'environment' }]);
    await expect(api.settings.testEndpoint.mutate(endpoint)).rejects.toThrow('401 (Wrong: Bearer [key])');
    expect(requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  });

  it.each([
    [{ name: ' ' }, /a name/],
    [{ url: 'judge.test/v1' }, /whole address/],
    [{ url: 'https://me:secret@judge.test/v1' }, /holds a key/],
    [{ model: '' }, /Give the model/],
    [{ key: 'two words' }, /Paste the key alone/],
    [{ keyVariable: 'sk-lower' }, /in capitals/],
    [{ keyVariable: 'HF_TOKEN' }, /only to Hugging Face/],
    [{ keyVariable: 'WHETSTONE_KEYRING' }, /Whetstone itself uses/],
  ])('refuse the endpoint %j, and save nothing', async (change, message) => {
    const { api } = await serve();
    const form = { name: 'Mine', url: 'https://judge.test/v1', model: 'm', ...change };
    await expect(api.settings.saveEndpoint.mutate(form)).rejects.toThrow(message);
    expect((await api.settings.get.query()).endpoints).toEqual([]);
  });

  it.each([
    ['https://judge.test/team/v1/chat/completions', true],
    ['https://JUDGE.test:443/team/v1', true],
    ['http://judge.test/team/v1', false],
    ['https://judge.test:8443/team/v1', false],
    ['https://judge.test.other.test/team/v1', false],
    ['https://judge.test/team/v10', false],
    ['https://judge.test/team/v1/../../other/v1', false],
    ['https://judge.test/team/v1/..%2f..%2fother/v1', false],
  ])('count %s as the saved address: %s', (address, expected) => {
    expect(isAtOrBelow('https://judge.test/team/v1/', address)).toBe(expected);
  });
});

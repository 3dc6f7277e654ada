import { join } from 'node:path';
import { expect, it } from 'vitest';
import { hrefOf, PROJECT_STEPS, RUN_TABS, type Route } from '../../src/renderer/route';
import { commandScript, SAVED_SCRIPT } from '../../src/shared/commands';
import { newPath } from '../runs/helpers';
import { scene } from '../service/access-scene';
import { PATIENCE, runIn } from '../service/helpers';
import { startHub } from '../support/mock-hub';
import { startJudge } from '../support/mock-judge';
import { openApp, press } from '../app/browser';
import { holdBack, review } from '../app/review';

const KEY = 'a-key-for-this-test-0123';
const MARKUP = '<img src=x onerror=alert(1)>';

it('changes every setting, tests an endpoint and checks the computer', async () => {
  const good = await startJudge(() => ({ chances: { Yes: 0.9, No: 0.1 } }), { scriptsCheck: true });
  const bad = await startJudge(() => ({ status: 401, body: { error: MARKUP } }), { scriptsCheck: true });
  // With no graphics driver the check takes seconds.
  const { page, api, visit } = await openApp({
    VK_ICD_FILENAMES: newPath(),
    WHETSTONE_THREADS: '',
    HF_TOKEN: '',
    HF_HOME: newPath(),
  });
  const row = (name: string) => page.getByRole('group', { name, exact: true });
  const button = (name: string, label: string) => row(name).getByRole('button', { name: label, exact: true });
  const chosen = () => expect.poll(async () => (await api.settings.get.query()).chosen, PATIENCE);

  const release = await holdBack(page, 'settings.get');
  await visit({ screen: 'settings' });
  await page.reload();
  await page.getByRole('status', { name: 'Loading the settings' }).waitFor();
  await review(page, 'settings-loading');
  release();
  await page.getByText('No endpoints yet').waitFor();
  await review(page, 'settings-empty');

  await page.getByRole('combobox', { name: 'Default device' }).selectOption('cpu');
  await page.getByRole('textbox', { name: 'Threads' }).fill('1');
  await page.getByRole('textbox', { name: 'Memory cap', exact: true }).fill('0');
  await page.keyboard.press('Enter');
  await page.getByText('Give at least 0.1 GB.').waitFor();
  await press(page, 'Check this computer');
  await page.getByRole('row', { name: /CPU.*Computes correctly/ }).waitFor();
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await press(page, 'Copy the report');
  await page.getByRole('button', { name: 'Copied' }).waitFor();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain('onnxruntime');

  await page.getByRole('button', { name: 'Add an endpoint' }).click();
  await page.getByLabel('Name', { exact: true }).fill('Team judge');
  await page.getByLabel('Model', { exact: true }).fill('qwen2.5-32b-instruct');
  await page.getByLabel('Key', { exact: true }).fill(KEY);
  await press(page, 'Save endpoint');
  await page.getByText('Write the whole address').waitFor();
  await review(page, 'settings-endpoint');
  await page.getByLabel('Address').fill(good.url);
  await press(page, 'Save endpoint');
  await page.getByRole('button', { name: 'Add an endpoint' }).and(page.locator(':focus')).waitFor();
  await button('Team judge', 'Test').click();
  await page.getByText('says how sure it is').waitFor();
  expect(good.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);

  await api.settings.saveEndpoint.mutate({ name: 'Old server', ...bad.judge });
  await page.getByRole('textbox', { name: 'Hugging Face token' }).fill(KEY);
  await press(page, 'Save');
  await button('Old server', 'Test').click();
  await page.getByText(MARKUP).waitFor();
  await review(page, 'settings-error');
  expect(await page.content()).not.toContain(KEY);
  await button('Old server', 'Remove').click();
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
  await row('Old server').waitFor({ state: 'detached' });

  await page.getByRole('textbox', { name: 'Memory cap', exact: true }).fill('6');
  await button('Exports', 'Change').click();
  await page.getByRole('textbox', { name: 'Folder' }).fill(join(newPath(), 'Exported models'));
  await press(page, 'Use this folder');
  await row('Exports').getByText('Exported models').waitFor();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await review(page, 'settings-full');

  await page.getByText('Dark', { exact: true }).click();
  await chosen().toMatchObject({ device: 'cpu', threads: 1, memoryGb: 6, theme: 'dark' });
  await holdBack(page, 'settings.get');
  await page.reload();
  await page.getByRole('status', { name: 'Loading the settings' }).waitFor();
  expect(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe('dark');
});

it('with the desktop’s dialogs, allows and withdraws paths and changes the workspace', async () => {
  // What is started first ends last, and the page must not outlive this service.
  const { url, at, host } = await scene();
  const { page } = await openApp();
  await page.goto(url.href + hrefOf({ screen: 'settings' }));
  const workspace = page.getByRole('group', { name: 'Workspace', exact: true });
  await workspace.getByRole('button', { name: 'Change' }).click();
  await page.getByRole('textbox', { name: 'Folder' }).fill(at('outside'));
  await press(page, 'Use this folder');
  await page.getByText('is outside the folders').waitFor();
  await page.getByText('has not been allowed yet').waitFor();
  await review(page, 'settings-consent');
  host.confirmPath.mockResolvedValue(true);
  await press(page, 'Allow this path');
  await page.getByText('has not been allowed yet').waitFor({ state: 'detached' });
  await press(page, 'Use this folder');
  await press(page, 'Restart now');
  await expect.poll(() => host.restart.mock.calls.length, PATIENCE).toBe(1);

  host.choosePath.mockResolvedValue(at('chosen-too'));
  await press(page, 'Allow a path');
  await press(page, 'Browse');
  await press(page, 'Allow');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await review(page, 'settings-desktop');
  await press(page, `Withdraw ${at('chosen-too')}`);
  await page.getByText(at('chosen-too')).waitFor({ state: 'detached' });
});

it('obeys the shell and the keyboard, saves before closing, and says when a run ends', async () => {
  const { page, api, workspace } = await openApp();
  await page.getByRole('navigation', { name: 'Main' }).waitFor();
  await page.keyboard.press('Alt+Shift+KeyK');
  await page.getByRole('dialog', { name: 'Help and shortcuts' }).waitFor();
  await review(page, 'settings-help');
  await page.keyboard.press('Control+,');
  await page.getByRole('heading', { name: 'Settings' }).waitFor();

  await page.evaluate(commandScript({ name: 'new-project' }));
  await page.getByRole('button', { name: /rename/i }).click();
  const release = await holdBack(page, 'projects.save');
  await page.keyboard.type('The last word');
  await page.keyboard.press('Enter');
  await page.evaluate(`void ${SAVED_SCRIPT}.then(() => (window.isSaved = true))`);
  expect(await page.evaluate('window.isSaved')).toBeUndefined();
  release();
  await expect.poll(() => page.evaluate('window.isSaved'), PATIENCE).toBe(true);
  expect(await api.projects.list.query()).toMatchObject([{ title: 'The last word' }]);

  const writer = runIn(workspace);
  await page.getByRole('link', { name: /from the terminal/ }).waitFor();
  writer.setStatus({ state: 'finished', message: 'Finished' });
  writer.close();
  await page.getByText('from the terminal has finished').waitFor();
  await review(page, 'settings-notification');
  await page.getByRole('link', { name: 'Open the run' }).click();
  await page.waitForURL(/#\/run\//);

  await page.keyboard.press('Alt+Shift+KeyH');
  await page.evaluate(commandScript({ name: 'open-run' }));
  await page.getByRole('textbox', { name: 'Run folder' }).fill(writer.dir);
  await press(page, 'Open');
  await page.waitForURL(/#\/run\//);
});

it('asks nothing of the hub, a judge or any other address on opening every screen', async () => {
  const hub = await startHub({});
  const { judge, requests } = await startJudge(() => 'Yes', { scriptsCheck: true });
  const { page, api, url, visit, workspace, newProject } = await openApp({
    HF_ENDPOINT: hub.url,
    HF_HUB_CACHE: newPath(),
  });
  await api.settings.saveEndpoint.mutate({ name: 'Judge', ...judge });
  const reward = [{ type: 'judge', judge, question: 'Is it polite?' }];
  const { project } = await newProject({ model: 'acme/tiny', reward });
  const data = { file: 'hf:acme/tiny' };
  const onHub = await api.projects.create.mutate({ title: 'Hub data', recipe: { model: 'acme/tiny', data } });
  runIn(workspace).close();
  const [{ id }] = await api.runs.list.query();

  const origins = new Set<string>();
  const pending = new Set<unknown>();
  page.on('request', (request) => {
    origins.add(new URL(request.url()).origin);
    pending.add(request);
  });
  page.on('requestfinished', (request) => pending.delete(request));
  page.on('requestfailed', (request) => pending.delete(request));
  const routes: Route[] = [
    ...[project, onHub].flatMap((one) =>
      PROJECT_STEPS.map((tab) => ({ screen: 'project', id: one, tab }) as const),
    ),
    ...RUN_TABS.map((tab) => ({ screen: 'run', id, tab }) as const),
    { screen: 'compare', query: { runs: id } },
    { screen: 'settings' },
    { screen: 'home' },
  ];
  for (const route of routes) {
    await visit(route);
    await page.getByRole('heading', { level: 1 }).waitFor();
    // Long enough for a request that waits for a pause in typing.
    await page.waitForTimeout(600);
    await expect.poll(() => pending.size, PATIENCE).toBe(0);
    expect([hub.requests, requests], JSON.stringify(route)).toEqual([[], []]);
  }
  expect([...origins]).toEqual([new URL(url).origin]);
});

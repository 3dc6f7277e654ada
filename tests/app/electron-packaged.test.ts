/**
 * The packaged app at WHETSTONE_APP, on the real Electron. A fuse turns off the inspector that Playwright's driver
 * for Electron needs, so this reaches the window through Chromium's debugging port, and the rest through the API.
 */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import node from '../../build/node.json';
import { hrefOf } from '../../src/renderer/route';
import { plantLargeAllocation } from '../package/large-allocation';
import { expectExportInApp, trainInApp } from '../package/use';
import { PATIENCE } from '../service/helpers';
import { folderWith } from '../support/scratch-files';
import { stateIs } from './browser';

const { WHETSTONE_APP, WHETSTONE_REQUIRE_ELECTRON } = process.env;

/** Within the folder that electron-builder leaves, such as `dist/win-unpacked`. */
const LAYOUT = {
  darwin: {
    program: 'Whetstone.app/Contents/MacOS/Whetstone',
    resources: 'Whetstone.app/Contents/Resources',
  },
  linux: { program: 'whetstone-desktop', resources: 'resources' },
  win32: { program: 'Whetstone.exe', resources: 'resources' },
}[process.platform];

/** In `dist`, a module that the app lacks would be found in the checkout above it. */
function copyApp() {
  expect(WHETSTONE_APP, 'Set WHETSTONE_APP to the folder of the packaged app.').toBeTruthy();
  const folder = realpathSync.native(folderWith());
  // With a filter, Node copies in JavaScript. Its native copy has mangled Windows paths beyond ASCII.
  cpSync(WHETSTONE_APP, join(folder, 'app'), { recursive: true, verbatimSymlinks: true, filter: () => true });
  const [program, resources] = [LAYOUT.program, LAYOUT.resources].map((path) => join(folder, 'app', path));
  return { folder, program, resources, workspace: join(folder, 'workspace') };
}

async function launch({ folder, program, workspace }: ReturnType<typeof copyApp>) {
  const userData = join(folder, 'user data');
  const args = ['--remote-debugging-port=0', `--user-data-dir=${userData}`];
  // If the app heeded the first, no window would open. If it looked for any Node but its own, no worker would start.
  const ignored = { ELECTRON_RUN_AS_NODE: '1', WHETSTONE_NODE: join(folder, 'no such Node') };
  // Home's device probe would keep the cores busy measuring the software graphics adapter.
  const env = { ...process.env, ...ignored, VK_ICD_FILENAMES: undefined, WHETSTONE_HOME: workspace };
  const app = spawn(program, args, { env, stdio: ['ignore', 'inherit', 'inherit'] });
  await once(app, 'spawn');
  const exited = once(app, 'exit');
  const isRunning = () => app.exitCode === null && app.signalCode === null;

  onTestFinished(async () => {
    const deadline = setTimeout(() => app.kill('SIGKILL'), 20_000);
    await exited;
    clearTimeout(deadline);
  });

  const record = join(userData, 'DevToolsActivePort');
  const port = await vi.waitUntil(() => {
    expect(isRunning(), 'The app ended as it started.').toBe(true);
    return existsSync(record) && /^(\d+)\s/.exec(readFileSync(record, 'utf8'))?.[1];
  }, PATIENCE);
  const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
  const session = await browser.newBrowserCDPSession();
  // Windows cannot delete the copy until the app's helper processes have gone too, so it is first asked to quit.
  onTestFinished(() => void session.send('Browser.close').catch(() => undefined));
  const [context] = browser.contexts();
  const page = await vi.waitUntil(
    () => context.pages().find((one) => one.url().includes('token=')),
    PATIENCE,
  );
  page.setDefaultTimeout(PATIENCE.timeout);
  await page.getByRole('navigation', { name: 'Main' }).waitFor();
  const showRun = (id: string) =>
    page.evaluate((hash) => void (location.hash = hash), hrefOf({ screen: 'run', id }));
  return { page, url: page.url(), showRun, isRunning };
}

describe.skipIf(!WHETSTONE_APP && !WHETSTONE_REQUIRE_ELECTRON)(
  'the packaged app',
  { timeout: 600_000 },
  () => {
    test('opens its window, trains in its own Node and exports', async () => {
      const copy = copyApp();
      const { page, url, showRun } = await launch(copy);
      expect(await page.evaluate(() => ['require', 'process'].filter((name) => name in window))).toEqual([]);

      const bundled = join(copy.resources, 'node', process.platform === 'win32' ? 'node.exe' : 'node');
      expect(execFileSync(bundled, ['--version'], { encoding: 'utf8' }).trim()).toBe(`v${node.version}`);

      const run = await trainInApp(url, copy.workspace);
      expect(run.phase, run.message).toBe('finished');
      await showRun(run.id);
      await stateIs(page, 'Finished');
      await expectExportInApp(url, run.id, join(copy.workspace, 'adapter'));
    });

    test('survives an allocation of 2.3 GiB in a worker', async () => {
      const copy = copyApp();
      const expectSurvived = plantLargeAllocation(copy.resources, copy.folder);
      const { page, url, showRun, isRunning } = await launch(copy);

      const run = await trainInApp(url, copy.workspace);
      expectSurvived(run);
      await showRun(run.id);
      await stateIs(page, run.phase === 'failed' ? 'Failed' : 'Finished');
      expect(isRunning()).toBe(true);
    });

    test('has a command line', async () => {
      const { resources } = copyApp();
      // A shell finds whetstone.cmd on Windows.
      const command = spawn(`"${join(resources, 'bin', 'whetstone')}" new`, { shell: true });
      const [[listed], [status]] = await Promise.all([once(command.stdout, 'data'), once(command, 'close')]);
      expect([String(listed), status]).toEqual([expect.stringContaining('intents'), 0]);
    });
  },
);

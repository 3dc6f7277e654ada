/** The real Electron. It is only ever located: importing `electron` under Node would download it. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { _electron } from 'playwright-core';
import { expect, it, onTestFinished } from 'vitest';
import { findElectron, launchArguments } from '../../src/cli/desktop';
import { PATIENCE } from '../service/helpers';
import { folderWith } from '../support/scratch-files';

const { binary, obstacle } = findElectron();

it.skipIf(obstacle && !process.env.WHETSTONE_REQUIRE_ELECTRON)(
  `opens, obeys its menu and saves on quitting${obstacle ? ` (${obstacle})` : ''}`,
  async () => {
    expect(obstacle).toBeUndefined();
    const folder = folderWith();
    const { ELECTRON_RUN_AS_NODE, ...inherited } = process.env;
    const app = await _electron.launch({
      executablePath: binary,
      args: [...launchArguments(), `--user-data-dir=${join(folder, 'user data')}`],
      env: { ...inherited, WHETSTONE_HOME: join(folder, 'workspace'), WHETSTONE_NODE: process.execPath },
    });
    const child = app.process();
    onTestFinished(() => void child.kill('SIGKILL'));
    const page = await app.firstWindow();
    page.setDefaultTimeout(PATIENCE.timeout);
    const menu = (id: string) =>
      app.evaluate(({ Menu }, name) => Menu.getApplicationMenu().getMenuItemById(name).click(), id);

    await page.getByRole('navigation', { name: 'Main' }).waitFor();
    expect(await page.evaluate(() => ['require', 'process'].filter((name) => name in window))).toEqual([]);

    await menu('settings');
    await page.getByText('Dark', { exact: true }).click();
    await expect
      .poll(() => app.evaluate(({ nativeTheme }) => nativeTheme.themeSource), PATIENCE)
      .toBe('dark');
    // This starts a worker on a plain Node, which loads onnxruntime.
    await page.getByRole('button', { name: 'Check this computer' }).click();
    await page.getByRole('row', { name: /CPU.*Computes correctly/ }).waitFor();

    await menu('new-project');
    await page.getByRole('button', { name: /rename/i }).click();
    await page.keyboard.type('The last word');
    await page.keyboard.press('Enter');
    await app.close();
    const stored = join(folder, 'workspace', 'projects', 'untitled-1', 'project.json');
    expect(readFileSync(stored, 'utf8')).toContain('The last word');
  },
);

/** The desktop shell: starts the service and shows its page. All else is the same as in a browser. */
import { existsSync } from 'node:fs';
import { app, dialog } from 'electron';
import { appId } from '../../package.json';
import { startService, type Service } from '../service';
import { loadSettings } from '../service/settings/storage';
import { messageOf } from '../shared/errors';
import { confine } from './confine';
import { createHost } from './host';
import { Leaving } from './leaving';
import { MainWindow } from './main-window';
import { installMenu } from './menu';
import { createStorage, openVault } from './storage';

/** A workspace on a drive that is away must not be made afresh, empty, where that drive is mounted. */
async function reachable(workspace: string | undefined): Promise<string | undefined> {
  while (workspace !== undefined && !existsSync(workspace)) {
    const { response } = await dialog.showMessageBox({
      type: 'warning',
      message: 'Your workspace cannot be found',
      detail: `${workspace}\n\nIf it is on another drive, connect that and try again.`,
      buttons: ['Try again', 'Use the default workspace this time'],
      cancelId: 1,
    });
    if (response === 1) return undefined;
  }
  return workspace;
}

async function main(): Promise<void> {
  await app.whenReady();
  const storage = createStorage();
  const { choices } = loadSettings(storage).stored;
  const workspace = await reachable(choices.workspace);
  const window = new MainWindow(() => service.url);
  const host = createHost(window, () => {
    leaving.restart();
  });
  const service: Service = await startService({
    port: 0,
    workspace,
    host,
    storage,
    vault: await openVault(),
  });
  const leaving: Leaving = new Leaving(window, () => service.phases());

  host.setTheme(choices.theme ?? 'system');
  await confine(new URL(service.url).origin);
  installMenu(window.send);
  app.on('second-instance', window.show);
  app.on('activate', window.show);
  // A run that is training has its own process, and goes on.
  app.on('will-quit', () => void service.close());
  window.show();
}

if (app.requestSingleInstanceLock()) {
  // Windows shows notifications only for an app that has a name there.
  // The installer gives its shortcut the app's id.
  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? appId : process.execPath);
  // Not awaited: Electron is ready only after its entry module has finished loading.
  main().catch((error: unknown) => {
    dialog.showErrorBox('Whetstone could not start', messageOf(error));
    app.exit(1);
  });
} else {
  app.quit();
}

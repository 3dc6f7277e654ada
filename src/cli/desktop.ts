/** Opens the desktop app. Importing `electron` under Node would start its download, so it is only located. */
import { spawn, type StdioOptions } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onStopSignal } from './foreground';
import { tell } from './output';

/** A failure this soon means that no window appeared. */
const START_MS = 15_000;
const NO_DISPLAY = 'there is no display';

/** Two folders up, from `src/cli` and from `out/main` alike. */
const appFolder = join(dirname(fileURLToPath(import.meta.url)), '..', '..');

interface Ending {
  wasStopped: boolean;
  /** The most telling line of a failure; undefined after success. */
  failure?: string;
}

function runToEnd(command: string, args: string[]): Promise<Ending> {
  // Editors built on Electron leave ELECTRON_RUN_AS_NODE set in their terminals.
  const env = { WHETSTONE_NODE: process.execPath, ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const stdio: StdioOptions = ['ignore', process.stderr, 'pipe'];
  const child = spawn(command, args, { env, stdio });
  let wasStopped = false;
  const stopListening = onStopSignal(() => {
    wasStopped = true;
    child.kill();
  });
  let errors = '';
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    errors = (errors + text).slice(-8_000);
    if (process.env.WHETSTONE_DEBUG) process.stderr.write(text);
  });

  return new Promise<Ending>((resolve) => {
    child.on('error', (error) => {
      resolve({ wasStopped, failure: error.message });
    });
    child.on('close', (code, signal) => {
      const lines = errors.split('\n').filter((line) => line.trim());
      const line = lines.findLast((text) => /fatal|error/i.test(text) && !/^\s/.test(text)) ?? lines.at(-1);
      resolve({ wasStopped, failure: code === 0 ? undefined : (line ?? signal ?? `exit status ${code}`) });
    });
  }).finally(stopListening);
}

function findPackage(): string | undefined {
  try {
    return dirname(createRequire(import.meta.url).resolve('electron/package.json'));
  } catch {
    return undefined;
  }
}

/** Where Electron's package keeps the program, or where its standard override says. */
function findBinary(electronPackage: string): string | undefined {
  const record = join(electronPackage, 'path.txt');
  const name = existsSync(record) ? readFileSync(record, 'utf8') : 'electron';
  const path = join(process.env.ELECTRON_OVERRIDE_DIST_PATH ?? join(electronPackage, 'dist'), name);
  return existsSync(path) ? path : undefined;
}

function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY) || Boolean(process.env.WAYLAND_DISPLAY);
}

/** Electron's program, or why it cannot be started here. It downloads nothing. */
export function findElectron(): { binary?: string; obstacle?: string } {
  const electronPackage = findPackage();
  const binary = electronPackage && findBinary(electronPackage);
  if (!binary) return { obstacle: "Electron's program is missing" };
  return hasDisplay() ? { binary } : { obstacle: NO_DISPLAY };
}

export function launchArguments(): string[] {
  // Chromium refuses to start as root with its sandbox on.
  return process.getuid?.() === 0 ? [appFolder, '--no-sandbox'] : [appFolder];
}

/** Resolves when the app has been closed, or at once with the reason why it cannot open. */
export async function openDesktop(): Promise<string | undefined> {
  if (!hasDisplay()) return NO_DISPLAY;
  const electronPackage = findPackage();
  if (!electronPackage) return 'this install has no Electron, which comes with the installers and a clone';

  if (!findBinary(electronPackage) && !process.env.ELECTRON_OVERRIDE_DIST_PATH) {
    tell('Downloading Electron, which is needed only once...');
    const { wasStopped, failure } = await runToEnd(process.execPath, [join(electronPackage, 'install.js')]);
    if (wasStopped) return undefined;
    if (failure) return `Electron could not be downloaded (${failure})`;
  }
  const { binary, obstacle } = findElectron();
  if (!binary) return obstacle;

  const started = Date.now();
  const { wasStopped, failure } = await runToEnd(binary, launchArguments());
  if (wasStopped || !failure) return undefined;
  if (Date.now() - started < START_MS) return `Electron did not start (${failure})`;
  throw new Error(`The desktop app ended unexpectedly: ${failure}`);
}

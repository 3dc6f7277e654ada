import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, fail, root } from './run.js';

const stamp = join(root, 'out', 'sources.sha256');

function hashSources() {
  const sources = readdirSync(join(root, 'src'), { recursive: true }).map((name) => join('src', name));
  const hash = createHash('sha256');
  const settings = ['package.json', 'package-lock.json', 'tsconfig.json', 'electron.vite.config.ts'];
  for (const name of [...settings, ...sources.sort()]) {
    const path = join(root, name);
    if (statSync(path, { throwIfNoEntry: false })?.isFile()) hash.update(name).update(readFileSync(path));
  }
  return hash.digest('hex');
}

export function build() {
  console.error('Building...');
  const sources = hashSources();
  rmSync(stamp, { force: true });
  const builder = join(root, 'node_modules/electron-vite/bin/electron-vite.js');
  // The window loads the service's page and needs no preload script, which electron-vite would warn of.
  if (!attempt(process.execPath, [builder, 'build', '--logLevel', 'warn', '--ignoreConfigWarning'])) {
    fail('The build failed: see the output above.');
  }
  writeFileSync(stamp, sources);
}

export function isBuilt() {
  return existsSync(stamp) && readFileSync(stamp, 'utf8') === hashSources();
}

export function ensureBuilt() {
  if (!isBuilt()) build();
}

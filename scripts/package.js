// Builds the installers for this system into dist/. The arguments are electron-builder's.
import { join } from 'node:path';
import { ensureBuilt } from './setup/build.js';
import { ensureInstalled } from './setup/install.js';
import { attempt, root } from './setup/run.js';

ensureInstalled();
ensureBuilt();

const builder = [join(root, 'node_modules/electron-builder/cli.js'), ...process.argv.slice(2)];
process.exitCode = attempt(process.execPath, builder, { stdio: 'inherit' }) ? 0 : 1;

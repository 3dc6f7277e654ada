import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isBuilt } from './build.js';
import { root } from './run.js';

/** They find a worker's or a thread's entry beside themselves. */
const STARTERS = /\/src\/(worker\/client|rewards\/thread\/client|service\/data\/thread)\.ts$/;

/**
 * A Vite plugin. While the build is of the present source, the code under test starts its workers and threads from
 * there: from source, each takes seconds longer to load.
 */
export function builtEntries() {
  const here = JSON.stringify(pathToFileURL(join(root, 'out', 'main', 'cli.js')).href);
  const transform = (code, id) => (STARTERS.test(id) ? code.replaceAll('import.meta.url', here) : undefined);
  // A build goes stale under a watcher.
  const apply = () => process.argv.includes('run') && isBuilt();
  return { name: 'built-entries', apply, transform };
}

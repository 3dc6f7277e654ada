/** One text with the licence of every library in a packed app. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root } from '../setup/run.js';

const MANIFEST = /(^|\/)node_modules\/(@[^/]+\/)?[^/]+\/package\.json$/;
const RULE = '-'.repeat(80);
const HEADER = `Whetstone contains the software below, and these, whose licences are in files of their own:
Node.js (node/LICENSE), Electron (LICENSE.electron.txt) and Chromium (LICENSES.chromium.html).
On Windows it also contains Microsoft's Visual C++ runtime, under Visual Studio's terms for redistribution.
Where a package was published without its licence's text, that text is at https://spdx.org/licenses/.`;

const read = (...path) => readFileSync(join(...path), 'utf8');

/** A few packages are published without their licence's text. */
function supplied(name) {
  const path = join(root, 'build', 'licences', `${name}.txt`);
  return existsSync(path) ? read(path) : '';
}

function installed(folder) {
  const { name, version, license, author, homepage, repository } = JSON.parse(read(folder, 'package.json'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  const origin = [author?.name ?? author, homepage ?? repository?.url ?? repository]
    .filter(Boolean)
    .join('\n');
  const text = files.map((file) => read(folder, file)).join('\n') || supplied(name) || origin;
  return { name, version, identifier: license, text };
}

/** `app` is the folder that holds the app's `out` and `node_modules`. */
export function noticesOf(app) {
  const packages = readdirSync(app, { recursive: true })
    .filter((path) => MANIFEST.test(path.replaceAll('\\', '/')))
    .map((path) => installed(join(app, dirname(path))));
  const inPage = JSON.parse(read(app, 'out', 'renderer', 'licences.json'));
  const entries = [...packages, ...inPage].map(({ name, version, identifier, text }) =>
    `${name} ${version} (${identifier})\n\n${text ?? ''}`.trim(),
  );
  return `${[HEADER, ...[...new Set(entries)].sort()].join(`\n\n${RULE}\n`)}\n`;
}

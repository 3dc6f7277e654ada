/** The stock Node that the installed app brings for its workers. */
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { unzipSync } from 'fflate';
import { extract } from 'tar';
import { root } from '../setup/run.js';

/** The checksums are from the release's signed SHASUMS256.txt. */
export const NODE_RELEASE = {
  ...JSON.parse(readFileSync(join(root, 'build', 'node.json'), 'utf8')),
  site: 'https://nodejs.org/dist',
  cache: join(root, '.cache', 'node'),
};

const digest = (bytes) => createHash('sha256').update(bytes).digest('hex');

async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`status ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

/** The path of the release's archive, which is checked each time, however it came into the cache. */
async function verifiedArchive({ version, sha256, site, cache }, kind) {
  const name = `node-v${version}-${kind}`;
  const path = join(cache, name);
  if (existsSync(path) && digest(readFileSync(path)) === sha256[kind]) return path;

  const url = `${site}/v${version}/${name}`;
  const bytes = await download(url).catch((error) => {
    const reason = error.cause?.message ?? error.message;
    throw new Error(
      `${url} could not be downloaded (${reason}). Fetch it another way, and save it as ${path}.`,
    );
  });
  if (digest(bytes) !== sha256[kind])
    throw new Error(`${url} has the checksum ${digest(bytes)}, and build/node.json expects ${sha256[kind]}.`);
  mkdirSync(cache, { recursive: true });
  writeFileSync(path, bytes);
  return path;
}

/** Puts the program and its licence, and nothing else of the release, in `folder`. */
export async function addNode(folder, { platform, arch }, release = NODE_RELEASE) {
  const isWindows = platform === 'win32';
  const kind = isWindows ? `win-${arch}.zip` : `${platform}-${arch}.tar.gz`;
  if (!release.sha256[kind]) throw new Error(`build/node.json has no checksum for ${kind}.`);
  const file = await verifiedArchive(release, kind);

  mkdirSync(folder, { recursive: true });
  if (isWindows) {
    const filter = ({ name }) => /^[^/]+\/(node\.exe|LICENSE)$/.test(name);
    for (const [name, bytes] of Object.entries(unzipSync(readFileSync(file), { filter })))
      writeFileSync(join(folder, posix.basename(name)), bytes);
  } else {
    const take = (pattern, strip) =>
      extract({ file, cwd: folder, strip, filter: (name) => pattern.test(name), preserveOwner: false });
    await take(/^[^/]+\/bin\/node$/, 2);
    await take(/^[^/]+\/LICENSE$/, 1);
  }
}

/** Installs with npm and no flags, outside the checkout, as someone who has none of its settings. */
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { start } from '../../cli/command';
import { folderWith } from '../../support/scratch-files';
import { expectWholePage, trainInApp, userOf } from '../use';

const scratch = mkdtempSync(join(tmpdir(), 'whetstone-package-'));
const repository = join(scratch, 'repository');
const gitUrl = `git+${pathToFileURL(repository).href}`;
let tarball: string;

/** onnxruntime-node's downloads go through this proxy, so that one fails the test on any network. */
const downloads: string[] = [];
const proxy = createServer().on('connect', ({ url }, socket) => {
  downloads.push(url);
  socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
});

/** Without what `npm run` and the checkout's .npmrc add, but with the way to the user's registry. */
function plainEnvironment() {
  const ours =
    /^(npm_(?!config_)|npm_config_(.*prefix|omit|allow)|.*onnxruntime|GLOBAL_AGENT|INIT_CWD|NODE_(ENV|PATH))/i;
  const names = Object.keys(process.env).filter((name) => ours.test(name));
  const path = process.env.PATH.split(delimiter).filter((folder) => !folder.includes('node_modules'));
  return {
    ...Object.fromEntries(names.map((name) => [name, undefined])),
    PATH: path.join(delimiter),
    GLOBAL_AGENT_HTTP_PROXY: `http://127.0.0.1:${proxy.address().port}`,
    npm_config_audit: 'false',
    npm_config_prefer_offline: 'true',
  };
}

function npm(args: string[], cwd: string, env = {}) {
  return start(args, { program: ['npm'], cwd, env: { ...plainEnvironment(), ...env } }).ended;
}

async function install(args: string[], cwd: string, env = {}) {
  const { status, stderr } = await npm(['install', ...args], cwd, env);
  expect({ status, downloads }, stderr).toEqual({ status: 0, downloads: [] });
}

async function expectItWorks(command: string) {
  const folder = folderWith();
  const user = userOf(command, folder, plainEnvironment());
  await user.trainStarter();
  await user.scoreWithLibraries();

  const { url, said } = await user.serve({ DISPLAY: ':99' });
  expect(said).toMatch(/cannot open because this install has no Electron.*Serving it to a browser/);
  await expectWholePage(url);
  const run = await trainInApp(url, join(folder, 'workspace'));
  expect(run.phase, run.message).toBe('finished');
}

/** The working tree as it stands, so that a change is tested before it is committed. */
function commitWorkingTree() {
  const git = (cwd: string, ...args: string[]) => execFileSync('git', args, { cwd, encoding: 'utf8' });
  const paths = git('.', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const path of paths.filter((one) => existsSync(one) && lstatSync(one).isFile()))
    cpSync(path, join(repository, path));
  git(repository, 'init', '--quiet');
  git(repository, 'add', '.');
  const settings = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false'];
  git(repository, ...settings.flatMap((one) => ['-c', one]), 'commit', '--quiet', '--message', 'Test');
}

describe.skipIf(process.platform === 'win32')('whetstone trains a starter and serves the app', () => {
  beforeAll(async () => {
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const { status, stdout, stderr } = await npm(['pack', '--pack-destination', scratch], resolve('.'));
    expect(status, stderr).toBe(0);
    tarball = join(scratch, stdout.trim().split('\n').at(-1));
    commitWorkingTree();
  });

  afterAll(() => {
    proxy.close();
    rmSync(scratch, { recursive: true, force: true });
  });

  // npm packs the clone, and then installs it as it would the file that `npm pack` writes.
  test('installed in a project from a git URL', async () => {
    const project = folderWith({ 'package.json': '{}' });
    await install([gitUrl], project);
    await expectItWorks(join(project, 'node_modules/.bin/whetstone'));
    expect(readdirSync(join(project, 'node_modules/onnxruntime-node/script'))).not.toContain('install');
  });

  test('installed globally, which npm can do from the file and not from a git URL', async () => {
    const prefix = folderWith();
    mkdirSync(join(prefix, 'lib'));
    const refused = await npm(['install', '-g', gitUrl], scratch, { npm_config_prefix: prefix });
    expect(refused.status).not.toBe(0);
    expect(refused.stderr).toContain(
      'npm cannot build a git URL during a global install. Run `npm pack URL`',
    );

    await install(['-g', tarball], scratch, { npm_config_prefix: prefix });
    await expectItWorks(join(prefix, 'bin/whetstone'));
  });
});

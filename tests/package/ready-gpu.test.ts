/** The script sees only stand-ins for the package manager, the driver and the network. */
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../support/folders';

const SCRIPT = fileURLToPath(new URL('../../scripts/ready-gpu.sh', import.meta.url));
const TOOLS = 'bash cat chmod cp dirname env grep gzip mkdir mktemp mv realpath rm sha256sum tar tee'.split(
  ' ',
);
const ARCHIVE = 'node-v22.1.0-linux-x64.tar.gz';

function bareMachine(changes: Record<string, string | undefined> = {}) {
  const root = scratchFolder();
  const at = (...names: string[]) => join(root, ...names);
  const program = (path: string, body: string) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  };
  const logged = (name: string) => `echo "${name} $*" >>"$ROOT/log"`;

  program(
    at('release/bin/node'),
    `[ "$1" = --version ] && echo v22.1.0 && exit\necho "$VK_DRIVER_FILES"\necho "$*"\necho "auto  takes \${TAKES:-webgpu}"`,
  );
  program(at('release/bin/npm'), logged('npm'));
  execFileSync('tar', ['-czf', ARCHIVE, 'release'], { cwd: root });
  const digest = createHash('sha256').update(readFileSync(at(ARCHIVE)));
  writeFileSync(at('SHASUMS256.txt'), `${digest.digest('hex')}  ${ARCHIVE}\n`);
  for (const name of ['log', 'installed', 'whetstone.tgz']) writeFileSync(at(name), '');

  const stubs = {
    uname: '[ "$1" = -s ] && echo Linux || echo x86_64',
    id: 'echo 1000',
    sudo: `${logged('sudo')}\nexec "$@"`,
    'apt-get': 'echo " $* " >>"$ROOT/installed"',
    'dpkg-query': 'grep -q " $4 " "$ROOT/installed" && echo install ok installed',
    'nvidia-smi': 'true',
    find: 'case "$*" in *libGLX_nvidia*) echo /opt/driver/libGLX_nvidia.so.0;; esac',
    curl: `${logged('curl')}\nif [ "$2" = -o ]; then cp "$ROOT/\${4##*/}" "$3"; else cat "$ROOT/\${2##*/}"; fi`,
    ...changes,
  };
  for (const [name, body] of Object.entries(stubs)) if (body) program(at('bin', name), body);
  const paths = execFileSync('bash', ['-c', 'type -P "$@"', '-', ...TOOLS], { encoding: 'utf8' }).split('\n');
  for (const [i, tool] of TOOLS.entries()) symlinkSync(paths[i], at('bin', tool));

  const prefix = at("it's $mine");
  const run = (args: string[], env = {}) =>
    spawnSync(SCRIPT, ['--prefix', prefix, '--package', at('whetstone.tgz'), ...args], {
      env: { PATH: at('bin'), HOME: root, ROOT: root, ...env },
      encoding: 'utf8',
    });
  return { at, prefix, run, log: () => readFileSync(at('log'), 'utf8') };
}

describe.runIf(process.platform === 'linux')('ready-gpu.sh', () => {
  test('changes nothing until it is told to', () => {
    const { prefix, run, log } = bareMachine();
    expect(run(['--dry-run', '--yes']).stdout).toMatch(/as root: libvulkan1 .*\n- download Node/);
    expect(run([]).stderr).toContain('Add --yes');
    expect([log(), existsSync(prefix)]).toEqual(['', false]);
  });

  test('readies a machine, and needs neither root nor a download the second time', () => {
    const { at, prefix, run, log } = bareMachine();
    const first = run(['--yes', '--', '--benchmark']);
    expect(first.status, first.stderr).toBe(0);
    const entry = join(prefix, 'package/node_modules/whetstone/bin/whetstone.js');
    expect(first.stdout).toContain(`\n${prefix}/nvidia_icd.json\n${entry} doctor --benchmark\n`);
    const manifest = JSON.parse(readFileSync(join(prefix, 'nvidia_icd.json'), 'utf8'));
    expect(manifest.ICD.library_path).toBe('/opt/driver/libGLX_nvidia.so.0');
    expect(log()).toMatch(/^sudo .* apt-get install .*libvulkan1/m);

    writeFileSync(at('log'), '');
    expect(run(['--yes']).status).toBe(0);
    expect(log()).toMatch(/^npm install [^\n]*\n$/);
    expect(readdirSync(prefix).sort()).toEqual(['bin', 'node', 'nvidia_icd.json', 'package']);
  });

  test("installs Mesa's driver with dnf, and fails if the card is then not taken", () => {
    const { run, log } = bareMachine({
      'apt-get': undefined,
      dnf: 'true',
      rpm: 'false',
      node: 'echo v20.18.0',
    });
    const { status, stderr } = run(['--yes', '--gpu', 'amd'], { TAKES: 'cpu' });
    expect(log()).toContain('dnf install -y vulkan-loader mesa-vulkan-drivers');
    expect(stderr).toMatch(/would train on the CPU[^]*group render/);
    expect(status).toBe(1);
  });

  test.each([
    [{ 'nvidia-smi': 'false' }, /driver is not working/],
    [{ find: 'true' }, /NVIDIA_DRIVER_CAPABILITIES=all/],
    [{ sudo: undefined }, /needs root/],
  ])('stops before any change on %o', (changes, cause) => {
    const { prefix, run, log } = bareMachine(changes);
    expect(run(['--yes'])).toMatchObject({ status: 2, stderr: expect.stringMatching(cause) });
    expect([log(), existsSync(prefix)]).toEqual(['', false]);
  });

  test('refuses a Node whose checksum is wrong', () => {
    const { at, prefix, run } = bareMachine();
    writeFileSync(at(ARCHIVE), 'cut short');
    expect(run(['--yes']).stderr).toContain('damaged');
    expect(readdirSync(prefix)).toEqual(['bin']);
  });
});

/** The built command, with real signals and real disks. */
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { bin } from '../../package.json';
import { exportCheckpoint } from '../../src/export';
import { FORMATS } from '../../src/export/formats';
import { isLocked } from '../../src/runs';
import { start } from '../cli/command';
import { pauseAt, until } from '../cli/project';
import { noisyRun } from '../support/exports';
import { folderWith } from '../support/scratch-files';
import { writeTinyModel } from '../support/tiny-model';
import { project, rowsOf, sft } from '../training/project';
import { exported, treeOf } from './support';

const COMMAND = join(import.meta.dirname, '../..', bin.whetstone);
const isPosix = process.platform !== 'win32';
const asMerged = (dir: string, out: string) => [
  'export',
  dir,
  '--format',
  'merged',
  '--rows',
  '1',
  '--out',
  out,
];

test('under a folder with a space and letters beyond ASCII, data is read, trained on and exported in every format', async () => {
  const { folder, run } = project(rowsOf({ 'Open?': 'Yes', 'Shut?': 'No' }));
  const { dir } = await run([sft({ steps: 2, batch: 2, learningRate: 0.02 })]);
  expect(folder).toContain('Zoë Ng 测试');
  for (const format of Object.keys(FORMATS)) {
    const out = join(folder, `l'été ${format} 出`);
    const { files, verification } = await exportCheckpoint({
      dir,
      checkpoint: 'best',
      format,
      quant: 'f32',
      out,
      rows: 1,
    });
    expect(verification.verdict, format).toBe('same');
    expect(files.filter((name) => !existsSync(join(out, name)))).toEqual([]);
  }
});

test('with the model in one place and a read-only working folder, the export is where it was asked for and nowhere else', async () => {
  const [model, cwd, temporary, target] = [
    writeTinyModel(folderWith()),
    folderWith(),
    folderWith(),
    folderWith(),
  ];
  const { dir } = await noisyRun({ model });
  const before = treeOf(model);
  chmodSync(cwd, 0o555);
  onTestFinished(() => chmodSync(cwd, 0o755));
  const env = { TMPDIR: temporary, TEMP: temporary, TMP: temporary };
  const { status, stdout, stderr } = await start(asMerged(dir, join(target, 'out')), { cwd, env }).ended;
  expect(status, stderr).toBe(0);
  expect(stderr).toContain('Reading the export back');
  expect(stdout).toContain(`to ${join(target, 'out')}\nThe export is the model that was trained`);
  expect(stdout).toMatch(/Compared on +1 of 4 held-out rows/);
  expect([treeOf(model), treeOf(cwd), treeOf(temporary), readdirSync(target)]).toEqual([
    before,
    [],
    [],
    ['out'],
  ]);
});

describe.runIf(isPosix)('an interrupted export', () => {
  async function heldAt(after, name: string) {
    const run = await noisyRun();
    const target = folderWith();
    const pause = pauseAt(run.dir, after);
    const cli = start(asMerged(run.dir, name), { env: pause.env, cwd: target });
    return { run, target, cli, worker: await pause.reached(), release: pause.release };
  }

  test('by Ctrl-C leaves nothing, and says so', async () => {
    const { target, cli, release } = await heldAt('writing an export', 'out');
    cli.signalGroup('SIGINT');
    await cli.says('Stopping');
    release();
    expect(await cli.ended).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/Stopped. Nothing was exported.\n$/),
    });
    expect(treeOf(target)).toEqual([]);
  });

  test('whose worker is killed half way into the working folder is taken back by the command', async () => {
    const { target, cli, worker } = await heldAt('placing half an export', '.');
    expect(readdirSync(target)).toContain('model.safetensors');
    expect(readdirSync(target)).not.toContain('config.json');
    process.kill(worker, 'SIGKILL');
    expect(await cli.ended).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('an interrupted export had left'),
    });
    expect(treeOf(target)).toEqual([]);
  });

  test('that is killed outright leaves nothing like a model, and the next one clears up', async () => {
    const { run, target, cli } = await heldAt('writing an export', 'out');
    cli.signalGroup('SIGKILL');
    await cli.ended;
    const [left, ...others] = readdirSync(target);
    expect([left, others]).toEqual([expect.stringMatching(/^\.whetstone-partial-/), []]);
    expect(treeOf(join(target, left, 'unfinished')).filter((name) => !name.endsWith('.partial'))).toEqual([]);

    await until(() => !isLocked(join(target, left)));
    const notes = [];
    const onEvent = ({ type, message }) => type === 'note' && notes.push(message);
    await exported(run, { out: join(target, 'out'), rows: 1 }, { onEvent });
    expect(notes).toEqual([`Removed ${join(target, left)}, which an interrupted export had left.`]);
    expect(readdirSync(target)).toEqual(['out']);
  });
});

test.runIf(isPosix)('a limit on the size of files leaves nothing, and says so', async () => {
  const [{ dir }, target] = [await noisyRun(), folderWith()];
  const args = [process.execPath, COMMAND, ...asMerged(dir, join(target, 'out'))];
  const { status, stderr } = spawnSync('sh', ['-c', 'ulimit -f 40; exec "$@"', 'sh', ...args], {
    encoding: 'utf8',
  });
  expect([status, treeOf(target)], stderr).toEqual([2, []]);
  expect(stderr).toMatch(/is larger than its disk allows .* Nothing was exported.\n$/);
});

/** Runs a script with mounts of its own, which end with it. */
const inPrivate = (script: string, args: string[], env = {}) =>
  spawnSync('unshare', ['-rm', 'sh', '-c', script, 'sh', ...args], {
    encoding: 'utf8',
    env: { ...process.env, ...env },
  });
const canMount = inPrivate('mount -t tmpfs tmpfs "$1"', [import.meta.dirname]).status === 0;

test.runIf(canMount)(
  'a small disk is refused, one that fills up is left empty, and a mount point takes an export',
  async () => {
    const [{ dir, folder }, disk] = [await noisyRun(), folderWith()];
    const hook = join(folder, 'no-figures.mjs');
    writeFileSync(
      hook,
      "import fs from 'node:fs'; import { syncBuiltinESMExports } from 'node:module';" +
        'fs.statfsSync = () => ({ blocks: 0 }); syncBuiltinESMExports();',
    );
    const script = `
    report() { echo "status $?, holds [$(ls -A "$DISK" | grep -x -e config.json -e '[.].*')]"; }
    mount -t tmpfs -o size=64k tmpfs "$DISK"
    "$@" 2>&1; report
    NODE_OPTIONS="--import=$HOOK" "$@" 2>&1; report
    mount -t tmpfs -o size=1m tmpfs "$DISK"
    "$@" >/dev/null; report`;
    const { stdout } = inPrivate(script, [process.execPath, COMMAND, ...asMerged(dir, disk)], {
      DISK: disk,
      HOOK: pathToFileURL(hook).href,
    });
    expect(stdout).toMatch(/takes about \d+ kB, and the disk .* has 66 kB free.*\nstatus 2, holds \[\]\n/);
    expect(stdout).toMatch(/The disk filled up .*\nstatus 2, holds \[\]\nstatus 0, holds \[config.json\]\n$/);
  },
);

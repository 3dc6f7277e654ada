import { mkdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { clearAbandoned } from '../../src/export/leftovers';
import { checkPlace, placeOf } from '../../src/export/place';
import { Staging } from '../../src/export/staging';
import { noisyRun } from '../support/exports';
import { folderWith, refusal } from '../support/scratch-files';
import { exported, intercept, textIn, treeOf } from './support';

async function fileHandles() {
  const file = await open(import.meta.filename);
  await file.close();
  return Object.getPrototypeOf(file);
}

const fault = (code: string) =>
  Object.assign(new Error(`${code}: injected, write`), { code, syscall: 'write' });

describe('the place', () => {
  const folder = () =>
    folderWith({ 'full/a.txt': 'mine', file: 'mine', 'a.gguf': 'mine', 'b.Modelfile': 'mine' });

  test.each([
    ['full', 'merged', /already holds something \(a.txt\)/],
    ['file', 'merged', /file exists already/],
    ['a.gguf', 'gguf', /a.gguf exists already/],
    ['b.gguf', 'gguf', /b.Modelfile exists already/],
    ['c.gguf', 'peft', /named like a GGUF file/],
  ])('%s is refused for %s', async (name, format, message) => {
    expect(await refusal(() => checkPlace(placeOf(join(folder(), name), format)))).toMatch(message);
  });

  test.skipIf(process.platform === 'win32')('is refused where a link leads nowhere', async () => {
    const link = join(folder(), 'link');
    symlinkSync('nowhere', link);
    expect(await refusal(() => checkPlace(placeOf(link, 'peft')))).toContain('exists already');
  });

  test('is refused, with figures, when its disk has no room', async () => {
    const place = placeOf(join(folder(), 'not', 'there'), 'merged');
    expect(await refusal(() => checkPlace(place, 1e18))).toMatch(
      /takes about 1000000000.00 GB, and the disk .* has [\d.]+ \wB free/,
    );
  });

  test('is refused below a file, as is a number type that the format lacks', async () => {
    const run = await noisyRun();
    expect(await refusal(() => exported(run, { out: join(run.folder, 'train.jsonl', 'out') }))).toContain(
      'Cannot write to',
    );
    expect(await refusal(() => exported(run, { quant: 'q8_0' }))).toContain('Choose one of: f32, bf16, f16.');
  });
});

test('an empty folder is filled and not replaced', async () => {
  const run = await noisyRun();
  const out = join(run.folder, 'out');
  mkdirSync(join(out, 'lost+found'), { recursive: true });
  const { ino } = statSync(out);
  const { files } = await exported(run, { rows: 1 });
  expect(treeOf(out)).toEqual([...files, 'lost+found'].sort());
  expect(statSync(out).ino).toBe(ino);
});

describe.each(['a/new/folder', 'empty'])('on the way to %s', (name) => {
  async function leavesNothing(attempt) {
    const run = await noisyRun();
    mkdirSync(join(run.folder, 'empty'));
    const before = treeOf(run.folder);
    await attempt((control = {}) => exported(run, { out: join(run.folder, name), rows: 1 }, control));
    expect(treeOf(run.folder)).toEqual(before);
  }

  test.each([
    ['writeFile', 'the weights', (count: number) => count === 5],
    ['writeFile', 'the card', (_: number, piece) => Buffer.from(piece).includes('## Verification')],
    ['sync', 'the tokenizer', (count: number) => count === 2],
  ])('a disk that is full at the %s of %s leaves nothing, and says so', async (method, _, isFull) => {
    let count = 0;
    intercept(await fileHandles(), method, (original, piece) =>
      isFull(++count, piece) ? Promise.reject(fault('ENOSPC')) : original(piece),
    );
    await leavesNothing(async (attempt) =>
      expect(await refusal(attempt)).toMatch(/^The disk filled up .* Nothing was exported\.$/),
    );
  });

  test.each(['Writing', 'Running the checkpoint'])('a stop at "%s" leaves nothing', async (activity) => {
    const stop = new AbortController();
    const onEvent = ({ message }) => message.startsWith(activity) && stop.abort();
    await leavesNothing((attempt) =>
      expect(attempt({ signal: stop.signal, onEvent })).rejects.toMatchObject({ name: 'AbortError' }),
    );
  });
});

describe('what appears in the meantime is not replaced', () => {
  test.each([
    ['a new folder', 'out', 'out/config.json', ['out', join('out', 'config.json')]],
    ['an empty folder', '.', 'config.json', ['config.json']],
    ['a lone file', 'm.gguf', 'm.gguf', ['m.gguf']],
  ])('in %s', async (_, out, theirs, left) => {
    const folder = folderWith();
    {
      using staging = new Staging(placeOf(join(folder, out), 'gguf'));
      for (const name of ['config.json', 'm.gguf', 'onnx/model.onnx']) await staging.write(name, 'ours');
      mkdirSync(join(folder, theirs, '..'), { recursive: true });
      writeFileSync(join(folder, theirs), 'theirs');
      expect(await refusal(() => staging.commit())).toContain('exists already');
    }
    expect(treeOf(folder)).toEqual(left);
    expect(textIn(folder, theirs)).toBe('theirs');
  });
});

test("another export's staging is left alone while it lives, as is a neighbour's empty folder", async () => {
  const folder = folderWith();
  mkdirSync(join(folder, 'onnx'));
  {
    using staging = new Staging(placeOf(join(folder, 'out'), 'onnx'));
    await staging.write('onnx/model.onnx', 'ours');
    expect(clearAbandoned(join(folder, 'other'))).toEqual([]);
    await staging.seal();
    expect(await staging.damagedFile()).toBeUndefined();
  }
  expect(treeOf(folder)).toEqual(['onnx']);
});

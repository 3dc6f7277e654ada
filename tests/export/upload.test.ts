import { createHash } from 'node:crypto';
import { appendFileSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { uploadExport } from '../../src/export/hub';
import { RECORD_FILE } from '../../src/shared/export';
import { startProxy } from '../support/mock-hub';
import { PART_BYTES, TOKENS, useWritableHub } from '../support/mock-hub-writes';
import { folderWith, refusal } from '../support/scratch-files';

const noise = (length: number) => createHash('shake256', { outputLength: length }).digest();
const CONTENTS = {
  'config.json': '{"é":1}',
  'empty.txt': '',
  'small.safetensors': noise(3_000),
  'onnx/model.onnx': noise(3.5 * PART_BYTES),
};

function exported(contents = CONTENTS, prefix = '', others = {}) {
  const listed = Object.entries(contents).map(([name, bytes]) => ({
    name,
    sha256: createHash('sha256').update(bytes).digest('hex'),
  }));
  const record = JSON.stringify({ version: 1, format: 'onnx', quant: 'f32', step: 3, contents: listed });
  return folderWith({
    ...contents,
    [`${prefix}README.md`]: '# Card',
    [prefix + RECORD_FILE]: record,
    ...others,
  });
}

const upload = (path: string, options = {}, control = {}) =>
  uploadExport({ path, repo: 'zoe/tuned', isPublic: false, overwrite: false, ...options }, control);
const namesIn = (hub) =>
  Object.keys(hub.repos.get('zoe/tuned').files)
    .filter((name) => name[0] !== '.')
    .sort();

test('an export arrives byte for byte in a private repository, and nothing else in its folder does', async () => {
  const hub = await useWritableHub();
  const folder = exported(CONTENTS, '', { '.env': 'SECRET=1', 'train.jsonl': '{}' });
  const events = [];
  const result = await upload(folder, {}, { onEvent: (event) => events.push(event) });

  const repo = hub.repos.get('zoe/tuned');
  expect(result).toMatchObject({ url: `${hub.url}/zoe/tuned`, commit: repo.sha, isPublic: false, notes: [] });
  expect(repo.private).toBe(true);
  expect(Object.keys(repo.files).sort()).toEqual(
    [...Object.keys(CONTENTS), '.gitattributes', 'README.md', RECORD_FILE].sort(),
  );
  for (const name of result.files)
    expect(repo.files[name].equals(readFileSync(join(folder, name))), name).toBe(true);
  const puts = hub.seen.filter(({ method }) => method === 'PUT');
  expect(puts.map(({ token }) => token)).toEqual(Array(5).fill(undefined));
  const { bytes, total } = events.at(-1).progress;
  expect([total, bytes / total]).toEqual([result.bytes, expect.closeTo(1, 1)]);
  expect(JSON.stringify([events, result])).not.toContain(TOKENS.write);
});

test("a lone GGUF file takes its side files along, and its card becomes the repository's", async () => {
  const hub = await useWritableHub();
  const folder = exported({ 'my model.gguf': noise(500), 'my model.Modelfile': 'FROM x' }, 'my model.', {
    'other.gguf': 'x',
    'README.md': 'Mine',
  });
  expect(await refusal(() => upload(folder))).toContain('Name the .gguf file');
  expect(await refusal(() => upload(join(folder, 'other.gguf')))).toContain('not a finished export');
  expect(await upload(join(folder, 'my model.gguf'), { isPublic: true })).toMatchObject({ isPublic: true });
  expect(namesIn(hub)).toEqual(['README.md', 'my model.Modelfile', 'my model.gguf', RECORD_FILE]);
  expect(String(hub.repos.get('zoe/tuned').files['README.md'])).toBe('# Card');
});

test('a repository that is public or holds files is written to only when the user says so', async () => {
  const hub = await useWritableHub();
  const folder = exported();
  hub.ignoresVisibility = true;
  expect(await refusal(() => upload(folder, { overwrite: true }))).toMatch(/is public.*--public/);
  hub.add('zoe/tuned', true, { 'old.safetensors': Buffer.from('old') });
  expect(await refusal(() => upload(folder, { isPublic: true }))).toMatch(/already holds files.*--overwrite/);
  expect(hub.seen.filter(({ path }) => /preupload|objects|commit/.test(path))).toEqual([]);

  const { notes, isPublic } = await upload(folder, { isPublic: true, overwrite: true });
  expect([isPublic, ...notes]).toEqual([
    false,
    expect.stringContaining('stays so'),
    expect.stringContaining('old.safetensors'),
  ]);
  expect(namesIn(hub)).toContain('old.safetensors');

  hub.intercept = ({ url }) => void (url.includes('preupload') && hub.add('zoe/tuned', true));
  expect(await refusal(() => upload(folder, { overwrite: true }))).toContain(
    'changed zoe/tuned during the upload',
  );
});

test('a bad name or a changed export is refused before the hub hears of it', async () => {
  const hub = await useWritableHub();
  for (const repo of [
    'tuned',
    'a/b/c',
    'zoe/',
    'zoe/my model',
    'zoe/café',
    'zoe/a--b',
    'zoe/a.git',
    `zoe/${'a'.repeat(97)}`,
  ])
    expect(await refusal(() => upload(exported(), { repo })), repo).toContain('cannot be the name');
  const outside = join(folderWith({ secret: 'x' }), 'secret');
  for (const [message, change] of [
    [/has changed since/, (at) => appendFileSync(at('small.safetensors'), 'x')],
    [/is missing/, (at) => rmSync(at('config.json'))],
    [/is damaged/, (at) => appendFileSync(at(RECORD_FILE), 'x')],
    [/not a finished export/, (at) => rmSync(at(RECORD_FILE))],
    [/leads out of/, (at) => [rmSync(at('empty.txt')), symlinkSync(outside, at('empty.txt'))]],
  ]) {
    const folder = exported();
    change((name) => join(folder, name));
    expect(await refusal(() => upload(folder))).toMatch(message);
  }
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  expect(await refusal(() => upload(exported()))).toContain('HF_HUB_OFFLINE');
  expect(hub.seen).toEqual([]);
});

test('an edited text file and a base model in a folder are pointed out, and its path is never made public', async () => {
  const hub = await useWritableHub();
  const folder = exported({
    'adapter_config.json': JSON.stringify({ base_model_name_or_path: '/models/tiny' }),
  });
  // As Notepad may save them.
  for (const name of ['adapter_config.json', RECORD_FILE])
    writeFileSync(join(folder, name), `\uFEFF${readFileSync(join(folder, name))}\r\n`);
  expect(await refusal(() => upload(folder, { isPublic: true }))).toMatch(/\/models\/tiny.*anyone.*hub id/);
  expect(hub.seen).toEqual([]);
  expect((await upload(folder)).notes.join()).toMatch(/\/models\/tiny.*was edited/);
});

test('each fault of a token has its message, which never holds the token', async () => {
  const hub = await useWritableHub();
  expect(await refusal(() => upload(exported(), { repo: 'ann/tuned' }))).toContain(
    'token of zoe may not write to ann/tuned',
  );
  for (const [token, message] of [
    [undefined, /needs a token/],
    [TOKENS.read, /may only read/],
    ['expired-123', /does not accept the token/],
    ['hf_two words', /characters that no token has/],
  ]) {
    vi.stubEnv('HF_TOKEN', token);
    const said = await refusal(() => upload(exported()));
    expect(said).toMatch(message);
    expect(said).not.toContain(String(token));
  }
  expect(hub.repos.size).toBe(0);
});

test('a piece that is cut off is sent again, and a second try after a lost connection sends no file twice', async () => {
  const hub = await useWritableHub();
  const folder = exported();
  let cuts = 1;
  hub.intercept = (request) => {
    const isCut = request.url.includes('/commit/') || (request.url.endsWith('/00002') && cuts-- > 0);
    return isCut && Boolean(request.socket.destroy());
  };
  await expect(upload(folder)).rejects.toThrow(/connection to .* failed .* upload again/);
  expect(namesIn(hub)).toEqual([]);
  hub.intercept = undefined;
  await upload(folder);
  expect(hub.seen.filter(({ method }) => method === 'PUT')).toHaveLength(6);
  expect(hub.repos.get('zoe/tuned').files['onnx/model.onnx'].equals(CONTENTS['onnx/model.onnx'])).toBe(true);
});

test('cancelling ends the pieces under way, and commits nothing', async () => {
  const hub = await useWritableHub();
  const stop = new AbortController();
  hub.intercept = ({ method }) => method === 'PUT' && (stop.abort(), true);
  await expect(upload(exported(), {}, { signal: stop.signal })).rejects.toThrow(/aborted/);
  expect(namesIn(hub)).toEqual([]);
});

test('the proxy is used, and a redirect to another host is not followed', async () => {
  const hub = await useWritableHub();
  const proxy = await startProxy(hub.port);
  vi.stubEnv('HTTP_PROXY', proxy.url);
  await upload(exported());
  expect(new Set(proxy.tunnels.map(({ target }) => target)).size).toBe(2);

  hub.intercept = (_, response) => Boolean(response.writeHead(307, { location: proxy.url }).end());
  await expect(upload(exported())).rejects.toThrow(`redirects to ${proxy.url}`);
});

import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { symlink } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { fetchTokenizerFiles, fetchWeights, locateModel, type LocateOptions } from '../../src/engine/hub';
import { proxyFor } from '../../src/engine/hub/proxy';
import { readSettings } from '../../src/engine/hub/settings';
import type { DownloadProgress } from '../../src/shared/run';
import { COMMIT, etagOf, startHub, startProxy, useHub } from '../support/mock-hub';
import { folderWith, refusal } from '../support/scratch-files';

vi.mock('node:fs/promises', async (original) => {
  const real = await original<typeof import('node:fs/promises')>();
  return { ...real, symlink: vi.fn(real.symlink) };
});

const WEIGHTS = '0123456789'.repeat(1000);
const SMALL = { 'config.json': '{"a":1}', 'tokenizer.json': '{"b":2}', 'tokenizer_config.json': '{"c":3}' };
const MODEL = { ...SMALL, 'model.safetensors': WEIGHTS };
const BLOB = etagOf('model.safetensors', WEIGHTS);
const index = (...names: string[]) => JSON.stringify({ weight_map: { ...names } });

afterEach(() => {
  vi.unstubAllEnvs();
  vi.mocked(symlink).mockReset();
});

async function setUp(files: Record<string, string> = MODEL) {
  const { hub, home } = await useHub(files);
  const downloads = () => hub.requests.filter((request) => request.origin === 'storage');
  return { hub, home, downloads, repo: join(home, 'hub', 'models--acme--tiny') };
}

async function fetchAll(options: LocateOptions = {}, source = 'acme/tiny') {
  const files = await locateModel(source, options);
  await fetchTokenizerFiles(files, options);
  const paths = await fetchWeights(files, options);
  return { ...files, paths, weights: paths.map((path) => readFileSync(path, 'utf8')).join('') };
}

describe('the cache', () => {
  test('locating a model fetches only its configuration', async () => {
    const { repo } = await setUp();
    const files = await locateModel('acme/tiny');
    expect(files).toEqual({ source: 'acme/tiny', revision: COMMIT, folder: join(repo, 'snapshots', COMMIT) });
    expect(readdirSync(files.folder)).toEqual(['config.json']);
  });

  test("has the Python client's layout, and progress is reported", async () => {
    const { repo } = await setUp();
    const progress: DownloadProgress[] = [];
    const { paths, weights } = await fetchAll({ onProgress: (event) => progress.push(event) });
    expect(weights).toBe(WEIGHTS);
    expect(readlinkSync(paths[0])).toBe(join('..', '..', 'blobs', BLOB));
    expect(readFileSync(join(repo, 'refs', 'main'), 'utf8')).toBe(COMMIT);
    expect(readdirSync(join(repo, 'blobs'))).toHaveLength(4);
    expect(progress.at(-1)).toEqual({ file: 'model.safetensors', bytes: 10_000, total: 10_000 });
  });

  test('holds copies where links cannot be made', async () => {
    await setUp();
    vi.mocked(symlink).mockRejectedValue(new Error('EPERM'));
    const { paths, weights } = await fetchAll();
    expect([lstatSync(paths[0]).isFile(), weights]).toEqual([true, WEIGHTS]);
  });

  test('serves a pinned revision with no request, and a new commit reuses unchanged files', async () => {
    const { hub, downloads } = await setUp();
    await fetchAll();
    hub.commit = 'b'.repeat(40);
    hub.requests.length = 0;
    expect((await fetchAll({ revision: COMMIT })).revision).toBe(COMMIT);
    expect(hub.requests).toEqual([]);
    expect(await fetchAll()).toMatchObject({ revision: hub.commit, weights: WEIGHTS });
    expect(downloads()).toEqual([]);
  });

  test.each(['offline', 'down', 'failing'])('stands in when the hub is %s', async (how) => {
    const { hub, repo } = await setUp();
    await fetchAll();
    // The Python client does not always record which files a model lacks.
    rmSync(join(repo, '.no_exist'), { recursive: true });
    hub.requests.length = 0;
    if (how === 'offline') vi.stubEnv('HF_HUB_OFFLINE', '1');
    if (how === 'down') hub.close();
    hub.intercept = (_, response) => Boolean(response.writeHead(503).end());
    expect((await fetchAll()).weights).toBe(WEIGHTS);
    expect(hub.requests.length > 0).toBe(how === 'failing');
    expect(await refusal(() => locateModel('acme/other'))).toMatch(
      how === 'offline' ? /not in the cache.*HF_HUB_OFFLINE/ : /not in the cache.*Check the connection/,
    );
  });

  test('stands in for a hub that keeps silent, without waiting for the request to fail', async () => {
    const { hub } = await setUp();
    await fetchAll();
    vi.stubEnv('HF_HUB_ETAG_TIMEOUT', undefined);
    const unanswered = [];
    hub.intercept = (_, response) => unanswered.push(response) > 0;
    expect((await fetchAll()).weights).toBe(WEIGHTS);
    expect(unanswered.map(({ closed }) => closed)).toEqual([false]);
  });

  test('serves a gated model when there is no token', async () => {
    const { hub, repo } = await setUp();
    await fetchAll();
    rmSync(join(repo, '.no_exist'), { recursive: true });
    hub.intercept = (_, response) => Boolean(response.writeHead(401, { 'x-error-code': 'GatedRepo' }).end());
    expect((await fetchAll()).weights).toBe(WEIGHTS);
  });

  test('a chat template that failed to arrive is never taken to be absent', async () => {
    const { hub } = await setUp({ ...MODEL, 'chat_template.jinja': 'T' });
    hub.intercept = (request, response) =>
      Boolean(request.url?.endsWith('.jinja') && response.writeHead(500).end());
    for (let run = 0; run < 2; run++) expect(await refusal(fetchAll)).toContain('chat_template.jinja');
  });

  test('its place follows the environment', async () => {
    const { home } = await setUp();
    vi.stubEnv('XDG_CACHE_HOME', join(home, 'xdg'));
    expect(readSettings().cache).toBe(join(home, 'hub'));
    vi.stubEnv('HF_HOME', undefined);
    expect(readSettings().cache).toBe(join(home, 'xdg', 'huggingface', 'hub'));
    vi.stubEnv('HF_HUB_CACHE', join(home, 'models'));
    expect(readSettings().cache).toBe(join(home, 'models'));
  });

  test('one that cannot be written names the fix', async () => {
    const { home } = await setUp();
    writeFileSync(join(home, 'hub'), '');
    expect(await refusal(fetchAll)).toMatch(/cannot be saved.*HF_HOME/);
  });
});

describe('downloads', () => {
  /** Sends the first 4,000 bytes of the weights once, then calls `after`. */
  function sendPart(hub: Awaited<ReturnType<typeof startHub>>, after: (end: () => void) => void) {
    hub.intercept = (_, response) => {
      if (hub.requests.at(-1)?.origin !== 'storage') return false;
      hub.intercept = undefined;
      response.writeHead(200, { 'content-length': WEIGHTS.length }).write(WEIGHTS.slice(0, 4000));
      after(() => response.destroy());
      return true;
    };
  }

  function leavePartial(repo: string, content: string) {
    mkdirSync(join(repo, 'blobs'), { recursive: true });
    writeFileSync(join(repo, 'blobs', `${BLOB}.whetstone.incomplete`), content);
  }

  test('go on after a broken connection', async () => {
    const { hub, downloads } = await setUp();
    let cut: (() => void) | undefined;
    sendPart(hub, (end) => (cut = end));
    expect((await fetchAll({ onProgress: () => cut?.() })).weights).toBe(WEIGHTS);
    expect(downloads().map((request) => request.range)).toEqual([undefined, 'bytes=4000-']);
  });

  test('go on after a stop', async () => {
    const { hub, downloads, repo } = await setUp();
    const stop = new AbortController();
    sendPart(hub, () => undefined);
    const onProgress = ({ file }: DownloadProgress) => file === 'model.safetensors' && stop.abort();
    await expect(fetchAll({ signal: stop.signal, onProgress })).rejects.toMatchObject({ name: 'AbortError' });
    expect(existsSync(join(repo, 'blobs', BLOB))).toBe(false);
    expect((await fetchAll()).weights).toBe(WEIGHTS);
    expect(downloads()[1].range).toBe('bytes=4000-');
  });

  test('start again when the server ignores the range', async () => {
    const { hub, repo, downloads } = await setUp();
    leavePartial(repo, WEIGHTS.slice(0, 123));
    hub.intercept = (request, response) =>
      Boolean(hub.requests.at(-1)?.origin === 'storage' && request.headers.range && response.end(WEIGHTS));
    expect((await fetchAll()).weights).toBe(WEIGHTS);
    expect(downloads()).toHaveLength(1);
  });

  test('replace a damaged partial file', async () => {
    const { repo } = await setUp();
    leavePartial(repo, 'garbage');
    expect((await fetchAll()).weights).toBe(WEIGHTS);
  });

  test.each([WEIGHTS.replace('5', 'x'), `${WEIGHTS}x`])('never keep the wrong bytes (%#)', async (wrong) => {
    const { hub, repo } = await setUp();
    hub.intercept = (_, response) =>
      Boolean(hub.requests.at(-1)?.origin === 'storage' && response.end(wrong));
    expect(await refusal(fetchAll)).toContain('damaged');
    expect(readdirSync(join(repo, 'blobs')).filter((name) => name.startsWith(BLOB))).toEqual([]);
  });

  test('of one model can run side by side', async () => {
    await setUp();
    for (const { weights } of await Promise.all([fetchAll(), fetchAll(), fetchAll()]))
      expect(weights).toBe(WEIGHTS);
  });

  test('follow a renamed model', async () => {
    const { hub } = await setUp();
    hub.intercept = ({ url = '' }, response) =>
      Boolean(
        url.startsWith('/old/') &&
        response.writeHead(307, { location: url.replace('/old/', '/acme/tiny/') }).end(),
      );
    expect((await fetchAll({}, 'old')).weights).toBe(WEIGHTS);
  });

  test('bring each shard once, in order', async () => {
    const shards = index('b.safetensors', 'a.safetensors', 'b.safetensors');
    const { hub } = await setUp({
      ...SMALL,
      'model.safetensors.index.json': shards,
      'a.safetensors': 'A',
      'b.safetensors': 'B',
      // Mistral's repositories hold the weights a second time, in their own layout.
      'consolidated.safetensors': 'C',
    });
    expect((await fetchAll()).weights).toBe('AB');
    expect(hub.requests.filter(({ name }) => name === 'consolidated.safetensors')).toEqual([]);
    vi.stubEnv('HF_HUB_OFFLINE', 'true');
    expect((await fetchAll()).weights).toBe('AB');
  });
});

describe('tokens and proxies', () => {
  test.each(['variable', 'file'])('a token from a %s goes to the hub and nowhere else', async (source) => {
    const { hub, home } = await setUp();
    writeFileSync(join(home, 'token'), 'hf_file\n');
    if (source === 'variable') vi.stubEnv('HF_TOKEN', 'hf_variable');
    await fetchAll();
    const seen = new Set(hub.requests.map(({ origin, token }) => `${origin} ${token}`));
    expect(seen).toEqual(new Set([`hub Bearer hf_${source}`, 'storage undefined']));
  });

  test('requests go through the proxy, unless NO_PROXY names the host', async () => {
    const { hub } = await setUp();
    const proxy = await startProxy(hub.port);
    vi.stubEnv('HTTP_PROXY', proxy.url.replace('//', '//name:secret@'));
    vi.stubEnv('NO_PROXY', 'localhost, 127.0.0.1');
    await locateModel('acme/tiny');
    expect(proxy.tunnels).toEqual([]);
    vi.stubEnv('NO_PROXY', undefined);
    await fetchTokenizerFiles(await locateModel('acme/tiny'));
    expect(proxy.tunnels[0]).toEqual({
      target: `127.0.0.1:${hub.port}`,
      credentials: `Basic ${btoa('name:secret')}`,
    });
  });

  test('the proxy is chosen by scheme and host', async () => {
    await setUp();
    vi.stubEnv('https_proxy', 'proxy.test:3128');
    vi.stubEnv('NO_PROXY', 'corp.test,other.test:8443');
    const urls = [
      'https://notcorp.test',
      'https://other.test',
      'https://hub.corp.test',
      'https://other.test:8443',
      'http://a.test',
    ];
    const proxy = 'http://proxy.test:3128';
    expect(urls.map((url) => proxyFor(new URL(url)))).toEqual([
      proxy,
      proxy,
      undefined,
      undefined,
      undefined,
    ]);
    vi.stubEnv('https_proxy', 'socks5://name:secret@proxy.test');
    expect(await refusal(() => proxyFor(new URL(urls[0])))).not.toContain('secret');
  });
});

describe('refusals', () => {
  test('an unknown model or revision, and a gated model', async () => {
    const { hub } = await setUp();
    expect(await refusal(() => locateModel('acme/tinny'))).toMatch(/Check the spelling.*private/);
    expect(await refusal(() => locateModel('acme/tiny', { revision: 'v9' }))).toContain('no revision "v9"');
    hub.intercept = (_, response) => Boolean(response.writeHead(401, { 'x-error-code': 'GatedRepo' }).end());
    expect(await refusal(fetchAll)).toMatch(/is gated\. Accept its terms at .*acme\/tiny.*HF_TOKEN/);
  });

  test("a network's sign-in page is not taken for the hub", async () => {
    const { hub } = await setUp();
    hub.intercept = (_, response) => Boolean(response.end('<html>'));
    expect(await refusal(fetchAll)).toContain('did not come from a model hub');
  });

  const withIndex = (text: string) => ({ ...SMALL, 'model.safetensors.index.json': text });
  test.each([
    [{ 'README.md': '' }, /no config\.json/],
    [{ 'config.json': '{}' }, /no tokenizer\.json/],
    [SMALL, /neither model\.safetensors nor/],
    [{ ...SMALL, 'pytorch_model.bin': 'x' }, /only as a PyTorch pickle/],
    [withIndex(index('a.safetensors')), /lacks a\.safetensors/],
    [withIndex('{'), /no readable weight_map/],
    ...['../a.safetensors', '/a.safetensors', '..\\a.safetensors', 'C:a.safetensors'].map(
      (name): [Record<string, string>, RegExp] => [withIndex(index(name)), /not a safetensors file inside/],
    ),
  ])('an incomplete model, on the hub or in a folder (%#)', async (files, message) => {
    await setUp(files);
    expect(await refusal(fetchAll)).toMatch(message);
    expect(await refusal(() => fetchAll({}, folderWith(files)))).toMatch(message);
  });

  test('folders and wrong paths make no request', async () => {
    const { hub } = await setUp();
    const folder = folderWith(MODEL);
    const found = await fetchAll({}, folder);
    expect([found.revision, basename(found.paths[0])]).toEqual([null, 'model.safetensors']);
    expect(await refusal(() => locateModel(join(folder, 'gone')))).toContain('no model folder');
    expect(await refusal(() => locateModel(found.paths[0]))).toContain('is a file');
    expect(await refusal(() => locateModel(folderWith({ 'adapter_config.json': '{}' })))).toContain(
      'an adapter',
    );
    expect(await refusal(() => locateModel(`${hub.url}/acme/tiny/tree/main`))).toContain(
      'hub id alone: acme/tiny',
    );
    expect(hub.requests).toEqual([]);
  });
});

import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { vi } from 'vitest';
import { listen, useHub } from './mock-hub';

export const TOKENS = { write: 'hf_mayWrite', read: 'hf_onlyReads' };
export const PART_BYTES = 100_000;

const sha256 = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');

/**
 * A hub that the account `zoe` can upload to, with the environment pointed at it. It speaks the protocol of
 * `commit.ts` in @huggingface/hub and of `lfs.py` in huggingface_hub: preupload, an LFS batch, whole or multipart
 * PUTs to a second origin, and an NDJSON commit.
 */
export async function useWritableHub() {
  const { hub } = await useHub({});
  vi.stubEnv('HF_TOKEN', TOKENS.write);
  const objects = new Map<string, Buffer>();
  const parts = new Map<string, Buffer>();
  const state = {
    url: hub.url,
    port: hub.port,
    repos: new Map<string, { private: boolean; sha: string; files: Record<string, Buffer> }>(),
    seen: [] as { method: string; path: string; token?: string }[],
    /** Answers in the server's place by returning true. */
    intercept: undefined as typeof hub.intercept,
    /** As an older hub does, which knows only `private`. */
    ignoresVisibility: false,
    add(name: string, isPrivate: boolean, files = {}) {
      state.repos.set(name, {
        private: isPrivate,
        sha: '0'.repeat(40),
        files: { '.gitattributes': Buffer.from(''), ...files },
      });
    },
  };

  function batchEntry({ oid, size }) {
    if (objects.has(oid)) return { oid, size };
    const href = `${storage.url}/objects/${oid}`;
    if (size <= PART_BYTES) return { oid, size, actions: { upload: { href } } };
    const numbers = Array.from({ length: Math.ceil(size / PART_BYTES) }, (_, i) =>
      String(i + 1).padStart(5, '0'),
    );
    const header = {
      chunk_size: String(PART_BYTES),
      ...Object.fromEntries(numbers.map((n) => [n, `${href}/${n}`])),
    };
    return { oid, size, actions: { upload: { href: `${hub.url}/api/complete_multipart`, header } } };
  }

  function keep(oid: string, bytes: Buffer) {
    if (sha256(bytes) !== oid) return [400, { error: 'The checksum does not match.' }];
    objects.set(oid, bytes);
    return [200, {}];
  }

  function commit(repo, lines) {
    const [header, ...files] = lines;
    if (header.key !== 'header' || !header.value.summary) return [400, { error: 'No header.' }];
    if (header.value.parentCommit !== repo.sha) return [412, { error: 'A commit has happened since.' }];
    const added = files.map(({ key, value }) => [
      value.path,
      key === 'lfsFile' ? objects.get(value.oid) : Buffer.from(value.content, value.encoding),
    ]);
    if (added.some(([, bytes]) => !bytes)) return [400, { error: 'An LFS pointer has no file.' }];
    Object.assign(repo.files, Object.fromEntries(added));
    repo.sha = sha256(Buffer.from(repo.sha)).slice(0, 40);
    return [200, { commitOid: repo.sha, commitUrl: `${hub.url}/commit/${repo.sha}` }];
  }

  function answer(path: string, token: string | undefined, body: Buffer, headers) {
    const json = () => JSON.parse(body.toString());
    if (path.startsWith('/objects/')) {
      if (headers['content-length'] === undefined) return [411, {}];
      const [, , oid, part] = path.split('/');
      if (!part) return keep(oid, body);
      parts.set(`${Number(part)} ${sha256(body)}`, body);
      return [200, {}, { etag: sha256(body) }];
    }
    if (path === '/api/complete_multipart')
      return keep(
        json().oid,
        Buffer.concat(json().parts.map(({ partNumber, etag }) => parts.get(`${partNumber} ${etag}`))),
      );
    const role = Object.keys(TOKENS).find((name) => token === `Bearer ${TOKENS[name]}`);
    if (!role) return [401, { error: `Invalid credentials: ${token}` }];
    if (path === '/api/whoami-v2')
      return [200, { type: 'user', name: 'zoe', auth: { accessToken: { role } } }];
    if (path === '/api/repos/create') {
      const { organization, name, visibility } = json();
      if (organization !== 'zoe')
        return [403, { error: "You don't have the rights to create a model under this namespace" }];
      state.add(`zoe/${name}`, visibility === 'private' && !state.ignoresVisibility);
      return [200, { url: `${hub.url}/zoe/${name}` }];
    }
    const [, id, action] =
      /^(?:\/api\/models)?\/([^/]+\/[^/]+?)(?:\.git)?\/(revision|preupload|info|commit)\//.exec(path) ?? [];
    const repo = state.repos.get(id);
    if (!repo) return [404, { error: 'Repository not found' }];
    if (action === 'revision')
      return [
        200,
        {
          id,
          private: repo.private,
          sha: repo.sha,
          siblings: Object.keys(repo.files).map((rfilename) => ({ rfilename })),
        },
      ];
    if (action === 'preupload')
      return [
        200,
        {
          files: json().files.map(({ path }) => ({
            path,
            uploadMode: /\.(safetensors|gguf|onnx)$/.test(path) ? 'lfs' : 'regular',
          })),
        },
      ];
    if (action === 'info') return [200, { transfer: 'basic', objects: json().objects.map(batchEntry) }];
    return commit(
      repo,
      body
        .toString()
        .split('\n')
        .map((line) => JSON.parse(line)),
    );
  }

  function serve(request, response) {
    const [path] = request.url.split('?');
    const token = request.headers.authorization;
    state.seen.push({ method: request.method, path, token });
    if (state.intercept?.(request, response)) return true;
    buffer(request).then(
      (body) => {
        const [status, reply, headers] = answer(path, token, body, request.headers);
        response
          .writeHead(status, { 'content-type': 'application/json', ...headers })
          .end(JSON.stringify(reply));
      },
      () => response.destroy(),
    );
    return true;
  }
  const storage = await listen(createServer(serve));
  hub.intercept = serve;
  return state;
}

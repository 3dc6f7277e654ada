import { createHash } from 'node:crypto';
import {
  createServer,
  type IncomingMessage,
  type RequestListener,
  type Server,
  type ServerResponse,
} from 'node:http';
import { connect, type AddressInfo, type Socket } from 'node:net';
import { onTestFinished, vi } from 'vitest';
import { folderWith } from './scratch-files';

export const COMMIT = 'a'.repeat(40);

/** Listens on loopback until `close` or the end of the test. */
export async function listen(server: Server) {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address() as AddressInfo;
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(close);
  return { url: `http://127.0.0.1:${port}`, port, close };
}

const isLarge = (name: string) => /\.(safetensors|parquet)$/.test(name);

export function etagOf(name: string, content: string | Uint8Array) {
  const hash = isLarge(name)
    ? createHash('sha256')
    : createHash('sha1').update(`blob ${Buffer.byteLength(content)}\0`);
  return hash.update(content).digest('hex');
}

/**
 * A hub with the one model `acme/tiny`, or with a dataset of that name if it is given a dataset's card.
 * Like the real one, it sends large files from a second origin.
 */
export async function startHub(files: Record<string, string | Uint8Array>, card?: object) {
  const state = {
    commit: COMMIT,
    requests: [] as {
      origin: 'hub' | 'storage';
      method?: string;
      name: string;
      token?: string;
      range?: string;
    }[],
    /** Answers in the server's place by returning true. */
    intercept: undefined as ((request: IncomingMessage, response: ServerResponse) => boolean) | undefined,
  };
  const serve =
    (origin: 'hub' | 'storage'): RequestListener =>
    (request, response) => {
      const route =
        /^\/(?:api\/(.*?)\/revision|(.*?)\/resolve)\/([^/]*)\/?(.*)$/.exec(request.url ?? '') ?? [];
      const [, listed, repo = listed?.replace(/^models\//, ''), revision, path = ''] = route;
      const name = decodeURIComponent(path);
      const { authorization: token, range } = request.headers;
      state.requests.push({ origin, method: request.method, name, token, range });
      if (state.intercept?.(request, response)) return;
      const refuse = (status: number, code: string) =>
        void response.writeHead(status, { 'x-error-code': code }).end();
      if (repo !== `${card ? 'datasets/' : ''}acme/tiny`) return refuse(401, 'RepoNotFound');
      if (!['main', COMMIT, state.commit].includes(revision)) return refuse(404, 'RevisionNotFound');
      if (listed) {
        const siblings = Object.keys(files).map((rfilename) => ({ rfilename }));
        const sha = revision === 'main' ? state.commit : revision;
        return void response.end(JSON.stringify({ sha, siblings, cardData: card }));
      }
      if (!(name in files)) return refuse(404, 'EntryNotFound');

      const body = Buffer.from(files[name]);
      const etag = `"${etagOf(name, files[name])}"`;
      if (origin === 'hub')
        response.setHeader('x-repo-commit', revision === 'main' ? state.commit : revision);
      if (origin === 'hub' && isLarge(name)) {
        const location = storage.url + (request.url ?? '');
        return void response
          .writeHead(302, { location, 'x-linked-etag': etag, 'x-linked-size': body.length })
          .end();
      }
      const start = Number(/\d+/.exec(range ?? '')?.[0] ?? 0);
      if (range) response.setHeader('content-range', `bytes ${start}-${body.length - 1}/${body.length}`);
      response
        .writeHead(range ? 206 : 200, { etag, 'content-length': body.length - start })
        .end(body.subarray(start));
    };
  const storage = await listen(createServer(serve('storage')));
  return Object.assign(state, await listen(createServer(serve('hub'))));
}

/** Starts a hub and points the environment at it, with an empty cache, until the end of the test. */
export async function useHub(...content: Parameters<typeof startHub>) {
  for (const name of Object.keys(process.env)) {
    if (/^(HF_|HUGGING|XDG_CACHE)|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  }
  const hub = await startHub(...content);
  const home = folderWith();
  vi.stubEnv('HF_HOME', home);
  vi.stubEnv('HF_ENDPOINT', `${hub.url}/`);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { hub, home };
}

/** A proxy that records each tunnel asked of it, and leads them all to one local port. */
export async function startProxy(port: number) {
  const tunnels: { target?: string; credentials?: string }[] = [];
  const server = createServer().on('connect', (request, client) => {
    tunnels.push({ target: request.url, credentials: request.headers['proxy-authorization'] });
    const upstream = connect(port, '127.0.0.1', () => {
      client.write('HTTP/1.1 200 Connected\r\n\r\n');
      client.pipe(upstream).pipe(client);
    });
    upstream.on('error', () => client.destroy());
    client.on('error', () => upstream.destroy()).on('close', () => upstream.destroy());
  });
  return { tunnels, ...(await listen(server)) };
}

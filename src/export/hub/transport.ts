/** The `fetch` that the hub library is given: ours knows the proxies, counts what is sent and tries again. */
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { request } from 'undici';
import { Unreachable } from '../../engine/hub/http';
import { dispatcherFor } from '../../engine/hub/proxy';
import type { HubSettings } from '../../engine/hub/settings';
import { messageOf } from '../../shared/errors';
import { DiskBlob } from './disk-blob';

/** Given to the library in the token's place, so that nothing it throws or logs can hold the real one. */
export const STAND_IN_TOKEN = 'hf_';

const RETRY_DELAYS_MS = [250, 1_000, 4_000];
const MOST_REDIRECTS = 5;
/** The hub may think for long over a commit. */
const PATIENCE = 4;

interface Transport {
  settings: HubSettings;
  signal: AbortSignal;
  /** Negative when a piece has to be sent again. */
  onSent: (bytes: number) => void;
}

async function sendOnce(
  { settings, signal, onSent }: Transport,
  url: URL,
  init: RequestInit,
): Promise<Response> {
  const headers = Object.fromEntries(new Headers(init.headers));
  // Large files go to other hosts, which must never see the token.
  const isSigned = 'authorization' in headers && url.origin === new URL(settings.endpoint).origin;
  delete headers.authorization;
  const blob = init.body instanceof DiskBlob ? init.body : undefined;
  let sent = 0;
  async function* counted(source: DiskBlob): AsyncGenerator<Buffer> {
    for await (const chunk of source.chunks()) {
      sent += chunk.length;
      onSent(chunk.length);
      yield chunk;
    }
  }
  const dispatcher = dispatcherFor(url);
  try {
    const reply = await request(url, {
      method: (init.method ?? 'GET') as 'GET' | 'POST' | 'PUT',
      dispatcher,
      signal,
      headersTimeout: PATIENCE * settings.downloadTimeoutMs,
      bodyTimeout: settings.downloadTimeoutMs,
      body: blob ? Readable.from(counted(blob), { objectMode: false }) : (init.body as string | undefined),
      headers: {
        ...headers,
        'user-agent': 'whetstone',
        ...(isSigned && { authorization: `Bearer ${settings.token ?? ''}` }),
        ...(blob && { 'content-length': String(blob.size) }),
      },
    });
    const [status, text] = [reply.statusCode, await reply.body.text()];
    if (status >= 500 || status === 429 || status === 407) throw new Unreachable(`status ${status}`);
    const pairs = Object.entries(reply.headers).map(([name, value]): [string, string] => [
      name,
      String(value),
    ]);
    return new Response(text || null, { status, headers: pairs });
  } catch (error) {
    signal.throwIfAborted();
    onSent(-sent);
    throw new Unreachable(messageOf(error) || (error as NodeJS.ErrnoException).code);
  }
}

/** Only a piece of a file is sent again: the hub may have acted on a commit whose answer was lost. */
async function sendPatiently(transport: Transport, url: URL, init: RequestInit): Promise<Response> {
  for (const delay of init.method === 'PUT' ? RETRY_DELAYS_MS : []) {
    try {
      return await sendOnce(transport, url, init);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      await sleep(delay, undefined, { signal: transport.signal });
    }
  }
  return sendOnce(transport, url, init);
}

export function hubFetch(transport: Transport): typeof fetch {
  return async (address, init = {}) => {
    let url = new URL(address instanceof Request ? address.url : address);
    for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
      const response = await sendPatiently(transport, url, init);
      const location = response.headers.get('location');
      // As for a repository that was renamed, or named in other capitals.
      if (![307, 308].includes(response.status) || location === null) return response;
      const next = new URL(location, url);
      if (next.origin !== url.origin) throw new Unreachable(`it redirects to ${next.origin}`);
      url = next;
    }
    throw new Unreachable('too many redirects');
  };
}

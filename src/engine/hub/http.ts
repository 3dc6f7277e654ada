import type { Dispatcher } from 'undici';
import { messageOf } from '../../shared/errors';
import type { HubSettings } from './settings';

export type Reply = Dispatcher.ResponseData;

/** The hub gave no usable answer. Asking again may work, and the cache may stand in. */
export class Unreachable extends Error {}

const MOST_REDIRECTS = 10;

export function header(reply: Reply, name: string): string | undefined {
  return [reply.headers[name]].flat()[0];
}

interface Request {
  method: 'HEAD' | 'GET';
  url: string;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

async function sendOnce(
  settings: HubSettings,
  url: URL,
  { method, headers, signal }: Request,
): Promise<Reply> {
  const { token, endpoint, headTimeoutMs, downloadTimeoutMs } = settings;
  // Most processes make no request, and would take a tenth of a second longer to start.
  const [{ request }, { dispatcherFor }] = await Promise.all([import('undici'), import('./proxy')]);
  const dispatcher = dispatcherFor(url);
  // Large files are served from other hosts, which must never see the token.
  const trusted = token !== undefined && url.origin === new URL(endpoint).origin;
  try {
    return await request(url, {
      method,
      dispatcher,
      signal,
      headersTimeout: method === 'HEAD' ? headTimeoutMs : downloadTimeoutMs,
      bodyTimeout: downloadTimeoutMs,
      headers: {
        'user-agent': 'whetstone',
        'accept-encoding': 'identity',
        ...(trusted ? { authorization: `Bearer ${token}` } : {}),
        ...headers,
      },
    });
  } catch (error) {
    signal?.throwIfAborted();

    throw new Unreachable(messageOf(error) || (error as NodeJS.ErrnoException).code);
  }
}

/** Follows redirects, except that HEAD stops at the hub's own account of a file that is stored elsewhere. */
export async function send(settings: HubSettings, asked: Request): Promise<Reply> {
  let url = new URL(asked.url);
  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const reply = await sendOnce(settings, url, asked);
    const status = reply.statusCode;
    if (asked.method === 'HEAD' || status >= 300) await reply.body.dump();
    if (status >= 500 || status === 429 || status === 407) throw new Unreachable(`status ${status}`);
    const location = header(reply, 'location');
    if (status < 300 || status >= 400 || location === undefined) return reply;
    if (asked.method === 'HEAD' && header(reply, 'x-linked-size') && header(reply, 'x-repo-commit'))
      return reply;
    url = new URL(location, url);
  }
  throw new Unreachable('too many redirects');
}

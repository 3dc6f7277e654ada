/** Uploads a finished export as one commit, so the hub shows all of it or none. */
import { setMaxListeners } from 'node:events';
import { commit, HubApiError } from '@huggingface/hub';
import { Unreachable } from '../../engine/hub/http';
import { readSettings, type HubSettings } from '../../engine/hub/settings';
import { InputError, messageOf } from '../../shared/errors';
import type { RunControl } from '../../shared/run';
import { sum } from '../../shared/statistics';
import { repoNameProblem, type Uploaded, type UploadRequest } from '../../shared/upload';
import { DiskBlob } from './disk-blob';
import { isWeights, readExport } from './files';
import { openRepository, signIn, WRITE_TOKEN, type Repository } from './repository';
import { hubFetch, STAND_IN_TOKEN } from './transport';

/** Progress is told in so many steps. */
const REPORTS = 500;

function refuseEarly(repo: string, { token, offline, endpoint }: HubSettings): void {
  const problem = repoNameProblem(repo);
  if (problem) throw new InputError(`"${repo}" cannot be the name of a repository. ${problem}`);
  if (offline) throw new InputError('HF_HUB_OFFLINE is set, so nothing is sent. Unset it to upload.');
  if (!token)
    throw new InputError(
      `An upload needs a token. Make one at ${endpoint}/settings/tokens, and ${WRITE_TOKEN}.`,
    );
  if (!/^[!-~]+$/.test(token))
    throw new InputError(`The token holds characters that no token has. Copy it again, and ${WRITE_TOKEN}.`);
}

/** The library's own messages hold signed addresses, so only the hub's words are passed on. */
function explain(error: unknown, repo: string, account: string | undefined, settings: HubSettings): Error {
  const { endpoint, token = '' } = settings;
  if (error instanceof InputError) return error;
  if (error instanceof Unreachable) {
    return new Error(
      `The connection to ${endpoint} failed (${error.message}). Check the connection, HTTPS_PROXY and HF_ENDPOINT, ` +
        'then upload again: large files that arrived whole are not sent twice.',
    );
  }
  if (!(error instanceof HubApiError))
    return new Error(
      `The upload to ${endpoint} failed (${messageOf(error).replaceAll(token, '…')}). Check that HF_ENDPOINT is a hub.`,
    );
  const words = typeof error.data?.error === 'string' ? error.data.error : `status ${error.statusCode}`;
  const said = words.replaceAll(token, '…').slice(0, 300);
  if (error.statusCode === 412)
    return new InputError(
      `Someone changed ${repo} during the upload, so nothing was added. Look at it, and upload again.`,
    );
  if (![401, 403].includes(error.statusCode))
    return new InputError(`${endpoint} refused the upload to ${repo}: ${said}`);
  return new InputError(
    account === undefined
      ? `${endpoint} does not accept the token (${said}). Make a new one at ${endpoint}/settings/tokens, and ${WRITE_TOKEN}.`
      : `The token of ${account} may not write to ${repo} (${said}). Check the owner's name, or ${WRITE_TOKEN} there.`,
  );
}

function notesOn(before: Repository, sent: readonly string[], { isPublic }: UploadRequest): string[] {
  const left = before.files.filter((name) => isWeights(name) && !sent.includes(name));
  return [
    isPublic &&
      !before.isPublic &&
      `${before.name} was private and stays so. Make it public in its settings on the hub.`,
    left.length > 0 &&
      `It still holds other weights, which a tool may load in place of these: ${left.slice(0, 5).join(', ')}.`,
  ].filter((note) => note !== false);
}

export async function uploadExport(request: UploadRequest, control: RunControl = {}): Promise<Uploaded> {
  const settings = readSettings();
  refuseEarly(request.repo, settings);
  const { title, files, notes } = await readExport(request, control);
  const total = sum(files.map(({ bytes }) => bytes));

  // Pieces go side by side, and the failure of one must end the others.
  const ended = new AbortController();
  const signal = AbortSignal.any([ended.signal, ...(control.signal ? [control.signal] : [])]);
  setMaxListeners(0, signal);
  const say = (message: string): void => control.onEvent?.({ type: 'activity', message });
  let [bytes, told] = [0, 0];
  const onSent = (more: number): void => {
    bytes += more;
    if (Math.abs(bytes - told) < total / REPORTS) return;
    told = bytes;
    control.onEvent?.({ type: 'download', progress: { file: 'the export', bytes, total, isUpload: true } });
  };
  const connection = {
    hubUrl: settings.endpoint,
    accessToken: STAND_IN_TOKEN,
    fetch: hubFetch({ settings, signal, onSent }),
  };

  let account: string | undefined;
  try {
    say(`Connecting to ${settings.endpoint}`);
    account = await signIn(connection);
    const before = await openRepository(connection, request);
    say(`Uploading to ${before.name}`);
    const made = await commit({
      ...connection,
      repo: { type: 'model', name: before.name },
      title,
      parentCommit: before.sha,
      operations: files.map((file) => ({
        operation: 'addOrUpdate',
        path: file.name,
        content: new DiskBlob(file),
      })),
      // The hub takes Git LFS uploads for every repository, and so do its mirrors.
      useXet: false,
      abortSignal: signal,
    });
    if (!made?.commit.oid) throw new Unreachable('the answer did not come from a hub');
    const names = files.map(({ name }) => name);
    return {
      repo: before.name,
      url: `${settings.endpoint}/${before.name}`,
      commit: made.commit.oid,
      isPublic: before.isPublic,
      files: names,
      bytes: total,
      notes: [...notes, ...notesOn(before, names, request)],
    };
  } catch (error) {
    control.signal?.throwIfAborted();
    throw explain(error, request.repo, account, settings);
  } finally {
    ended.abort();
  }
}

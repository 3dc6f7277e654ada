import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ZodType } from 'zod';
import { InputError, messageOf } from '../../shared/errors';
import { COMMIT, RepoCache, type RepoKind } from './cache';
import { chunksOf, download, type RemoteFile, type TransferOptions } from './download';
import { header, send, Unreachable, type Reply } from './http';
import { readSettings } from './settings';

/** A file is not in the cache, and the hub cannot be asked for it or wants a token. */
export class NotCachedError extends InputError {}

const LARGEST_DETAILS = 64e6;

/** One model or dataset on the hub, seen through the cache. */
export class HubRepo {
  private readonly settings = readSettings();
  readonly cache: RepoCache;
  private readonly page: string;

  constructor(
    private readonly id: string,
    private readonly options: TransferOptions,
    private readonly kind: RepoKind = 'model',
  ) {
    this.cache = new RepoCache(this.settings.cache, id, kind);
    this.page = `${this.settings.endpoint}/${kind === 'model' ? '' : 'datasets/'}${id}`;
  }

  /** The commit that `revision` names, with its `config.json` in the cache. */
  async open(revision: string): Promise<string> {
    const name = 'config.json';
    if (COMMIT.test(revision) && this.cache.has(revision, name)) return revision;
    const known = await this.cache.readRef(revision);
    const isCached = known !== undefined && this.cache.has(known, name);
    try {
      const asked = this.describe(revision, name);
      const file = await (isCached ? this.unlessLate(name, asked) : asked);
      if (file === undefined) {
        throw new InputError(
          `${this.id} was not found at ${this.settings.endpoint}, or has no ${name}. ` +
            'Check the spelling, and choose a model in Transformers format, not a GGUF file or an adapter.',
        );
      }
      if (!this.cache.has(file.commit, name)) await this.store(file);
      if (!COMMIT.test(revision)) await this.cache.writeRef(revision, file.commit);
      return file.commit;
    } catch (error) {
      if (isCached && error instanceof NotCachedError) return known;
      throw error;
    }
  }

  /** What the hub says of a revision, such as its files. A commit that is in the cache needs no network. */
  async details<T extends { sha: string }>(revision: string, schema: ZodType<T>): Promise<T> {
    const name = 'The file list';
    const parse = (text: string | undefined): T | undefined => {
      try {
        return schema.parse(JSON.parse(text ?? ''));
      } catch {
        return undefined;
      }
    };
    const commit = COMMIT.test(revision) ? revision : await this.cache.readRef(revision);
    const known = commit === undefined ? undefined : parse(await this.cache.readDetails(commit));
    if (known && commit === revision) return known;
    try {
      this.refuseOffline(name);
      const text = await this.askDetails(revision).catch((error: unknown) => this.fail(name, error));
      const details = parse(text) ?? this.fail(name, new Unreachable('the answer did not come from a hub'));
      await this.cache.writeDetails(details.sha, text);
      if (!COMMIT.test(revision)) await this.cache.writeRef(revision, details.sha);
      return details;
    } catch (error) {
      if (known && error instanceof NotCachedError) return known;
      throw error;
    }
  }

  /** Brings a file into the commit's snapshot. False when there is no such file. */
  async fetch(commit: string, name: string): Promise<boolean> {
    if (this.cache.has(commit, name)) return true;
    const file = await this.describe(commit, name);
    if (file === undefined) await this.cache.markAbsent(commit, name);
    else await this.store({ ...file, commit });
    return file !== undefined;
  }

  async exists(commit: string, name: string): Promise<boolean> {
    return this.cache.has(commit, name) || (await this.describe(commit, name)) !== undefined;
  }

  private url(revision: string, name: string): string {
    const path = name.split('/').map(encodeURIComponent).join('/');
    return `${this.page}/resolve/${encodeURIComponent(revision)}/${path}`;
  }

  private refuseOffline(name: string): void {
    if (!this.settings.offline) return;
    throw new NotCachedError(
      `${name} of ${this.id} is not in the cache (${this.settings.cache}), and HF_HUB_OFFLINE is set. ` +
        `Unset it to download the ${this.kind}, or use a ${this.kind} folder.`,
    );
  }

  /** A race, because a request that is still connecting does not heed a signal. */
  private async unlessLate<T>(name: string, answer: Promise<T>): Promise<T> {
    const late = sleep(this.settings.updateTimeoutMs, undefined, { ref: false });
    return Promise.race([answer, late.then(() => this.fail(name, new Unreachable('no answer in time')))]);
  }

  private async askDetails(revision: string): Promise<string> {
    const { signal } = this.options;
    const url = `${this.settings.endpoint}/api/${this.kind}s/${this.id}/revision/${encodeURIComponent(revision)}`;
    const reply = await send(this.settings, { method: 'GET', url, signal });
    if (reply.statusCode >= 300) throw this.refusal(reply, revision);
    const parts: Buffer[] = [];
    let size = 0;
    for await (const chunk of chunksOf(reply, signal)) {
      parts.push(chunk);
      if ((size += chunk.length) > LARGEST_DETAILS) throw new Unreachable('the answer is too long');
    }
    return Buffer.concat(parts).toString();
  }

  private async describe(revision: string, name: string): Promise<RemoteFile | undefined> {
    this.refuseOffline(name);
    const { signal } = this.options;
    const reply = await send(this.settings, { method: 'HEAD', url: this.url(revision, name), signal }).catch(
      (error: unknown) => this.fail(name, error),
    );
    const code = header(reply, 'x-error-code');
    if (reply.statusCode === 404 && (code === undefined || code === 'EntryNotFound')) return undefined;
    if (reply.statusCode >= 400) throw this.refusal(reply, revision);

    const commit = header(reply, 'x-repo-commit') ?? revision;
    const tag = (header(reply, 'x-linked-etag') ?? header(reply, 'etag'))?.replace(/^W\/|"/g, '');
    const size = Number(header(reply, 'x-linked-size') ?? header(reply, 'content-length'));
    if (!COMMIT.test(commit) || !tag || !Number.isSafeInteger(size)) {
      this.fail(name, new Unreachable('the answer did not come from a model hub'));
    }
    // The tag becomes a file name, so any but a plain one is replaced.
    const etag = /^[\w-]{1,128}$/.test(tag)
      ? tag
      : createHash('sha256').update(tag).digest('hex').slice(0, 32);
    return { name, url: this.url(commit, name), commit, etag, size };
  }

  private async store(file: RemoteFile): Promise<void> {
    try {
      const blob = this.cache.blob(file.etag);
      if (!existsSync(blob)) await download(this.settings, file, blob, this.options);
      await this.cache.link(file.commit, file.name, file.etag);
    } catch (error) {
      this.fail(file.name, error);
    }
  }

  private fail(name: string, error: unknown): never {
    const { endpoint, cache } = this.settings;
    if (error instanceof Unreachable) {
      throw new NotCachedError(
        `${name} of ${this.id} is not in the cache, and could not be fetched from ${endpoint} (${error.message}). ` +
          'Check the connection, HTTPS_PROXY and HF_ENDPOINT, then try again: a download goes on where it stopped.',
      );
    }
    if (error instanceof Error && 'syscall' in error) {
      throw new InputError(
        `${name} of ${this.id} cannot be saved in ${cache} (${messageOf(error)}). ` +
          'Make room there, or set HF_HOME to a folder that can be written to.',
      );
    }
    throw error;
  }

  private refusal(reply: Reply, revision: string): InputError {
    const { endpoint, token } = this.settings;
    const signIn = token
      ? 'check that HF_TOKEN belongs to an account with access'
      : 'set HF_TOKEN to your access token';
    const Refusal = [401, 403].includes(reply.statusCode) ? NotCachedError : InputError;
    switch (header(reply, 'x-error-code')) {
      case 'GatedRepo':
        return new Refusal(`${this.id} is gated. Accept its terms at ${this.page}, and ${signIn}.`);
      case 'RevisionNotFound':
        return new InputError(`${this.id} has no revision "${revision}". See its history at ${this.page}.`);
      default:
        return new Refusal(
          `${this.id} is not a folder here, and ${endpoint} does not offer a ${this.kind} of that name ` +
            `(status ${reply.statusCode}). Check the spelling. If the ${this.kind} is private, ${signIn}.`,
        );
    }
  }
}

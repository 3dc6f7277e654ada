/** An export's files while they are unproven: on the target's own volume, and put in place all together or not at all. */
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, linkSync, mkdirSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf, rename, syncFolder } from '../runs/files';
import { lockFolder } from '../runs/lock';
import type { ExportRecord } from '../shared/export';
import { sum } from '../shared/statistics';
import type { Content, Output } from './format';
import { removeIfEmpty, removeStaging, stagingName, UNFINISHED } from './leftovers';
import { cannotWrite, isPresent, taken, type Place } from './place';

const PARTIAL = '.partial';
/** Without these a folder does not load, so they enter it last. */
const ENTRY = /^(adapter_)?config\.json$|\.gguf$/;

interface StagingControl {
  signal?: AbortSignal;
  onBytes?: (bytes: number) => void;
}

export class Staging implements Output, Disposable {
  readonly written: ExportRecord['contents'] = [];
  /** Where the files can be read, once they are sealed. */
  readonly folder: string;
  private readonly root: string;
  /** A new folder appears with one rename. An existing one may be a mount point or in use, so it is filled. */
  private readonly fills: boolean;
  private readonly unsealed: string[] = [];
  private firstMade?: string;
  private unlock?: () => void;

  constructor(
    private readonly place: Place,
    private readonly control: StagingControl = {},
  ) {
    this.fills = place.prefix !== '' || existsSync(place.folder);
    this.root = join(this.fills ? place.folder : dirname(place.folder), stagingName());
    this.folder = join(this.root, UNFINISHED);
    try {
      this.firstMade = mkdirSync(this.root, { recursive: true });
      this.unlock = lockFolder(this.root);
      mkdirSync(this.folder);
    } catch (error) {
      if (this.firstMade !== undefined) this[Symbol.dispose]();
      throw cannotWrite(error, place);
    }
  }

  get bytes(): number {
    return sum(this.written.map(({ bytes }) => bytes));
  }

  async write(name: string, content: Content): Promise<void> {
    if (isPresent(join(this.place.folder, name))) throw taken(join(this.place.folder, name));
    const path = join(this.folder, name);
    const pieces =
      typeof content === 'string'
        ? [Buffer.from(content)]
        : content instanceof Uint8Array
          ? [content]
          : content;
    const hash = createHash('sha256');
    let bytes = 0;
    const file = await this.onDisk(() => {
      mkdirSync(dirname(path), { recursive: true });
      return open(path + PARTIAL, 'wx');
    });
    try {
      for await (const piece of pieces) {
        this.control.signal?.throwIfAborted();
        await this.onDisk(() => file.writeFile(piece));
        hash.update(piece);
        bytes += piece.length;
        this.control.onBytes?.(piece.length);
      }
      await this.onDisk(() => file.sync());
    } finally {
      await this.onDisk(() => file.close());
    }
    this.written.push({ name, bytes, sha256: hash.digest('hex') });
    this.unsealed.push(path);
  }

  /** Gives the files written so far their real names. */
  seal(): Promise<void> {
    return this.onDisk(() => {
      const paths = this.unsealed.splice(0);
      for (const path of paths) rename(path + PARTIAL, path);
      for (const folder of new Set(paths.map((path) => dirname(path)))) syncFolder(folder);
    });
  }

  /** The first sealed file that does not read back as it was written. */
  async damagedFile(): Promise<string | undefined> {
    for (const { name, sha256 } of this.written) {
      const hash = createHash('sha256');
      const options = { highWaterMark: 2 ** 20, signal: this.control.signal };
      for await (const piece of createReadStream(join(this.folder, name), options))
        hash.update(piece as Buffer);
      if (hash.digest('hex') !== sha256) return name;
    }
    return undefined;
  }

  async commit(): Promise<void> {
    await this.seal();
    this.control.signal?.throwIfAborted();
    await this.onDisk(() => {
      if (this.fills) this.fill();
      else if (isPresent(this.place.folder)) throw taken(this.place.folder);
      else rename(this.folder, this.place.folder);
    });
    syncFolder(dirname(this.root));
  }

  /** Removes all but what was committed, down to the folders that were made on the way to it. */
  [Symbol.dispose](): void {
    try {
      removeStaging(this.root);
      this.unlock?.();
    } catch {
      // The error that ended the export matters more, and the next export here clears or names what is left.
    }
    const outermost = this.firstMade?.length ?? Infinity;
    for (let folder = dirname(this.root); folder.length >= outermost && removeIfEmpty(folder);)
      folder = dirname(folder);
  }

  private fill(): void {
    const names = this.written
      .map(({ name }) => name)
      .sort((a, b) => Number(ENTRY.test(a)) - Number(ENTRY.test(b)));
    const placed: string[] = [];
    try {
      for (const name of names) {
        const to = join(this.place.folder, name);
        mkdirSync(dirname(to), { recursive: true });
        addFile(join(this.folder, name), to);
        placed.push(to);
      }
      for (const folder of new Set(placed.map((path) => dirname(path)))) syncFolder(folder);
      rename(this.folder, join(this.root, 'placed'));
    } catch (error) {
      for (const path of placed) {
        rmSync(path, { force: true });
        if (dirname(path) !== this.place.folder) removeIfEmpty(dirname(path));
      }
      throw error;
    }
  }

  private async onDisk<T>(work: () => T | Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      throw cannotWrite(error, this.place);
    }
  }
}

/** A link, unlike a rename, fails rather than replace a file. FAT and some network drives have none. */
function addFile(from: string, to: string): void {
  try {
    linkSync(from, to);
  } catch (error) {
    if (codeOf(error) === 'EEXIST' || isPresent(to)) throw taken(to);
    rename(from, to);
  }
}

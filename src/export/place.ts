/** Where an export goes, and whether it can go there. */
import { existsSync, lstatSync, readdirSync, statfsSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf, ifPresent } from '../runs/files';
import { InputError, messageOf } from '../shared/errors';
import { CARD_FILE, RECORD_FILE, type ExportFormatId } from '../shared/export';
import { formatBytes } from '../shared/figures';
import { isStaging } from './leftovers';

export interface Place {
  /** What the user named: the folder, or a lone GGUF file. */
  path: string;
  folder: string;
  name: string;
  prefix: string;
}

export const NOTHING_KEPT = 'Nothing was exported.';

const GGUF = /\.gguf$/i;
/** What a system puts in a folder, or on a new volume, that its user would call empty. */
const LITTER =
  /^(lost\+found|\.DS_Store|\.Trash.*|\.fseventsd|\.Spotlight-V100|desktop\.ini|Thumbs\.db|System Volume Information|\$RECYCLE\.BIN)$/i;

function plainName(name: string): string {
  const words = name.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return words.match(/[a-z\d]+(\.[a-z\d]+)*/g)?.join('-') ?? 'model';
}

export function placeOf(out: string, format: ExportFormatId): Place {
  const path = resolve(out);
  if (!GGUF.test(path)) return { path, folder: path, name: plainName(basename(path)), prefix: '' };
  if (format !== 'gguf') {
    throw new InputError(
      `${path} is named like a GGUF file, but ${format} writes a folder. Choose the format gguf, or another name.`,
    );
  }
  const [folder, name] = [dirname(path), basename(path).replace(GGUF, '') || 'model'];
  return { path: join(folder, `${name}.gguf`), folder, name, prefix: `${name}.` };
}

export function taken(path: string): InputError {
  return new InputError(`${path} exists already, and an export replaces nothing. Choose another name.`);
}

/** A fault of the file system, as the user should hear it. Any other error is returned as it is. */
export function cannotWrite(error: unknown, { path }: Place): unknown {
  if (!(error instanceof Error && 'syscall' in error)) return error;
  const code = codeOf(error);
  const fault =
    code === 'ENOSPC' || code === 'EDQUOT'
      ? `The disk filled up while ${path} was being written. Make room, or choose another disk or a smaller number type.`
      : code === 'EFBIG'
        ? `A file of ${path} is larger than its disk allows (FAT32 stops at 4 GB). Choose another disk or a smaller number type.`
        : `Cannot write to ${path} (${messageOf(error).split(',')[0]}). Choose a place that you can write to.`;
  return new InputError(`${fault} ${NOTHING_KEPT}`);
}

/** Also true of a link that leads nowhere. */
export function isPresent(path: string): boolean {
  return ifPresent(() => lstatSync(path)) !== undefined;
}

function refuseTaken({ path, folder, prefix }: Place): void {
  if (prefix) {
    const beside = [CARD_FILE, RECORD_FILE, 'Modelfile'].map((name) => join(folder, prefix + name));
    const found = [path, ...beside].find(isPresent);
    if (found !== undefined) throw taken(found);
  } else if (isPresent(path)) {
    if (!ifPresent(() => statSync(path))?.isDirectory()) throw taken(path);
    const other = readdirSync(path).find((name) => !LITTER.test(name));
    if (other === undefined) return;
    throw new InputError(
      isStaging(other)
        ? `Another export is being written to ${path}, in ${other}. Wait for it, or name another folder.`
        : `${path} already holds something (${other}), and an export replaces nothing. Name a new or empty folder.`,
    );
  }
}

/** Refuses a place that is taken, or whose disk has no room for `bytes`. Creates nothing. */
export function checkPlace(place: Place, bytes = 0): void {
  try {
    refuseTaken(place);
    let existing = place.folder;
    while (!existsSync(existing) && dirname(existing) !== existing) existing = dirname(existing);
    const { bavail, bsize, blocks } = statfsSync(existing);
    // Some network drives give no figures at all.
    if (blocks === 0 || bavail * bsize >= bytes) return;
    throw new InputError(
      `The export takes about ${formatBytes(bytes)}, and the disk of ${place.path} has ${formatBytes(bavail * bsize)} free. ` +
        `Make room, or choose another disk or a smaller number type. ${NOTHING_KEPT}`,
    );
  } catch (error) {
    throw cannotWrite(error, place);
  }
}

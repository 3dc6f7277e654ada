/** Staging folders, and clearing those whose export was killed. */
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isLocked } from '../runs';
import { ifPresent } from '../runs/files';

/** The files lie one level down, so that a staging folder never looks like a model. */
export const UNFINISHED = 'unfinished';
/** A staging folder is locked within moments of being made. */
const UNLOCKED_MS = 60_000;

export const stagingName = (): string => `.whetstone-partial-${randomBytes(4).toString('hex')}`;
export const isStaging = (name: string): boolean => /^\.whetstone-partial-[\da-f]{8}$/.test(name);

/** False for a folder that holds something, or cannot be removed. */
export function removeIfEmpty(folder: string): boolean {
  try {
    rmdirSync(folder);
    return true;
  } catch {
    return false;
  }
}

/** Files enter an existing folder as hard links, so those that got there can be told from the user's own. */
function withdraw(from: string, to: string): boolean {
  const withdrawn = (ifPresent(() => readdirSync(from, { withFileTypes: true })) ?? []).filter((entry) => {
    const paths = [join(from, entry.name), join(to, entry.name)] as const;
    if (entry.isDirectory()) return withdraw(...paths) && removeIfEmpty(paths[1]);
    const [staged, placed] = paths.map((path) => ifPresent(() => statSync(path, { bigint: true })));
    const isOurs = staged !== undefined && staged.nlink > 1n && staged.ino === placed?.ino;
    if (isOurs) rmSync(paths[1]);
    return isOurs;
  });
  return withdrawn.length > 0;
}

/** Also takes back the files of an export that was only partly put in place. */
export function removeStaging(staging: string): void {
  withdraw(join(staging, UNFINISHED), dirname(staging));
  rmSync(staging, { recursive: true, force: true, maxRetries: 5 });
}

function isAbandoned(staging: string): boolean {
  const hasBegun =
    existsSync(join(staging, UNFINISHED)) || Date.now() - statSync(staging).mtimeMs > UNLOCKED_MS;
  return hasBegun && !isLocked(staging);
}

function stagingsIn(folder: string): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (isStaging(name) ? join(folder, name) : []));
  } catch {
    // A place that cannot be used is for the export to refuse.
    return [];
  }
}

/** Removes what dead exports left in or beside `out`, and gives a sentence about each. */
export function clearAbandoned(out: string): string[] {
  const path = resolve(out);
  return [path, dirname(path)].flatMap(stagingsIn).flatMap((staging) => {
    try {
      if (!isAbandoned(staging)) return [];
      removeStaging(staging);
      return `Removed ${staging}, which an interrupted export had left.`;
    } catch {
      return existsSync(staging)
        ? `An interrupted export left ${staging}. It is no model, and can be deleted.`
        : [];
    }
  });
}

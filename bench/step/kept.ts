/** Keeps each finished part of a long benchmark in a file, so that one that was stopped can go on. */
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../src/shared/errors';

const VERSION = 1;

interface Stored<T> {
  version: number;
  conditions: object;
  measured: string;
  figures: T;
}

function read<T>(path: string): Partial<Stored<T>> {
  try {
    return { ...(JSON.parse(readFileSync(path, 'utf8')) as object) };
  } catch {
    return {};
  }
}

export class KeptParts {
  /** Without a folder nothing is kept. With `again`, what is there is replaced. */
  constructor(
    private readonly conditions: object,
    private readonly folder?: string,
    private readonly again = false,
  ) {
    if (folder) mkdirSync(folder, { recursive: true });
  }

  async part<T>(name: string, measure: () => Promise<T>): Promise<T> {
    const { conditions } = this;
    const path = this.folder && join(this.folder, `${name}.json`);
    if (path && existsSync(path) && !this.again) {
      const stored = read<T>(path);
      if (
        stored.version !== VERSION ||
        !stored.figures ||
        !isDeepStrictEqual(stored.conditions, conditions)
      ) {
        throw new InputError(
          `${path} holds no figures for this model, device and machine. Choose another --out, or replace it with --again.`,
        );
      }
      console.error(`${name}: kept from ${stored.measured}`);
      return stored.figures;
    }
    console.error(`${name}:`);
    const figures = await measure();
    if (path) {
      const stored: Stored<T> = { version: VERSION, conditions, measured: new Date().toISOString(), figures };
      writeFileSync(`${path}.part`, JSON.stringify(stored, null, 2));
      renameSync(`${path}.part`, path);
    }
    return figures;
  }
}

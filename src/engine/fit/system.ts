/** The operating system, as far as memory is asked of it. Tests supply their own. */
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { freemem, totalmem } from 'node:os';
import { promisify } from 'node:util';

export interface Supply {
  free: number;
  total: number;
}

/** What is absent or fails gives an empty answer. */
export interface System {
  platform: NodeJS.Platform;
  arch: NodeJS.Architecture;
  memory(): Supply;
  read(path: string): string;
  list(folder: string): string[];
  run(command: string, ...args: string[]): Promise<string>;
}

const TOOL_MS = 5_000;
/** A worker's environment holds keys, so a tool gets only what it needs to start. */
const TOOL_VARIABLES = ['PATH', 'LD_LIBRARY_PATH', 'SystemRoot', 'ProgramFiles', 'ProgramW6432'];

function orElse<T>(read: () => T, empty: T): T {
  try {
    return read();
  } catch {
    return empty;
  }
}

export const thisSystem: System = {
  platform: process.platform,
  arch: process.arch,
  memory: () => ({ free: freemem(), total: totalmem() }),
  read: (path) => orElse(() => readFileSync(path, 'utf8'), ''),
  list: (folder) => orElse(() => readdirSync(folder), []),
  async run(command, ...args) {
    const env = Object.fromEntries(TOOL_VARIABLES.map((name) => [name, process.env[name]]));
    try {
      return (await promisify(execFile)(command, args, { env, timeout: TOOL_MS, windowsHide: true })).stdout;
    } catch {
      return '';
    }
  },
};

import { spawnSync } from 'node:child_process';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../src/shared/errors';

export { BENCHMARK_MODEL as MODEL } from '../src/shared/benchmark';
export { median } from '../src/shared/statistics';

export const machine = `${cpus()[0].model}, ${availableParallelism()} cores`;

/** glibc's allocator keeps what is freed, in huge pages. That nearly halves PyTorch's time on a CPU. */
const KEEP_MEMORY = 'glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=17179869184:glibc.malloc.hugetlb=1';

/** For every program that Whetstone is compared with. A GLIBC_TUNABLES that is already set stands. */
export const rivalEnvironment: NodeJS.ProcessEnv = { GLIBC_TUNABLES: KEEP_MEMORY, ...process.env };

/** Runs a program to its end and returns the last line that it printed. Its progress goes to the terminal. */
export function lastLine(program: string, args: readonly (string | number)[], env = process.env): string {
  const { status, stdout, error } = spawnSync(program, args.map(String), {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
    env,
  });
  if (status !== 0) throw error ?? new Error(`${program} ${args[0]} ended with status ${status}.`);
  return stdout.trim().split('\n').at(-1) ?? '';
}

/** The command for one of the scripts in bench/trl. Run it in `rivalEnvironment`. */
export function trlCommand(script: string): [string, string] {
  const python = process.env.WHETSTONE_PYTHON;
  if (!python) throw new InputError('Set WHETSTONE_PYTHON to a Python that has bench/requirements.txt.');
  return [python, join(import.meta.dirname, 'trl', script)];
}

/** Runs one of the scripts in bench/trl. */
export function trl(script: string, args: readonly (string | number)[]): string {
  const [python, path] = trlCommand(script);
  return lastLine(python, [path, ...args], rivalEnvironment);
}

export const mebibytes = (bytes: number): string => `${Math.round(bytes / 2 ** 20).toLocaleString('en')} MiB`;

export const verdict = (holds: boolean): string => (holds ? 'holds' : 'MISSED');

/** Bad input ends a benchmark with its message alone. */
export async function reportingBadInput(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  }
}

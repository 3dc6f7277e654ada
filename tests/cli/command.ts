import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { bin } from '../../package.json';
import { until } from './project';

const command = fileURLToPath(new URL(`../../${bin.whetstone}`, import.meta.url));

/** Starts the built command line, or another `program`, in a process group of its own, as a shell would. */
export function start(
  args: string[],
  { env = {}, cwd = undefined, program = [process.execPath, command] } = {},
) {
  const child = spawn(program[0], [...program.slice(1), ...args], {
    cwd,
    env: { ...process.env, ...env },
    detached: process.platform !== 'win32',
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  }
  return {
    child,
    output,
    ended: once(child, 'close').then(([status]) => ({ status, ...output })),
    signalGroup: (signal: NodeJS.Signals) => process.kill(-child.pid, signal),
    says: (text: string) => until(() => output.stderr.includes(text)),
  };
}

export function whetstone(...args: string[]) {
  return start(args).ended;
}

/** The result of a command that must succeed and print one line of JSON. */
export async function json(...args: string[]) {
  const { status, stdout, stderr } = await whetstone(...args, '--json');
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/^.*\n$/);
  return JSON.parse(stdout);
}

/** Bad input ends with status 2, no result, and a last line that names the cause without a stack. */
export function expectRefusal({ status, stdout, stderr }, cause: RegExp) {
  expect({ status, stdout }, stderr).toEqual({ status: 2, stdout: '' });
  expect(stderr.trimEnd().split('\n').at(-1)).toMatch(cause);
  expect(stderr).not.toMatch(/^\s+at |^step /m);
}

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { exportCheckpoint } from '../../src/export';

/** Exports a run of `noisyRun` as a merged model into `out` beside it, unless the request says otherwise. */
export function exported({ dir, folder }, request = {}, control = {}) {
  return exportCheckpoint(
    { dir, checkpoint: 'last', format: 'merged', out: join(folder, 'out'), ...request },
    control,
  );
}

export const textIn = (folder: string, name: string) => readFileSync(join(folder, name), 'utf8');
export const jsonIn = (folder: string, name: string) => JSON.parse(textIn(folder, name));
export const treeOf = (folder: string) => readdirSync(folder, { recursive: true }).sort();

/** Puts `replacement` in a method's place until the test ends. It is given the method itself first. */
export function intercept(target, method: string, replacement) {
  const original = target[method];
  const spy = vi.spyOn(target, method).mockImplementation(function (...args) {
    return replacement(original.bind(this), ...args);
  });
  onTestFinished(() => spy.mockRestore());
  return spy;
}

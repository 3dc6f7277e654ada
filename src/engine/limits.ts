/** How much of the computer Whetstone may use, as the environment or the app's settings say. */
import { availableParallelism, totalmem } from 'node:os';
import type { z } from 'zod';
import { InputError } from '../shared/errors';
import type { DeviceChoice } from '../shared/recipe';
import { choicesSchema, LEAST_MEMORY_GB, MOST_THREADS } from '../shared/settings';
import { variable } from './environment';

const { device, memoryGb, threads } = choicesSchema.shape;

function read<T>(name: string, schema: z.ZodType<T>, expected: string): T | undefined {
  const text = variable(name);
  if (text === undefined) return undefined;
  const parsed = schema.safeParse(/^[\d.]+$/.test(text) ? Number(text) : text);
  if (parsed.success) return parsed.data;
  throw new InputError(`${name} is "${text}". Set it to ${expected}, or unset it.`);
}

export function threadCount(): number {
  return (
    read('WHETSTONE_THREADS', threads, `a whole number from 1 to ${MOST_THREADS}`) ?? availableParallelism()
  );
}

/** What `device: auto` stands for. */
export function defaultDevice(): DeviceChoice {
  return read('WHETSTONE_DEVICE', device, 'auto, cpu or webgpu') ?? 'auto';
}

function capIn(name: string): number {
  const expected = `a number of gigabytes from ${LEAST_MEMORY_GB} up, such as 8`;
  return 1e9 * (read(name, memoryGb, expected) ?? Infinity);
}

/** In bytes. Infinity when there is none. */
export const memoryCap = (): number => capIn('WHETSTONE_MEMORY_GB');
export const gpuMemoryCap = (): number => capIn('WHETSTONE_GPU_MEMORY_GB');

/** In bytes, within a container's limit. Node reports 0 or nothing where there is no such limit. */
export function installedMemory(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}

/** One side of a comparison: a process that holds a model, and sleeps on its input until it is asked for a step. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { threadCount } from '../../src/engine/limits';
import type { StepTiming } from '../../src/shared/benchmark';
import type { PrecisionChoice } from '../../src/shared/precision';
import type { BenchStep } from '../../src/training/benchmark/steps';
import { workerEnvironment } from '../../src/worker/environment';
import { rivalEnvironment, trlCommand } from '../common';

/** A side's first line of input. Each later line asks for the next of `steps`. */
export interface Order {
  model: string;
  device: 'cpu' | 'webgpu';
  steps: BenchStep[];
}

export interface WhetstoneOrder extends Order {
  precision: PrecisionChoice;
}

export interface TrlSetting {
  dtype: 'float32' | 'bfloat16';
  microBatch: number;
  /** Samples with Transformers' continuous batching, which shares prefixes and drops finished rows. */
  continuous: boolean;
}

export interface SideTiming extends StepTiming {
  /** The process's peak resident size so far, and its present one. */
  peakBytes: number;
  residentBytes?: number;
  /** The part of that which is JavaScript's heap. */
  heapBytes?: number;
  /** What it has taken of a graphics card's memory, where that can be told. */
  cardBytes?: number;
  /** The tensors that Whetstone's device holds after the step. */
  liveValues?: number;
}

export interface Side extends AsyncDisposable {
  /** Its versions and settings, as it reports them. */
  setup: Record<string, unknown>;
  train(): Promise<SideTiming>;
  /** The seconds that the next step's sampling takes, with no learning. Only Whetstone does this. */
  sample(): Promise<number>;
}

/** Resolves when the model is loaded. */
async function startSide(
  name: string,
  [program, ...args]: string[],
  env: NodeJS.ProcessEnv,
  order: object,
): Promise<Side> {
  const child = spawn(program, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
  await once(child, 'spawn');
  const closed = once(child, 'close') as Promise<[number | null, string | null]>;
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  // A failed write means that the process is gone, which the next read reports.
  child.stdin.on('error', () => undefined);

  async function ask<Answer>(request: unknown): Promise<Answer> {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const line = await lines.next();
    if (!line.done) return JSON.parse(line.value) as Answer;
    const [status, signal] = await closed;
    throw new Error(`${name} ended with ${signal ?? `status ${status}`}.`);
  }

  return {
    setup: await ask(order),
    train: () => ask('train'),
    sample: () => ask('sample'),
    async [Symbol.asyncDispose]() {
      child.stdin.end();
      await closed;
    },
  };
}

/** In the environment of the product's worker. `memoryGb` is the product's own memory cap. */
export function startWhetstone(order: WhetstoneOrder, memoryGb?: number): Promise<Side> {
  const script = join(import.meta.dirname, 'whetstone.ts');
  const env = { ...workerEnvironment(), ...(memoryGb && { WHETSTONE_MEMORY_GB: String(memoryGb) }) };
  return startSide('Whetstone', [process.execPath, ...process.execArgv, script], env, order);
}

/** With as many threads as Whetstone has. */
export function startTrl(order: Order, setting: TrlSetting): Promise<Side> {
  const whole = { ...order, setting, threads: threadCount() };
  return startSide('TRL', trlCommand('step.py'), rivalEnvironment, whole);
}

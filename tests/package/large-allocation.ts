/** Electron's allocator ends a process that asks for more than 2 GiB at once. A worker must not be such a process. */
import { readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { OnnxWriter } from '../../src/engine/graph/onnx-writer';

const SHAPE = [8, 512, 151_936];

/** The sum of a scalar expanded to 2.3 GiB. It goes row by row, where float32 is exact. */
function graph(): Uint8Array {
  const w = new OnnxWriter();
  const expanded = w.node('Expand', [w.input('x', 'float32', []), w.integers(SHAPE)]);
  const rows = w.node('ReduceSum', [expanded, w.integers([2])], { keepdims: 0 });
  return w.finish({ rows }, () => 'float32').model;
}

/**
 * The engine never asks for so much, so this changes a copy of the app: each worker runs the graph before its
 * job. `resources` is that copy's folder of resources. It gives the check to make once a run has ended.
 */
export function plantLargeAllocation(resources: string, folder: string) {
  const main = join(resources, 'app.asar.unpacked', 'out', 'main');
  const report = join(folder, 'allocation.json');
  const hook = `
    import { writeFileSync } from 'node:fs';
    import ort from 'onnxruntime-node';
    const session = await ort.InferenceSession.create(new Uint8Array([${graph().join()}]));
    const [rows] = Object.values(await session.run({ x: new ort.Tensor('float32', [1], []) }));
    const sum = rows.data.reduce((a, b) => a + b);
    await session.release();
    writeFileSync(${JSON.stringify(report)}, JSON.stringify({ sum, program: process.execPath }));`;
  writeFileSync(join(main, 'allocate.js'), hook);
  renameSync(join(main, 'worker.js'), join(main, 'real-worker.js'));
  writeFileSync(
    join(main, 'worker.js'),
    "await import('./allocate.js');\nawait import('./real-worker.js');\n",
  );

  return (run: { phase: string; message?: string }) => {
    if (run.phase === 'failed') {
      expect(run.message).toMatch(/^[^\n]*(memory|allocate)[^\n]*$/);
      return;
    }
    expect(run.phase).toBe('finished');
    const { sum, program } = JSON.parse(readFileSync(report, 'utf8'));
    expect(sum).toBe(SHAPE.reduce((a, b) => a * b));
    expect(realpathSync.native(join(program, '..'))).toBe(realpathSync.native(join(resources, 'node')));
  };
}

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toOnnx } from '../../src/engine/graph/onnx';
import { input } from '../../src/engine/graph/tensor';
import { ort } from '../../src/engine/runtime/ort';
import { scratchFolder } from '../support/folders';

/** The operators that the runtime ran, in its order. */
async function operatorsRun(outputs) {
  const folder = scratchFolder();
  const session = await ort().InferenceSession.create(toOnnx(outputs, 'cpu').model, {
    graphOptimizationLevel: 'disabled',
    enableProfiling: true,
    profileFilePrefix: join(folder, 'profile'),
  });
  await session.run({ x: new (ort().Tensor)('float32', Float32Array.of(1, 2), [2]) });
  session.endProfiling();
  await session.release();
  const events = JSON.parse(readFileSync(join(folder, readdirSync(folder)[0]), 'utf8'));
  return events.filter(({ name }) => name.endsWith('kernel_time')).map(({ args }) => args.op_name);
}

test('the runtime makes a result before it goes on from its operand, in whatever order they are asked for', async () => {
  const first = input('x', [2]).apply('exp');
  const [early, late] = [first.apply('sqrt'), first.apply('tanh').apply('log')];
  for (const outputs of [
    { early, late },
    { late, early },
  ]) {
    expect(await operatorsRun(outputs)).toEqual(['Exp', 'Sqrt', 'Tanh', 'Log']);
  }
});

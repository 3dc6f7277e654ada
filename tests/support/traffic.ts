import { fromBinary } from '@bufbuild/protobuf';
import { ModelProtoSchema } from 'onnx-buf';
import { onTestFinished, vi } from 'vitest';
import { ort } from '../../src/engine/runtime/ort';

/** Integer lists of sizes are read by the runtime itself, and never reach the device. */
const bytesOnHost = (tensors) =>
  Object.values(tensors)
    .filter(({ location, type }) => location === 'cpu' && type !== 'int64')
    .reduce((sum, { data }) => sum + data.byteLength, 0);

/**
 * Counts at the runtime's own door, for every session that is made until the test ends. The function that is
 * returned gives a list of the runs since it was last called. A reshape is no operation, as it moves nothing.
 */
export function watchRuns() {
  const { InferenceSession } = ort();
  const create = InferenceSession.create.bind(InferenceSession);
  const runs = [];
  const spy = vi.spyOn(InferenceSession, 'create').mockImplementation(async (model, options) => {
    const session = await create(model, options);
    const { node } = fromBinary(ModelProtoSchema, model).graph;
    const operations = node.filter(({ opType }) => opType !== 'Reshape').length;
    const run = session.run.bind(session);
    session.run = async (feeds) => {
      const results = await run(feeds);
      runs.push({
        outputs: session.outputNames,
        operations,
        up: bytesOnHost(feeds),
        down: bytesOnHost(results),
      });
      return results;
    };
    return session;
  });
  onTestFinished(() => spy.mockRestore());
  return () => runs.splice(0);
}

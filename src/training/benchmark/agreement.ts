/** Whether a GPU gives the CPU's log-probabilities and gradient, on a real model. */
import { probeGradient, probeGroup, withNoisyAdapter } from '../../engine/devices/probe';
import { openEngine } from '../../engine/open';
import type { ModelSource } from '../../engine/source';
import type { Agreement } from '../../shared/benchmark';
import type { Precision } from '../../shared/precision';
import { requestFor, type SessionOptions } from './session';

const [ANSWERS, TOKENS] = [4, 24];
/** An adapter that begins at zero would leave half of the gradient at zero too. */
const ADAPTER_SPREAD = 0.01;

/** Sound devices have come within 1e-5 in float32. Float16 is compared with the CPU's float32. */
const allowedError = (precision: Precision): number => (precision === 'float16' ? 0.05 : 1e-3);

async function resultsOf(
  model: ModelSource,
  options: SessionOptions,
): Promise<{ precision: Precision; logprobs: Float32Array[]; gradient: Float32Array[] }> {
  const work = { promptTokens: TOKENS, answerTokens: TOKENS, rows: ANSWERS, samples: false, learns: true };
  await using engine = await openEngine(requestFor(model, options, work));
  const probe = await withNoisyAdapter(engine, ADAPTER_SPREAD);
  const sequences = probeGroup(probe, ANSWERS, TOKENS);
  return {
    precision: engine.precision,
    logprobs: await probe.learner.score(probe.adapter, sequences, { temperature: 1, signal: options.signal }),
    gradient: await probeGradient(probe, sequences),
  };
}

/** The length of the difference over the length of the reference. */
export function relativeError(actual: readonly Float32Array[], reference: readonly Float32Array[]): number {
  let [error, size] = [0, 0];
  for (const [r, row] of reference.entries()) {
    for (let i = 0; i < row.length; i++) {
      error += (actual[r][i] - row[i]) ** 2;
      size += row[i] ** 2;
    }
  }
  return Math.sqrt(error / size);
}

export async function compareWithCpu(model: ModelSource, options: SessionOptions): Promise<Agreement> {
  const gpu = await resultsOf(model, options);
  const precision = gpu.precision === 'float16' ? 'float32' : gpu.precision;
  const cpu = await resultsOf(model, { ...options, device: 'cpu', precision });
  const logprobError = relativeError(gpu.logprobs, cpu.logprobs);
  const gradientError = relativeError(gpu.gradient, cpu.gradient);
  const allowed = allowedError(gpu.precision);
  return {
    precision: gpu.precision,
    logprobError,
    gradientError,
    allowed,
    agrees: logprobError <= allowed && gradientError <= allowed,
  };
}

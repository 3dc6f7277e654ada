import { arch, availableParallelism, cpus, platform, release, totalmem } from 'node:os';
import type { DeviceReport, DoctorReport } from '../../shared/doctor';
import { messageOf } from '../../shared/errors';
import type { Provider } from '../graph/onnx';
import type { Device } from '../runtime/device';
import { ort } from '../runtime/ort';
import { chooseDevice, isHopeless, MAX_GRADIENT_ERROR, webGpuProblem } from './choose';
import { gradientError, loadProbe, probeGradient, probeGroup, rate, withDevice } from './probe';

const SHAPE = { hidden: 256, layers: 4, vocabulary: 2048 };
const ANSWERS = 8;
const LENGTH = 16;
const TIMING_MS = 500;

async function measure(device: Device): Promise<Omit<DeviceReport, 'kind'>> {
  const error = await gradientError(device);
  if (!(error < MAX_GRADIENT_ERROR))
    return { problem: `its gradients are off by ${(100 * error).toFixed(1)}%` };
  if (device.kind === 'webgpu' && (await isHopeless())) return { gradientError: error };

  const probe = await loadProbe(device, SHAPE);
  const sequences = probeGroup(probe, ANSWERS, LENGTH);
  const requests = sequences.map(({ tokens, start }, key) => ({ prompt: tokens.slice(0, start), key }));
  const tokensPerSecond = async (work: () => Promise<unknown>): Promise<number> => {
    const repeat = async (runs: number): Promise<void> => {
      for (let i = 0; i < runs; i++) await work();
    };
    return Math.round(ANSWERS * LENGTH * (await rate(repeat, TIMING_MS)));
  };
  return {
    gradientError: error,
    trainTokensPerSecond: await tokensPerSecond(() => probeGradient(probe, sequences)),
    sampleTokensPerSecond: await tokensPerSecond(() =>
      probe.sampler.sample(probe.adapter, requests, { maxTokens: LENGTH, temperature: 1, stopTokens: [] }),
    ),
  };
}

async function report(kind: Provider): Promise<DeviceReport> {
  const problem = kind === 'webgpu' ? await webGpuProblem() : undefined;
  if (problem) return { kind, problem };
  return {
    kind,
    ...(await withDevice(kind, measure).catch((error: unknown) => ({ problem: messageOf(error) }))),
  };
}

export async function diagnose(): Promise<DoctorReport> {
  return {
    system: {
      platform: `${platform()} ${release()} ${arch()}`,
      node: process.versions.node,
      onnxruntime: ort().env.versions.node ?? ort().env.versions.common,
      cpu: cpus()[0]?.model ?? 'unknown',
      cores: availableParallelism(),
      memoryGb: Math.round(totalmem() / 2 ** 30),
    },
    probe:
      `a generated Llama of ${SHAPE.layers} layers, ${SHAPE.hidden} wide, ` +
      `with ${ANSWERS} answers of ${LENGTH} tokens to one prompt`,
    devices: [await report('cpu'), await report('webgpu')],
    choice: await chooseDevice('auto'),
  };
}

import { createRequire } from 'node:module';
import type * as Ort from 'onnxruntime-node';
import { InputError, messageOf } from '../../shared/errors';

export type OrtTensor = Ort.Tensor;
export type OrtSession = Ort.InferenceSession;
export type OrtSessionOptions = Ort.InferenceSession.SessionOptions;

let runtime: typeof Ort | undefined;

function load(): typeof Ort {
  try {
    return createRequire(import.meta.url)('onnxruntime-node') as typeof Ort;
  } catch (error) {
    const fix =
      process.platform === 'win32'
        ? 'Install the Visual C++ runtime: winget install Microsoft.VCRedist.2015+.x64'
        : 'It needs Linux with glibc, or macOS on Apple silicon. On one of those, install Whetstone again.';
    const [cause] = messageOf(error).split('\n');
    throw new InputError(
      `ONNX Runtime does not load on ${process.platform} ${process.arch} (${cause}). ${fix}`,
    );
  }
}

/** Loads ONNX Runtime on first use, so that reading the engine's schemas never maps its native library. */
export function ort(): typeof Ort {
  if (!runtime) {
    process.env.ORT_DISABLE_TELEMETRY = '1';
    runtime = load();
    // Faults arrive as exceptions; the native log would only repeat them on the user's terminal.
    runtime.env.logLevel = 'fatal';
  }
  return runtime;
}

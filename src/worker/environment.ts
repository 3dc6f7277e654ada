import { overlaidVariables, type Variables } from '../engine/environment';

/** What a process that runs a model is started with. */
export function workerEnvironment(): Variables {
  return { ...process.env, ...overlaidVariables(), ORT_DISABLE_TELEMETRY: '1' };
}

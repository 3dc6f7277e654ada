// Preloaded into a worker to hold it at an exact point, with its thread blocked as onnxruntime blocks it.
// It writes its process id to the gate file, and goes on when that file is removed.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { basename } from 'node:path';

const { after, step, gate } = JSON.parse(process.env.TEST_PAUSE);
const { appendFileSync, linkSync, openSync, renameSync } = fs;
const sleep = (milliseconds) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
let lastStep;

function pause() {
  lastStep = undefined;
  fs.writeFileSync(`${gate}.new`, String(process.pid));
  fs.renameSync(`${gate}.new`, gate);
  // Long enough for the worker's own timers to be due when it goes on.
  do sleep(150);
  while (fs.existsSync(gate));
}

fs.appendFileSync = (path, data, ...rest) => {
  appendFileSync(path, data, ...rest);
  if (basename(path) !== 'metrics.jsonl' || !data) return;
  lastStep = JSON.parse(data).step;
  if (after === 'step' && lastStep === step) pause();
};

fs.openSync = (path, flags, ...rest) => {
  const fd = openSync(path, flags, ...rest);
  const isOptimizer = flags === 'w' && basename(String(path)) === 'optimizer.safetensors';
  if (after === 'half a checkpoint' && isOptimizer && lastStep === step) pause();
  return fd;
};

fs.renameSync = (from, to) => {
  if (after === 'writing an export' && basename(from) === 'model.safetensors.partial') pause();
  renameSync(from, to);
};

fs.linkSync = (from, to) => {
  linkSync(from, to);
  if (after === 'placing half an export' && basename(to) === 'model.safetensors') pause();
};

syncBuiltinESMExports();

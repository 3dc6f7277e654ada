import { expect, test, vi } from 'vitest';
import { ort } from '../../src/engine/runtime/ort';
import { InputError } from '../../src/shared/errors';

vi.mock('node:module', () => ({
  createRequire: () => () => {
    throw new Error("Cannot find module 'onnxruntime_binding.node'\nRequire stack:\n- binding.js");
  },
}));

test('a system without the native library is told so in one line', () => {
  expect(ort).toThrow(InputError);
  expect(ort).toThrow(/^ONNX Runtime does not load on \w+ \w+ \(Cannot find module '[\w.]+'\)\. [^\n]+$/);
});

import { defineConfig } from 'vitest/config';
import { testEnvironment } from './scripts/setup/test-environment.js';

export default defineConfig({
  // Node 20 cannot parse `using`.
  oxc: { target: 'node20' },
  test: {
    include: ['tests/**/*.test.ts'],
    exclude: ['tests/reference/**', 'tests/package/slow/**'],
    // onnxruntime's addon is not safe to load in several threads of one process.
    pool: 'forks',
    maxWorkers: '100%',
    testTimeout: 180_000,
    hookTimeout: 180_000,
    env: testEnvironment(),
  },
});

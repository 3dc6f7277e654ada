import { defineConfig } from 'vitest/config';
import { builtEntries } from './scripts/setup/built-entries.js';
import { testEnvironment } from './scripts/setup/test-environment.js';

export default defineConfig({
  // Node 20 cannot parse `using`.
  oxc: { target: 'node20' },
  plugins: [builtEntries()],
  test: {
    include: ['tests/**/*.test.ts'],
    exclude: ['tests/reference/**', 'tests/package/slow/**'],
    // onnxruntime's addon is not safe to load in several threads of one process.
    pool: 'forks',
    maxWorkers: '100%',
    testTimeout: 180_000,
    hookTimeout: 180_000,
    env: {
      ...testEnvironment(),
      // Each core has a test file. A second thread would spin on another's core, and tiny models gain nothing by it.
      WHETSTONE_THREADS: '1',
      // These tests stay on this machine, and Node would read the certificates at every start.
      NODE_EXTRA_CA_CERTS: '',
    },
  },
});

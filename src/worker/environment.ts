import { overlaidVariables, type Variables } from '../engine/environment';

/**
 * For glibc's allocator, and ignored elsewhere: keep freed memory for the next graph instead of handing it back, and
 * use huge pages. Blocks above 32 MiB are still mapped singly, so that they leave no holes.
 */
const ALLOCATOR = ['mmap_threshold=33554432', 'trim_threshold=1073741824', 'hugetlb=1']
  .map((setting) => `glibc.malloc.${setting}`)
  .join(':');

/** What a process that runs a model is started with. */
export function workerEnvironment(): Variables {
  return { GLIBC_TUNABLES: ALLOCATOR, ...process.env, ...overlaidVariables(), ORT_DISABLE_TELEMETRY: '1' };
}

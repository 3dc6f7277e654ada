import { overlaidVariables, type Variables } from '../engine/environment';

/** Has glibc ask Linux for huge pages. A first step touches gigabytes, which in small pages takes seconds. */
const HUGE_PAGES = 'glibc.malloc.hugetlb=1';

/** What a process that runs a model is started with. */
export function workerEnvironment(): Variables {
  return { GLIBC_TUNABLES: HUGE_PAGES, ...process.env, ...overlaidVariables(), ORT_DISABLE_TELEMETRY: '1' };
}

// Loaded into every Node process of a run. Each notes its peak resident size as it ends.
import { appendFileSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) {
  process.on('exit', () =>
    appendFileSync(process.env.PEAKS_FILE, `${1024 * process.resourceUsage().maxRSS}\n`),
  );
}

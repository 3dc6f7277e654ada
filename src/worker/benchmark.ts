/** Runs the benchmark's jobs one after another, for the command line and the app. */
import type { BenchmarkReport, BenchmarkRequest } from '../shared/benchmark';
import { messageOf } from '../shared/errors';
import { JobStopped, type Job, type JobResults } from './client';

export type JobRunner = <J extends Job>(job: J) => Promise<JobResults[J['kind']]>;

const isStop = (error: unknown): boolean =>
  error instanceof JobStopped || (error instanceof Error && error.name === 'AbortError');

/** A workload that is refused or that crashes is reported as such, and the next one still runs. */
export async function runBenchmark(
  request: BenchmarkRequest,
  run: JobRunner,
  onProgress?: (soFar: BenchmarkReport) => void,
): Promise<BenchmarkReport> {
  const report = await run({ kind: 'beginBenchmark', ...request });
  const { model, precision, steps } = request;
  for (const name of request.workloads) {
    onProgress?.(report);
    try {
      const job = {
        kind: 'timeWorkload',
        workload: name,
        model,
        device: report.device,
        precision,
        steps,
      } as const;
      report.workloads.push({ name, result: await run(job) });
    } catch (error) {
      if (isStop(error)) throw error;
      report.workloads.push({ name, problem: messageOf(error) });
    }
  }
  return report;
}

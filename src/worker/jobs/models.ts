import type { ChosenDevice } from '../../engine/devices/choose';
import type { BenchmarkReport, BenchmarkRequest, WorkloadJob, WorkloadResult } from '../../shared/benchmark';
import type { DoctorReport } from '../../shared/doctor';
import type { RunControl } from '../../shared/run';

export const modelJobs = {
  async doctor(_job: object): Promise<DoctorReport> {
    return (await import('../../engine/devices/doctor')).diagnose();
  },

  async beginBenchmark(job: BenchmarkRequest, control: RunControl): Promise<BenchmarkReport> {
    return (await import('../../training/benchmark')).beginBenchmark(job, control);
  },

  async timeWorkload(job: WorkloadJob, control: RunControl): Promise<WorkloadResult> {
    return (await import('../../training/benchmark')).timeWorkload(job, control);
  },

  async device(_job: object): Promise<ChosenDevice & { hasFloat16: boolean }> {
    const chosen = await (await import('../../engine/devices/choose')).chooseDevice('auto');
    return { ...chosen, hasFloat16: await (await import('../../engine/open')).offersFloat16(chosen.kind) };
  },

  /** Fails as training would on this model. A hub model's weights are fetched only with `download`. */
  async prepareModel(
    { model, download }: { model: string; download: boolean },
    control: RunControl,
  ): Promise<null> {
    const { openModel } = await import('../../engine/source');
    const { confirmWeights } = await import('../../engine/hub');
    const source = await openModel(model, undefined, control);
    if (download || source.files.revision === null) await source.weights();
    else await confirmWeights(source.files, { signal: control.signal });
    return null;
  },
};

import type { EngineRequest } from '../../src/engine/open';
import type { RunPlan } from '../../src/training/plan';

export interface Planned {
  plan: RunPlan;
  request: EngineRequest;
}

export interface Step {
  step: number;
  /** Processor time. */
  seconds: number;
  loss?: number;
  gradientNorm?: number;
  /** The mean over the step's sampled answers. Absent in SFT. */
  reward?: number;
}

/** What either side keeps of a run. */
export interface Curve {
  steps: Step[];
  heldout: { step: number; reward: number }[];
}

/** Counts the processor time of all this process's threads. */
export class ProcessorClock {
  private last = process.cpuUsage();

  /** The seconds since the last lap. */
  lap(): number {
    const { user, system } = process.cpuUsage(this.last);
    this.last = process.cpuUsage();
    return (user + system) / 1e6;
  }
}

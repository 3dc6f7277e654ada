import type { Held, MemoryForecast } from '../../shared/memory';
import type { Preflight } from '../../shared/preflight';
import type { Recipe } from '../../shared/recipe';
import type { RunControl } from '../../shared/run';
import type { TaskOutline } from '../../shared/task-outline';
import type { Holders } from '../../training/forecast';
import { fromDataAtHand, stayOffline } from './offline';

export const preflightJobs = {
  async outlineTask(
    job: { recipe: Recipe; answerColumn?: string },
    { signal }: RunControl,
  ): Promise<TaskOutline> {
    const { outlineTask } = await import('../../training/preflight/outline');
    return fromDataAtHand(() => outlineTask(job.recipe, job.answerColumn, signal));
  },

  async forecastMemory(
    job: { recipe: Recipe; held: Holders },
    { signal }: RunControl,
  ): Promise<MemoryForecast | null> {
    stayOffline();
    return (await import('../../training/forecast')).forecastMemory(job.recipe, job.held, signal);
  },

  /** `offline` is for a preflight that starts by itself: the hub is not even asked for a newer revision. */
  async preflight(
    job: { recipe: Recipe; offline?: boolean; held?: Held[] },
    control: RunControl,
  ): Promise<Preflight> {
    if (job.offline) stayOffline();
    return (await import('../../training/preflight')).preflight(job.recipe, control, job.held);
  },
};

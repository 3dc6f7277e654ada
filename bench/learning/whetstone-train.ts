import { rmSync } from 'node:fs';
import type { Recipe } from '../../src/shared/recipe';
import type { RunEvent } from '../../src/shared/run';
import { train } from '../../src/training/train';
import { ProcessorClock, type Curve, type Step } from './curve';

/** An ordinary run. A step's time is that since the event before: checkpoints and evaluations end in other events. */
export async function trainInWhetstone(
  recipe: Recipe,
  dir: string,
  onStep: (step: Step) => void,
): Promise<Curve> {
  const curve: Curve = { steps: [], heldout: [] };
  const clock = new ProcessorClock();
  const onEvent = (event: RunEvent): void => {
    const seconds = clock.lap();
    if (event.type === 'heldout') {
      curve.heldout.push({ step: event.metrics.step, reward: event.metrics.reward ?? NaN });
    } else if (event.type === 'step') {
      const { step, loss, gradientNorm, reward } = event.metrics;
      curve.steps.push({ step, seconds, loss, gradientNorm, reward });
      onStep(curve.steps[curve.steps.length - 1]);
    }
  };
  rmSync(dir, { recursive: true, force: true });
  await train({ ...recipe, checkpointEvery: recipe.evaluateEvery }, dir, { onEvent });
  return curve;
}

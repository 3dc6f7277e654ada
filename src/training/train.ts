/** Starts and resumes runs: checks first, then the run folder, the device and the trainer. */
import { chooseDevice, type ChosenDevice } from '../engine/devices/choose';
import { createEngine, DEFAULT_PLANS } from '../engine/engine';
import { checkMemory } from '../engine/memory';
import { Device } from '../engine/runtime/device';
import type { StoredTensors } from '../engine/weights/safetensors';
import { closeRewardModels, rewardHost } from '../evaluation/reward-host';
import {
  checkNewRunFolder,
  chooseResumable,
  listCheckpoints,
  readCheckpoint,
  readHeldout,
  readStart,
  readStatus,
  readSteps,
  RunWriter,
  type Checkpoint,
} from '../runs';
import { InputError, messageOf } from '../shared/errors';
import type { Recipe } from '../shared/recipe';
import type { CheckpointChoice, RunControl, RunResult } from '../shared/run';
import { extended } from './extend';
import { planRun, type RunPlan } from './plan';
import { TrainingState, type StoredState } from './state';
import { Trainer } from './trainer';

interface Prepared {
  plan: RunPlan;
  weights: StoredTensors;
  chosen: ChosenDevice;
  checkpoint?: Checkpoint;
  /** The adapter that a fork without a checkpoint of its own begins with. */
  start?: Uint8Array;
}

/** All that can fail for bad input. It writes nothing to the run folder. */
async function prepare(recipe: Recipe, control: RunControl, checkpoint?: Checkpoint): Promise<Prepared> {
  control.onEvent?.({ type: 'activity', message: 'Checking the data and the model' });
  const plan = await planRun(recipe, control);
  const stored = checkpoint?.state as StoredState | undefined;
  const chosen: ChosenDevice =
    stored?.device === 'cpu'
      ? { kind: 'cpu', reason: 'The run began on the CPU, where it resumes exactly.' }
      : await chooseDevice(recipe.device);
  if (['auto', 'float32'].includes(recipe.precision ?? 'auto'))
    checkMemory(plan.model.architecture, chosen.kind, recipe.model);
  await plan.task.reward?.prepare(rewardHost(), control.signal);
  return { plan, chosen, checkpoint, start: plan.start, weights: await plan.model.weights() };
}

function resultOf(dir: string, state: RunResult['state']): RunResult {
  const heldout = readHeldout(dir);
  return {
    state,
    steps: readSteps(dir).length,
    heldout: {
      before: heldout[0]?.reward ?? null,
      after: heldout.findLast(({ step }) => step > 0)?.reward ?? null,
    },
  };
}

async function execute(
  { plan, weights, chosen, checkpoint, start }: Prepared,
  run: RunWriter,
  control: RunControl,
): Promise<RunResult> {
  const stored = checkpoint?.state as StoredState | undefined;
  const same = stored?.device === chosen.kind ? stored : undefined;
  const device = new Device(chosen.kind, same?.threads);
  const message = 'Loading the model';
  run.setStatus({ state: 'running', message, device: chosen, notes: plan.notes });
  for (const note of [...plan.notes, `Device: ${chosen.kind}. ${chosen.reason}`]) {
    control.onEvent?.({ type: 'note', message: note });
  }
  control.onEvent?.({ type: 'activity', message });
  try {
    const source = { architecture: plan.model.architecture, weights, layout: plan.layout };
    const { precision: asked = 'auto' } = plan.recipe;
    const precision = asked === 'auto' ? 'float32' : asked;
    const engine = await createEngine(
      source,
      device,
      same?.plan ?? { ...DEFAULT_PLANS[chosen.kind], precision },
    );
    const state = await (checkpoint
      ? TrainingState.restore(engine, checkpoint)
      : TrainingState.initial(engine, plan.recipe.seed, start));
    await new Trainer(plan, state, run, control).trainToEnd();
    run.setStatus({ state: 'finished', message: 'Finished' });
    return resultOf(run.dir, 'finished');
  } catch (error) {
    // The memory cap stops a run with an InputError, whose message the run keeps.
    if (error !== control.signal?.reason || error instanceof InputError) {
      run.setStatus({ state: 'failed', message: messageOf(error) });
      throw error;
    }
    run.setStatus({ state: 'stopped', message: 'Stopped' });
    return resultOf(run.dir, 'stopped');
  } finally {
    await device.close();
  }
}

/** Gives undefined when the user stops the work, whatever error that caused on the way. */
async function unlessStopped<T>(work: Promise<T>, { signal }: RunControl): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (signal?.aborted) return undefined;
    throw error;
  }
}

export async function train(recipe: Recipe, dir: string, control: RunControl = {}): Promise<RunResult> {
  checkNewRunFolder(dir);
  await using _models = { [Symbol.asyncDispose]: closeRewardModels };
  const prepared = await unlessStopped(prepare(recipe, control), control);
  if (!prepared) return { state: 'stopped', steps: 0, heldout: { before: null, after: null } };
  using run = RunWriter.create(dir, prepared.plan.recipe, prepared.start);
  return await execute(prepared, run, control);
}

/**
 * Goes on from a checkpoint, or from the start if there is none. What came after it is dropped.
 * `more` steps are added to the last stage, but only once the run is known to be able to go on.
 */
export async function resume(
  dir: string,
  control: RunControl = {},
  from: CheckpointChoice = 'last',
  more = 0,
): Promise<RunResult> {
  using run = RunWriter.open(dir);
  await using _models = { [Symbol.asyncDispose]: closeRewardModels };
  const isComplete =
    readStatus(dir).state === 'finished' && listCheckpoints(dir).includes(run.recipe.resolved.totalSteps);
  if (isComplete && from === 'last' && more === 0) return resultOf(dir, 'finished');
  const step = chooseResumable(dir, from);
  const checkpoint = step === undefined ? undefined : readCheckpoint(dir, step);
  const start = checkpoint ? undefined : readStart(dir);
  const recipe = extended(run.recipe, more);
  const prepared = await unlessStopped(prepare(recipe, control, checkpoint), control);
  if (!prepared) return resultOf(dir, 'stopped');
  if (more > 0) run.setRecipe(recipe);
  run.rewind(step ?? 0);
  return await execute({ ...prepared, start }, run, control);
}

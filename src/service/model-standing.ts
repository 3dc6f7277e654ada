/** What is known of a model from this computer alone. */
import { attempt } from '../engine/fit/attempt';
import type { Ground } from '../engine/fit/request';
import { ATTAINABLE_SHARE } from '../engine/fit/room';
import { usualWork } from '../engine/fit/usual-work';
import { locateModel } from '../engine/hub';
import { cachedModel } from '../engine/hub/cached';
import { isHubId } from '../engine/hub/source';
import { layOutLora } from '../engine/lora/layout';
import type { Architecture } from '../engine/models/architecture';
import { readArchitecture } from '../engine/models/families';
import { listedArchitecture, parameterCount } from '../engine/models/known';
import type { MemoryFit, ModelStanding } from '../shared/models';
import { loraSchema } from '../shared/recipe';

/** As `precision: auto` would choose for a usual run. */
export function memoryFit(architecture: Architecture, ground: Ground): MemoryFit {
  const { provider: device, room } = ground;
  const layout = layOutLora(architecture, loraSchema.parse({}));
  const request = {
    name: '',
    architecture,
    layout,
    work: usualWork(architecture),
    precision: 'auto' as const,
  };
  const now = attempt(request, ground);
  const emptied = { ...room, free: room.total && ATTAINABLE_SHARE * room.total };
  const verdict = now.fits
    ? 'fits'
    : attempt(request, { ...ground, room: emptied }).fits
      ? 'tight'
      : 'too-large';
  return { verdict, device, room, precision: now.plan.precision, neededBytes: now.neededBytes };
}

/** `model` is as a resolved recipe has it. */
export async function standingOf(model: string, ground: Ground): Promise<ModelStanding> {
  const sized = (architecture: Architecture): ModelStanding['size'] => ({
    parameters: parameterCount(architecture),
    fit: memoryFit(architecture, ground),
  });
  if (!isHubId(model)) {
    const { folder } = await locateModel(model);
    return { presence: { kind: 'folder' }, size: sized(readArchitecture(folder, model)) };
  }
  const { folder, isComplete, partialBytes } = await cachedModel(model);
  const architecture =
    listedArchitecture(model) ?? (folder === undefined ? undefined : readArchitecture(folder, model));
  return {
    presence: isComplete ? { kind: 'downloaded' } : { kind: 'absent', partialBytes },
    size: architecture && sized(architecture),
  };
}

/** Decides how a model is held on a device, and says why. It reads nothing, so the service can use it. */
import { InputError } from '../../shared/errors';
import { describeRoom, limitOf, needFigure, whereCapIs, WEIGHTS_AT, type Sizing } from '../../shared/memory';
import type { BatchPlan } from '../engine';
import { attempt, candidatesFor, loadOf } from './attempt';
import { hasSmallerBatches, leastWithinReason, usualFit, type Fit } from './plan';
import { refusal } from './refusal';
import type { Ground, SizeRequest } from './request';

/** Why the first choice was given up. Empty when it was not. */
function whyNotFirst(request: SizeRequest, ground: Ground, { plan, isShrunk }: Fit): string {
  const [first] = candidatesFor(request, ground);
  const isOther = plan.precision !== first;
  if (!isOther && (!isShrunk || request.kept?.device === 'cpu')) return '';
  const { neededBytes } = (isOther ? leastWithinReason : usualFit)(loadOf(request, ground), first);
  const what = isOther ? `With ${WEIGHTS_AT[first]}` : 'At full speed';
  const verdict = neededBytes <= limitOf(ground.room) ? ', which leaves too little to spare' : '';
  return ` ${what} it would need ${needFigure(neededBytes)}${verdict}.`;
}

function note(request: SizeRequest, ground: Ground, fit: Fit): string {
  const { room } = ground;
  const { besideBytes } = loadOf(request, ground);
  const how = new Intl.ListFormat('en-GB').format([
    WEIGHTS_AT[fit.plan.precision],
    ...(hasSmallerBatches(fit.plan, ground.provider) ? ['smaller batches'] : []),
    ...(fit.plan.samplerCopy === false ? ['slower sampling'] : []),
  ]);
  const shared = besideBytes ? ` (${needFigure(besideBytes)} of it for the reward's models)` : '';
  const unchecked =
    limitOf(room) === Infinity ? ` To have it checked, set a graphics memory cap ${whereCapIs(true)}.` : '';
  return (
    `With ${how} it needs about ${needFigure(fit.neededBytes)}${shared}, and ${describeRoom(room)}.` +
    `${whyNotFirst(request, ground, fit)}${unchecked}`
  );
}

export function sizeUp(request: SizeRequest, ground: Ground): { plan: BatchPlan; sizing: Sizing } {
  const { provider, room } = ground;
  if (request.precision === 'float16' && !ground.hasFloat16) {
    const device = provider === 'cpu' ? 'the CPU' : 'this graphics card';
    const other = attempt({ ...request, precision: 'auto', kept: undefined }, ground);
    const way = other.fits && request.remedies?.precision?.(other.plan.precision);
    throw new InputError(
      `Precision float16 needs a graphics card that has it, and ${device} does not. ${way ? `${way}, or use` : 'Use'} such a card.`,
    );
  }
  const fit = attempt(request, ground);
  const { plan, neededBytes, fits, isShrunk } = fit;
  const message = (fits ? note : refusal)(request, ground, fit);
  return {
    plan,
    sizing: { device: provider, precision: plan.precision, neededBytes, room, fits, isShrunk, message },
  };
}

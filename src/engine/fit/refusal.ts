/** Why a model cannot be loaded, with the ways out. Each has been tried on the estimate, and fits. */
import { describeRoom, needFigure, WEIGHTS_AT, whereCapIs, type Room } from '../../shared/memory';
import { CURATED_MODELS } from '../../shared/models';
import { layOutLora, NO_LORA } from '../lora/layout';
import { parseArchitecture } from '../models/families';
import { attempt } from './attempt';
import { HEADROOM, type Fit } from './plan';
import type { Ground, SizeRequest } from './request';
import { ATTAINABLE_SHARE } from './room';

type Way = string | false | undefined;

function otherPrecision(request: SizeRequest, ground: Ground): Way {
  const say = request.remedies?.precision;
  const fit = say && attempt({ ...request, precision: 'auto', kept: undefined }, ground);
  return say && fit?.fits && `${say(fit.plan.precision)}, which needs ${needFigure(fit.neededBytes)}`;
}

function moreRoom({ isCard, free = Infinity, total = Infinity, cap = Infinity }: Room, needed: number): Way {
  if (needed > Math.max(free, ATTAINABLE_SHARE * total)) return undefined;
  const raise = `Raise the cap ${whereCapIs(isCard)} to ${needFigure(HEADROOM * needed)}`;
  const close = `other programs or wait for other runs, to free ${needFigure(needed - free)} more`;
  if (needed <= free) return raise;
  return needed <= cap ? `Close ${close}` : `${raise}, and close ${close}`;
}

function onCpu(request: SizeRequest, { cpuRoom }: Ground): Way {
  if (!request.remedies?.otherDevice || !cpuRoom || request.precision === 'float16') return undefined;
  const { fits } = attempt(request, { provider: 'cpu', room: cpuRoom, hasFloat16: false });
  return fits && 'Set device to cpu, which has the room but is slower';
}

function smallerModel(request: SizeRequest, ground: Ground): Way {
  if (!request.remedies?.otherModel) return undefined;
  const { rank, alpha } = request.layout;
  const largest = CURATED_MODELS.findLast(({ id, config }) => {
    const architecture = parseArchitecture(config, id);
    const layout =
      request.layout === NO_LORA ? NO_LORA : layOutLora(architecture, { rank, alpha, targets: 'all-linear' });
    return attempt({ ...request, architecture, layout }, ground).fits;
  });
  return largest && `Choose a smaller model, such as ${largest.id}`;
}

export function refusal(request: SizeRequest, ground: Ground, { plan, neededBytes, isShrunk }: Fit): string {
  const { name, work, precision, kept, beside, remedies } = request;
  const ways = [
    otherPrecision(request, ground),
    remedies?.shorter?.((shorter) => attempt({ ...request, work: shorter }, ground).fits),
    moreRoom(ground.room, neededBytes),
    onCpu(request, ground),
    smallerModel(request, ground),
  ].filter((way) => typeof way === 'string');
  const advice = ways.map((way, i) => (i === 0 ? way : `Or ${way[0].toLowerCase()}${way.slice(1)}`));

  const batches =
    kept?.device === 'cpu'
      ? ' in the batches that the run began with'
      : isShrunk
        ? ' in the smallest batches'
        : '';
  const helpers = beside?.(ground.provider);
  return (
    `${name} needs about ${needFigure(neededBytes)} of memory to ${work.learns ? 'train' : 'run'}` +
    `${precision === 'auto' ? ', even' : ''} with ${WEIGHTS_AT[plan.precision]}${batches}` +
    `${helpers ? ` (${needFigure(helpers)} of it for the reward's models)` : ''}, and ${describeRoom(ground.room)}. ` +
    `${advice.join('. ') || 'Use a computer with more memory'}.`
  );
}

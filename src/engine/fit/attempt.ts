/** From a request to the precisions and plans that it allows. */
import { limitOf } from '../../shared/memory';
import { PRECISIONS, type Precision } from '../../shared/precision';
import { DEFAULT_PLANS } from '../engine';
import { fitPlan, usualFit, weigh, type Fit, type Load } from './plan';
import type { Ground, SizeRequest } from './request';

export function loadOf({ architecture, layout, work, beside }: SizeRequest, { provider }: Ground): Load {
  return { architecture, layout, work, provider, besideBytes: beside?.(provider) };
}

export function precisionsOn({ hasFloat16 }: Ground): Precision[] {
  return PRECISIONS.filter((precision) => precision !== 'float16' || hasFloat16);
}

/** In order of preference. */
export function candidatesFor({ precision, trainedAt }: SizeRequest, ground: Ground): Precision[] {
  if (precision !== 'auto') return [precision];
  const all = precisionsOn(ground);
  return trainedAt && all.includes(trainedAt) ? all.slice(all.indexOf(trainedAt)) : all;
}

export function attempt(request: SizeRequest, ground: Ground): Fit {
  const [load, budget] = [loadOf(request, ground), limitOf(ground.room)];
  const precisions = candidatesFor(request, ground);
  const { kept, isFixed } = request;
  if (kept?.device === ground.provider) {
    // An older plan lacks some sizes. It set no memory aside for a trace.
    const older = { ...DEFAULT_PLANS[kept.device], traceBytes: 0 };
    const fit = weigh(load, { ...older, ...kept.plan, precision: precisions[0] }, budget);
    // Only the CPU repeats itself to the bit, so only there does another plan lose anything.
    if (fit.fits || ground.provider === 'cpu') return fit;
  }
  if (!isFixed) return fitPlan(load, budget, precisions);
  const fits = precisions.map((precision) => usualFit(load, precision, budget));
  return fits.find((fit) => fit.fits) ?? fits[fits.length - 1];
}

import { BITS, describeRoom, limitOf, needFigure, weightsAt } from '../../shared/memory';
import type { MemoryFit, Presence } from '../../shared/models';
import { formatCount } from '../common/format';

export function formatMemory(bytes: number): string {
  return `${Number((bytes / 1e9).toFixed(bytes < 10e9 ? 1 : 0))} GB`;
}

export function formatParameters(count: number): string {
  if (count >= 999.5e6) return `${(count / 1e9).toFixed(1)} billion`;
  return count >= 1e6 ? `${Math.round(count / 1e6)} million` : formatCount(count);
}

export function presenceLabel(presence: Presence): string {
  if (presence.kind !== 'absent') return presence.kind === 'folder' ? 'In a folder' : 'Downloaded';
  return presence.partialBytes > 0 ? 'Partly downloaded' : 'Not downloaded';
}

export function fitLabel({ verdict, precision, neededBytes, room }: MemoryFit): string {
  if (verdict !== 'fits') return verdict === 'tight' ? 'Too little is free' : 'Too large';
  if (limitOf(room) === Infinity) return `Needs ${needFigure(neededBytes)}`;
  return `Fits at ${BITS[precision]}-bit`;
}

export function fitSentence({ verdict, device, precision, neededBytes, room }: MemoryFit): string {
  const advice = {
    fits: precision === 'float32' ? '' : ' Fewer bits save memory, and cost a little accuracy.',
    tight: ' Close other programs, or choose a smaller model.',
    'too-large': ` Choose a smaller model${neededBytes <= (room.free ?? Infinity) ? ', or raise the cap in Settings' : ''}.`,
  };
  return (
    `Training on short texts takes about ${needFigure(neededBytes)} on the ${device === 'cpu' ? 'processor' : 'graphics card'} ` +
    `${verdict === 'fits' ? '' : 'even '}with ${weightsAt(precision)}, and ${describeRoom(room)}.${advice[verdict]}`
  );
}

import type { Held, Room } from '../../shared/memory';
import { sum } from '../../shared/statistics';
import type { Provider } from '../graph/onnx';
import { gpuMemoryCap, memoryCap } from '../limits';
import { cardMemory } from './card-memory';
import { hostMemory } from './host-memory';
import type { Ground } from './request';
import { thisSystem, type System } from './system';

/** Of the installed memory, with all other programs closed. The system keeps the rest. */
export const ATTAINABLE_SHARE = 0.85;

export interface RoomOptions {
  held?: readonly Held[];
  /** What the process that will hold the model has already, which an estimate includes. By default this one's. */
  ownBytes?: number;
  system?: System;
}

const ifSet = (cap: number): number | undefined => (cap === Infinity ? undefined : cap);

/** What a model on this device could take in all. */
async function roomOn(
  provider: Provider,
  { held = [], ownBytes = process.memoryUsage.rss(), system = thisSystem }: RoomOptions,
): Promise<Room> {
  const isUnified = system.platform === 'darwin' && system.arch === 'arm64';
  const isCard = provider === 'webgpu' && !isUnified;
  const cap = ifSet(
    Math.min(isCard ? Infinity : memoryCap(), provider === 'webgpu' ? gpuMemoryCap() : Infinity),
  );
  const supply = await (isCard ? cardMemory(system) : hostMemory(system));
  if (!supply) return { isCard, cap };
  const { total } = supply;
  const now = Math.min(total, supply.free + (provider === 'cpu' ? ownBytes : 0));
  const holders = held.filter(({ device }) => isUnified || device === provider);
  // A holder may not have reached its estimate yet, but it cannot free more than it found.
  const later = Math.min(
    now + sum(holders.map(({ neededBytes }) => neededBytes)),
    Math.max(now, ...holders.map(({ room }) => room.free ?? 0)),
  );
  const hasGraphicsCap = !isCard && cap !== undefined && cap < memoryCap();
  return { isCard, cap, total, free: later, ...(hasGraphicsCap && { hasGraphicsCap }) };
}

/** Only a worker can ask a device for float16, so that is left to the caller. */
export async function groundOn(provider: Provider, options: RoomOptions = {}): Promise<Ground> {
  const room = await roomOn(provider, options);
  return {
    provider,
    room,
    hasFloat16: false,
    cpuRoom: room.isCard ? await roomOn('cpu', options) : undefined,
  };
}

/** What a model needs of the memory and what there is, in the same words for the app and the commands. */
import { InputError, messageOf } from './errors';
import type { Precision } from './precision';

/** The memory that a device draws on, in bytes. A figure that is not known or not set is absent. */
export interface Room {
  /** A graphics card's own, as against the computer's. */
  isCard: boolean;
  free?: number;
  total?: number;
  cap?: number;
  /** Where a GPU shares the computer's memory: its cap is the lower of the two. */
  hasGraphicsCap?: true;
}

/** How a model would be held, and whether it can be. Sizes are estimates, in bytes. */
export interface Sizing {
  device: 'cpu' | 'webgpu';
  /** When nothing fits, the one that came nearest. */
  precision: Precision;
  neededBytes: number;
  room: Room;
  fits: boolean;
  /** The plan saves memory at a cost in speed. */
  isShrunk: boolean;
  /** What was chosen and why, or why it is refused. */
  message: string;
  /** When it does not fit: sentences, each a change with which it would. */
  waysOut?: string[];
}

/** Work that holds memory now, and will have freed it before a new run starts. */
export type Held = Pick<Sizing, 'device' | 'neededBytes' | 'room'>;

export type PrecisionOption = Pick<Sizing, 'precision' | 'neededBytes' | 'fits' | 'isShrunk'>;

/** A recipe's sizing before it is run. */
export interface MemoryForecast extends Sizing {
  /** Each precision that the device has, as it would be if it were asked for. */
  options: PrecisionOption[];
  /** The tokenizer is not downloaded, so prompts are taken to be of a usual length. */
  isRough: boolean;
  /** It fits only once the run that is training has ended. */
  mustWait: boolean;
}

export const PRECISION_NAMES: Record<Precision, string> = {
  float32: 'Full (32-bit)',
  float16: 'Half (16-bit)',
  int8: '8-bit',
  int4: '4-bit',
};

export const BITS: Record<Precision, number> = { float32: 32, float16: 16, int8: 8, int4: 4 };

export const weightsAt = (precision: Precision): string => `${BITS[precision]}-bit weights`;

/** Infinity when nothing is known. */
export const limitOf = ({ free = Infinity, cap = Infinity }: Room): number => Math.min(free, cap);

/** A need is rounded up and a supply down, so that a refusal never shows two equal figures. */
export const needFigure = (bytes: number): string => `${(Math.ceil(bytes / 1e8) / 10).toFixed(1)} GB`;
const supplyFigure = (bytes: number): string => `${(Math.floor(bytes / 1e8 + 1e-9) / 10).toFixed(1)} GB`;

export const isGraphicsCap = ({ isCard, hasGraphicsCap }: Room): boolean => isCard || !!hasGraphicsCap;

/** A clause that names the limit in force. */
export function describeRoom(room: Room): string {
  const { isCard, free, cap } = room;
  if (cap !== undefined && cap <= (free ?? Infinity))
    return `the ${isGraphicsCap(room) ? 'graphics ' : ''}memory cap is ${Number((cap / 1e9).toFixed(2))} GB`;
  if (free === undefined) return "the graphics card's free memory is unknown";
  return `${supplyFigure(free)} is free${isCard ? ' on the graphics card' : ''}`;
}

export const whereCapIs = (isCard: boolean): string =>
  `in Settings (WHETSTONE_${isCard ? 'GPU_' : ''}MEMORY_GB on the command line)`;

export function refusalOf({ message, waysOut = [] }: Sizing): string {
  const others = waysOut.slice(1).map((way) => `Or ${way[0].toLowerCase()}${way.slice(1)}`);
  return [message, ...waysOut.slice(0, 1), ...others].join(' ');
}

/** As V8, the C++ libraries, onnxruntime, Vulkan and Direct3D put it. */
const OUT_OF_MEMORY =
  /out.?of.?(device.|host.)?memory|bad.alloc|failed to allocate|allocation failed|cannot allocate memory/i;
const OF_A_CARD = /webgpu|dawn|vulkan|vk_|d3d|metal|device.memory/i;

export const isOutOfMemory = (text: string): boolean => OUT_OF_MEMORY.test(text);

/** `fault` is what the failing library wrote. */
export function outOfMemoryAdvice(fault: string): string {
  const isCard = isOutOfMemory(fault) && OF_A_CARD.test(fault);
  return (
    `Close other programs and try again. If it happens again, set a ${isCard ? 'graphics ' : ''}memory cap ` +
    `${whereCapIs(isCard)} below what is free: a new run then takes smaller batches or a smaller precision.`
  );
}

/** Puts a failed allocation in plain words. Any other error is given back as it is. */
export function explainOutOfMemory(error: unknown): unknown {
  const message = messageOf(error);
  if (error instanceof InputError || !isOutOfMemory(message)) return error;
  const what = OF_A_CARD.test(message) ? "The graphics card's memory" : 'Memory';
  return new Error(`${what} ran out. ${outOfMemoryAdvice(message)}`, { cause: error });
}

/** The number types of tensors in a GGUF file, and which one each tensor gets. */
import { elementCount } from '../../engine/graph/shape';
import { FLOAT_BYTES, fromFloat32, toFloat32 } from '../../engine/weights/numbers';
import type { Quant } from '../../shared/export';
import { Q4_K } from './blocks/q4k';
import { Q6_K } from './blocks/q6k';
import { Q4_0, Q5_0, Q8_0 } from './blocks/small';

/** GGML's number for each. */
export const TYPE_IDS = { F32: 0, F16: 1, Q4_0: 2, Q5_0: 6, Q8_0: 8, Q4_K: 12, Q6_K: 14 } as const;
export type TensorType = keyof typeof TYPE_IDS;

const BLOCKS = { Q4_0, Q5_0, Q8_0, Q4_K, Q6_K };

const isFloat = (type: TensorType): type is 'F32' | 'F16' => type === 'F32' || type === 'F16';

/** How many numbers a row must be a multiple of. */
export function blockSize(type: TensorType): number {
  return isFloat(type) ? 1 : BLOCKS[type].size;
}

export function byteCount(type: TensorType, dims: readonly number[]): number {
  return (elementCount(dims) / blockSize(type)) * (isFloat(type) ? FLOAT_BYTES[type] : BLOCKS[type].bytes);
}

/** Refuses weights that are not finite. `name` is for that message. */
export function encode(weights: Float32Array, type: TensorType, name: string): Uint8Array {
  if (isFloat(type)) return fromFloat32(weights, type, name);
  fromFloat32(weights, 'F32', name);
  const block = BLOCKS[type];
  const out = new Uint8Array(byteCount(type, [weights.length]));
  for (let at = 0, place = 0; at < weights.length; at += block.size, place += block.bytes) {
    block.pack(weights, at, out, place);
  }
  return out;
}

export function decode(buffer: ArrayBuffer, type: TensorType): Float32Array {
  if (isFloat(type)) return toFloat32(buffer, type);
  const [block, stored] = [BLOCKS[type], new Uint8Array(buffer)];
  const weights = new Float32Array((stored.length / block.bytes) * block.size);
  for (let at = 0, place = 0; at < weights.length; at += block.size, place += block.bytes) {
    block.unpack(stored, place, weights, at);
  }
  return weights;
}

/** `fileType` is llama.cpp's number for the mix. */
export const MIXES = {
  f32: { fileType: 0, most: 'F32', head: 'F32' },
  f16: { fileType: 1, most: 'F16', head: 'F16' },
  q8_0: { fileType: 7, most: 'Q8_0', head: 'Q8_0' },
  q4_k_m: { fileType: 15, most: 'Q4_K', head: 'Q6_K' },
  q4_0: { fileType: 2, most: 'Q4_0', head: 'Q6_K' },
} as const satisfies Record<Quant<'gguf'>, { fileType: number; most: TensorType; head: TensorType }>;

/** For rows that are not a multiple of 256. What is not a multiple of 32 either stays in float16. */
const FALLBACKS: Partial<Record<TensorType, TensorType>> = { Q4_K: 'Q5_0', Q6_K: 'Q8_0' };

/** Q4_K_M spends more on the first and last eighth of the layers, and on every third between. */
function getsMoreBits(name: string, layers: number): boolean {
  const layer = Number(/^blk\.(\d+)\.(?:attn_v|attn_qkv|ffn_down)\./.exec(name)?.[1]);
  const eighth = Math.floor(layers / 8);
  return layer < eighth || layer >= Math.floor((7 * layers) / 8) || (layer - eighth) % 3 === 2;
}

/** The type that llama-quantize would choose. */
export function typeFor(
  quant: Quant<'gguf'>,
  { name, dims }: { name: string; dims: readonly number[] },
  { layers, tied }: { layers: number; tied: boolean },
): TensorType {
  if (dims.length === 1 || name === 'position_embd.weight') return 'F32';
  const isHead = name === (tied ? 'token_embd.weight' : 'output.weight');
  const wanted =
    quant === 'q4_k_m' && getsMoreBits(name, layers) ? 'Q6_K' : MIXES[quant][isHead ? 'head' : 'most'];
  return [wanted, FALLBACKS[wanted] ?? wanted].find((type) => dims[1] % blockSize(type) === 0) ?? 'F16';
}

import { cardMemory } from '../fit/card-memory';
import { thisSystem } from '../fit/system';
import type { Provider } from '../graph/onnx';

/**
 * Gives a function that tells the most by which the card's free memory has fallen since now, of the times that it
 * was asked. That counts other programs too. It gives undefined on the CPU, and where no tool can tell.
 */
export async function watchCard(
  provider: Provider,
  system = thisSystem,
): Promise<() => Promise<number | undefined>> {
  const before = provider === 'webgpu' ? await cardMemory(system) : undefined;
  let most = 0;
  return async () => {
    const now = before && (await cardMemory(system));
    if (!before || !now) return undefined;
    return (most = Math.max(most, before.free - now.free));
  };
}

import { cardMemory } from '../fit/card-memory';
import { thisSystem } from '../fit/system';
import type { Provider } from '../graph/onnx';

/**
 * What this process holds of a graphics card's memory. WebGPU cannot be asked, so this adds up by how much the
 * card's free memory falls during each piece of work. Buffers that the work gives back before it ends are missed.
 */
export class CardUse {
  /** Undefined on the CPU, and where no tool can tell. */
  peakBytes: number | undefined;
  private bytes = 0;

  constructor(
    private readonly provider: Provider,
    private readonly system = thisSystem,
  ) {}

  async during<T>(work: () => Promise<T>): Promise<T> {
    const before = this.provider === 'webgpu' ? await cardMemory(this.system) : undefined;
    const result = await work();
    const after = before && (await cardMemory(this.system));
    if (before && after) {
      this.bytes += before.free - after.free;
      this.peakBytes = Math.max(this.peakBytes ?? 0, this.bytes);
    }
    return result;
  }
}

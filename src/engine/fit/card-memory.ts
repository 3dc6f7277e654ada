/** A graphics card's memory. WebGPU cannot be asked, so the maker's tools are. */
import type { Supply, System } from './system';

const MIB = 2 ** 20;
const DRM = '/sys/class/drm';
/** Graphics that are built into a processor report a small reserve, and borrow the rest from the computer. */
const LARGEST_RESERVE = 2048 * MIB;

async function nvidiaCards(system: System): Promise<Supply[]> {
  const report = await system.run(
    'nvidia-smi',
    '--query-gpu=memory.total,memory.free',
    '--format=csv,noheader,nounits',
  );
  return [...report.matchAll(/^(\d+), *(\d+)\s*$/gm)].map(([, total, free]) => ({
    total: Number(total) * MIB,
    free: Number(free) * MIB,
  }));
}

function amdCards(system: System): Supply[] {
  return system
    .list(DRM)
    .filter((name) => /^card\d+$/.test(name))
    .flatMap((card) => {
      const read = (name: string): number =>
        Number.parseInt(system.read(`${DRM}/${card}/device/mem_info_vram_${name}`));
      const [total, used] = [read('total'), read('used')];
      return total > LARGEST_RESERVE && used >= 0 ? { total, free: total - used } : [];
    });
}

/** Of the largest card, since WebGPU does not say which it uses. Undefined when no tool can tell. */
export async function cardMemory(system: System): Promise<Supply | undefined> {
  const cards = [...(await nvidiaCards(system)), ...amdCards(system)];
  return cards.sort((a, b) => b.total - a.total).at(0);
}

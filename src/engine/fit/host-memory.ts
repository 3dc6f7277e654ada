/** The computer's free memory. File cache counts as free, since the system gives it up on demand. */
import { posix } from 'node:path';
import { sum } from '../../shared/statistics';
import type { Supply, System } from './system';

/** Of a Mac's memory, when `vm_stat` cannot be asked. */
const USUALLY_FREE = 0.75;

const CGROUPS = [
  {
    line: /^0::(.*)$/m,
    root: '/sys/fs/cgroup',
    limits: ['memory.max', 'memory.high'],
    usage: 'memory.current',
    cache: /^(?:in)?active_file (\d+)$/gm,
  },
  {
    line: /^\d+:(?:\w+,)*memory(?:,\w+)*:(.*)$/m,
    root: '/sys/fs/cgroup/memory',
    limits: ['memory.limit_in_bytes'],
    usage: 'memory.usage_in_bytes',
    cache: /^total_(?:in)?active_file (\d+)$/gm,
  },
];

const sumOf = (text: string, figures: RegExp): number =>
  sum([...text.matchAll(figures)].map(([, figure]) => Number(figure)));

const withParents = (path: string): string[] =>
  posix.dirname(path) === path ? [path] : [path, ...withParents(posix.dirname(path))];

/**
 * Every limit from the process's control group up to the root, which is where a container sees its own. Node's
 * `availableMemory` would count the file cache as used, and a container that has read a model is full of it.
 */
function containers(system: System): Supply[] {
  const membership = system.read('/proc/self/cgroup');
  return CGROUPS.flatMap(({ line, root, limits, usage, cache }) => {
    const group = line.exec(membership)?.[1];
    return (group ? withParents(group) : []).flatMap((path) => {
      const read = (name: string): string => system.read(posix.join(root, path, name));
      const total = Math.min(...limits.map((name) => Number(read(name)) || Infinity));
      const used = Math.max(0, Number(read(usage)) - sumOf(read('memory.stat'), cache));
      return total === Infinity ? [] : { total, free: Math.max(0, total - used) };
    });
  });
}

/** Node's figure for macOS is only the pages that hold nothing at all. */
async function freeOnMac(system: System, total: number): Promise<number> {
  const report = await system.run('/usr/bin/vm_stat');
  const pages = sumOf(report, /^Pages (?:free|inactive|speculative|purgeable): +(\d+)/gm);
  return pages * sumOf(report, /page size of (\d+) bytes/g) || USUALLY_FREE * total;
}

export async function hostMemory(system: System): Promise<Supply> {
  const { free, total } = system.memory();
  if (system.platform === 'darwin') return { free: await freeOnMac(system, total), total };
  const limits = system.platform === 'linux' ? containers(system) : [];
  return {
    free: Math.min(free, ...limits.map((limit) => limit.free)),
    total: Math.min(total, ...limits.map((limit) => limit.total)),
  };
}

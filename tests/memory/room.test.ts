import { afterEach, describe, expect, it, vi } from 'vitest';
import { groundOn } from '../../src/engine/fit/room';
import { describeRoom } from '../../src/shared/memory';
import { thisSystem, type System } from '../../src/engine/fit/system';

const [GB, MIB] = [1e9, 2 ** 20];

afterEach(() => void vi.unstubAllEnvs());

/** A computer with 20 of 32 GB free. `texts` are its files, and the output of its tools. */
function computer(texts: Record<string, string | number> = {}, kind: Partial<System> = {}): System {
  const read = (name: string) => String(texts[name] ?? '');
  return {
    platform: 'linux',
    arch: 'x64',
    memory: () => ({ free: 20 * GB, total: 32 * GB }),
    read,
    list: () => ['card0', 'card0-DP-1', 'card1', 'renderD128'],
    run: async (command) => read(command),
    ...kind,
  };
}

const room = async (provider, system: System, options = {}) =>
  (await groundOn(provider, { system, ownBytes: 0, ...options })).room;

const VM_STAT = `Mach Virtual Memory Statistics: (page size of 16384 bytes)
Pages free:                               10000.
Pages active:                            400000.
Pages inactive:                          300000.
Pages speculative:                         5000.
Pages wired down:                        150000.
Pages purgeable:                           1000.
Pages purged:                          99999999.
`;
const mac = (texts) => computer(texts, { platform: 'darwin', arch: 'arm64' });

describe("the computer's memory", () => {
  it('is what is free with what the process holds already, and the cap', async () => {
    vi.stubEnv('WHETSTONE_MEMORY_GB', '8');
    expect(await room('cpu', computer(), { ownBytes: GB })).toEqual({
      isCard: false,
      free: 21 * GB,
      total: 32 * GB,
      cap: 8 * GB,
    });
  });

  it("keeps to a container's limit, whose file cache is free and whose shared memory is not", async () => {
    const system = computer({
      '/proc/self/cgroup': '0::/\n',
      '/sys/fs/cgroup/memory.max': `${8 * GB}\n`,
      '/sys/fs/cgroup/memory.high': 'max\n',
      '/sys/fs/cgroup/memory.current': 7.5 * GB,
      '/sys/fs/cgroup/memory.stat': `anon ${GB}\nfile ${6.5 * GB}\nshmem ${0.5 * GB}\ninactive_file ${4 * GB}\nactive_file ${2 * GB}\n`,
    });
    expect(await room('cpu', system)).toMatchObject({ free: 6.5 * GB, total: 8 * GB });
  });

  it('finds the limit of a parent group, in the first version of control groups too', async () => {
    const system = computer({
      '/proc/self/cgroup': '5:devices:/\n4:memory:/jobs/one\n0::/\n',
      '/sys/fs/cgroup/memory/jobs/one/memory.limit_in_bytes': '9223372036854771712',
      '/sys/fs/cgroup/memory/jobs/memory.limit_in_bytes': 6 * GB,
      '/sys/fs/cgroup/memory/jobs/memory.usage_in_bytes': 5 * GB,
      '/sys/fs/cgroup/memory/jobs/memory.stat': `inactive_file 7\ntotal_inactive_file ${2 * GB}\ntotal_active_file ${GB}\n`,
    });
    expect(await room('cpu', system)).toMatchObject({ free: 4 * GB, total: 6 * GB });
  });

  it('counts the pages that a Mac can reclaim, or three quarters when it cannot be asked', async () => {
    expect((await room('cpu', mac({ '/usr/bin/vm_stat': VM_STAT }))).free).toBe(316_000 * 16_384);
    expect((await room('cpu', mac({}))).free).toBe(24 * GB);
  });

  it('includes what a run on the same device will free, but no more than that run found', async () => {
    const free = async (device, neededBytes) =>
      (await room('cpu', computer(), { held: [{ device, neededBytes, room: { free: 28 * GB } }] })).free;
    expect(await free('cpu', 5 * GB)).toBe(25 * GB);
    expect(await free('cpu', 15 * GB)).toBe(28 * GB);
    expect(await free('webgpu', 5 * GB)).toBe(20 * GB);
  });

  it('is read from this system, where a missing tool or file is no fault', async () => {
    const { free, total } = await room('cpu', thisSystem);
    expect(free).toBeGreaterThan(0);
    expect(free).toBeLessThanOrEqual(total);
    const absent = '/no/such/thing';
    expect([await thisSystem.run(absent), thisSystem.read(absent), thisSystem.list(absent)]).toEqual([
      '',
      '',
      [],
    ]);
  });

  it('is asked of tools that see no keys', async () => {
    vi.stubEnv('HF_TOKEN', 'secret');
    expect(await thisSystem.run(process.execPath, '-p', 'process.env.HF_TOKEN')).toBe('undefined\n');
  });
});

describe("a graphics card's memory", () => {
  const amd = (card: number, total: number, used: number) => ({
    [`/sys/class/drm/card${card}/device/mem_info_vram_total`]: `${total * MIB}\n`,
    [`/sys/class/drm/card${card}/device/mem_info_vram_used`]: `${used * MIB}\n`,
  });

  it.each([
    ['the larger of two from nvidia-smi', { 'nvidia-smi': '8192, 8000\r\n24564, 20000\r\n' }, 20_000 * MIB],
    ["an AMD card beside the processor's own", { ...amd(0, 512, 100), ...amd(1, 16_384, 384) }, 16_000 * MIB],
    ['unknown for built-in graphics', amd(0, 512, 100), undefined],
    ['unknown when the tool has no figure', { 'nvidia-smi': '[N/A], [N/A]\n' }, undefined],
    ['unknown without a tool', {}, undefined],
  ])('is %s', async (_, texts, free) => {
    const found = await room('webgpu', computer(texts));
    expect([found.isCard, found.free]).toEqual([true, free]);
  });

  it("has its own cap, and on Apple silicon is the computer's under both caps", async () => {
    vi.stubEnv('WHETSTONE_MEMORY_GB', '3');
    vi.stubEnv('WHETSTONE_GPU_MEMORY_GB', '6');
    expect(await room('webgpu', computer())).toEqual({ isCard: true, cap: 6 * GB });
    expect(await room('webgpu', mac({}))).toMatchObject({ isCard: false, free: 24 * GB, cap: 3 * GB });
    expect(describeRoom(await room('webgpu', mac({})))).toBe('the memory cap is 3 GB');
    vi.stubEnv('WHETSTONE_GPU_MEMORY_GB', '2');
    expect(describeRoom(await room('webgpu', mac({})))).toBe('the graphics memory cap is 2 GB');
  });
});

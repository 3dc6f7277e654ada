/** Every budget here is taken from the estimate, so these hold however it is calibrated. */
import { describe, expect, it } from 'vitest';
import { SHAPES } from '../../bench/shapes';
import { DEFAULT_PLANS } from '../../src/engine/engine';
import { fitPlan, HEADROOM, leastWithinReason, usualFit, weigh } from '../../src/engine/fit/plan';
import { sizeUp } from '../../src/engine/fit/size-up';
import { layOutLora } from '../../src/engine/lora/layout';
import { parseArchitecture } from '../../src/engine/models/families';
import { listedArchitecture } from '../../src/engine/models/known';
import { memoryFit } from '../../src/service/model-standing';
import { InputError } from '../../src/shared/errors';
import { explainOutOfMemory, refusalOf } from '../../src/shared/memory';
import { loraSchema } from '../../src/shared/recipe';
import { RECIPE_REMEDIES } from '../../src/training/run/request';

const ON_CPU = ['float32', 'int8', 'int4'] as const;
const modelOf = (architecture) => ({ architecture, layout: layOutLora(architecture, loraSchema.parse({})) });
const model = modelOf(parseArchitecture({ ...SHAPES['1.5B'], max_position_embeddings: 32_768 }, '1.5B'));
const work = { promptTokens: 200, answerTokens: 256, rows: 64, samples: true, learns: true };
const load = { ...model, work, provider: 'cpu' as const };
const onCard = { ...load, provider: 'webgpu' as const };
const request = { name: 'Large', ...model, work, precision: 'auto', remedies: RECIPE_REMEDIES };

const spare = ({ neededBytes }) => Math.ceil(HEADROOM * neededBytes) + 1;
const cpu = (free: number, more = {}) => ({
  provider: 'cpu',
  hasFloat16: false,
  room: { isCard: false, free, total: free, ...more },
});
const card = (room, hasFloat16 = true) => ({
  provider: 'webgpu',
  hasFloat16,
  room: { isCard: true, ...room },
});
function size(ground, changes = {}) {
  const { sizing } = sizeUp({ ...request, ...changes }, ground);
  return { ...sizing, message: refusalOf(sizing) };
}

describe('the plan for a budget', () => {
  it('is the default, unchanged, when that fits', () => {
    const { plan, isShrunk } = fitPlan(load, spare(usualFit(load, 'float32')), ON_CPU);
    expect([plan, isShrunk]).toEqual([{ ...DEFAULT_PLANS.cpu, precision: 'float32' }, false]);
  });

  it('has a copy of float32 weights on the CPU with room to spare, except for very short answers', () => {
    const usual = usualFit(load, 'float32');
    const packed = fitPlan(load, Infinity, ON_CPU);
    expect(packed).toMatchObject({ isShrunk: false, plan: { ...usual.plan, packsCopy: true } });
    expect(packed.estimate.weights / usual.estimate.weights).toBeCloseTo(2, 2);
    const others = [
      fitPlan(load, spare(packed) - 1e6, ON_CPU),
      fitPlan({ ...load, work: { ...work, answerTokens: 16 } }, Infinity, ON_CPU),
      fitPlan({ ...load, work: { ...work, rows: 7 } }, Infinity, ['int8']),
      fitPlan(onCard, Infinity, ON_CPU),
    ];
    for (const { plan } of others) expect(plan).not.toHaveProperty('packsCopy');
  });

  it('scales 8-bit matrices by row for 8 rows or more on the CPU, in less memory than blocks take', () => {
    const [few, many] = [7, 8].map((rows) => usualFit({ ...load, work: { ...work, rows } }, 'int8'));
    expect([few.plan.scalesRows, many.plan.scalesRows]).toEqual([undefined, true]);
    expect(many.estimate.weights).toBeLessThan(few.estimate.weights);
    const packed = fitPlan({ ...load, work: { ...work, rows: 8 } }, Infinity, ['int8']);
    expect(packed.plan).toEqual({ ...many.plan, packsCopy: true });
    expect(packed.estimate.weights).toBeGreaterThan(1.4 * many.estimate.weights);
    expect(usualFit(onCard, 'int8').plan).not.toHaveProperty('scalesRows');
  });

  it('counts the rows that answers in turns start with, and the pass that reads their results', () => {
    const long = { ...work, answerTokens: 2048, learns: false };
    const [plain, inTurns] = [false, true].map(
      (hasTurns) => usualFit({ ...load, work: { ...long, hasTurns } }, 'float32').neededBytes,
    );
    expect(inTurns - plain).toBeGreaterThan(4 * 64 * model.architecture.vocabulary);
    expect(inTurns - plain).toBeLessThan(DEFAULT_PLANS.cpu.cacheBytes);
  });

  it('gives up speed before precision, and precision a step at a time', () => {
    for (const [i, precision] of ON_CPU.entries()) {
      const budget = spare(leastWithinReason(load, precision));
      expect(fitPlan(load, budget, ON_CPU)).toMatchObject({
        fits: true,
        isShrunk: true,
        plan: { precision },
      });
      expect(fitPlan(load, budget - 1e6, ON_CPU).plan.precision).toBe(ON_CPU[i + 1] ?? 'int4');
    }
  });

  it('keeps to every budget, and makes no cut that it could do without', () => {
    for (let budget = 1e9; budget < 20e9; budget *= 1.25) {
      const { plan, fits, neededBytes } = fitPlan(load, budget, ON_CPU);
      expect(fits).toBe(neededBytes <= budget);
      for (const [key, usual] of Object.entries({ ...DEFAULT_PLANS.cpu, samplerCopy: true })) {
        if ((plan[key] ?? usual) === usual) continue;
        const undone = weigh(load, { ...plan, [key]: usual }, budget).neededBytes;
        expect(undone, `${key} at ${budget}`).toBeGreaterThan(Math.max(neededBytes, budget / HEADROOM));
      }
    }
  });

  it('is refused only below the smallest plan of all', () => {
    const { neededBytes, fits } = fitPlan(load, 0, ON_CPU);
    expect([fits, fitPlan(load, neededBytes, ON_CPU).fits]).toEqual([false, true]);
  });
});

describe('the choice', () => {
  it('says what it took and why, with the figures', () => {
    const { precision, message } = size(cpu(64e9, { cap: spare(leastWithinReason(load, 'int8')) }));
    expect(precision).toBe('int8');
    expect(message).toMatch(
      /^With 8-bit weights.* it needs about [\d.]+ GB, and the memory cap is [\d.]+ GB\. With 32-bit weights it would need [\d.]+ GB\.$/,
    );
  });

  it('honours a precision that is asked for, though a better one would fit', () => {
    expect(size(cpu(64e9), { precision: 'int4' })).toMatchObject({ precision: 'int4', isShrunk: false });
  });

  it("takes a run's own precision when it fits, and else the nearest that does", () => {
    expect(size(cpu(64e9), { trainedAt: 'int8' }).precision).toBe('int8');
    expect(size(cpu(spare(leastWithinReason(load, 'int4'))), { trainedAt: 'int8' }).precision).toBe('int4');
    expect(size(cpu(64e9), { trainedAt: 'float16' }).precision).toBe('float32');
  });

  it('takes float16 only on a card that has it, and only when float32 does not fit', () => {
    const free = spare(leastWithinReason(onCard, 'float16'));
    expect(size(card({ free: 80e9 })).precision).toBe('float32');
    expect(size(card({ free })).precision).toBe('float16');
    expect(size(card({ free }, false)).precision).toBe('int8');
    expect(() => size(cpu(64e9), { precision: 'float16' })).toThrow(
      /the CPU does not\. Set precision to float32/,
    );
  });

  it("says so when a card's memory is unknown, and goes by a cap if there is one", () => {
    expect(size(card({}))).toMatchObject({
      precision: 'float32',
      fits: true,
      message: expect.stringMatching(/free memory is unknown\. .*WHETSTONE_GPU_MEMORY_GB/),
    });
    expect(size(card({ cap: spare(leastWithinReason(onCard, 'int8')) })).precision).toBe('int8');
  });

  it('leaves room for a judge', () => {
    const free = spare(leastWithinReason(load, 'float32'));
    const { precision, message } = size(cpu(free), { beside: () => 1e9 });
    expect([precision, message]).toEqual([
      'int8',
      expect.stringContaining('1.0 GB of it for other models, such as a judge or a teacher'),
    ]);
  });

  it("keeps a run's plan on its own device, and fits one at its precision on another", () => {
    const plan = { ...DEFAULT_PLANS.cpu, rows: 5, precision: 'int8' };
    const resumed = { ...request, precision: 'int8', kept: { device: 'cpu', threads: 1, plan } };
    expect(sizeUp(resumed, cpu(64e9)).plan).toEqual(plan);
    expect(sizeUp(resumed, cpu(weigh(load, plan, 0).neededBytes - 1)).sizing.fits).toBe(false);
    const moved = { ...resumed, kept: { ...resumed.kept, device: 'webgpu' } };
    expect(sizeUp(moved, cpu(64e9)).plan).toEqual({
      ...DEFAULT_PLANS.cpu,
      precision: 'int8',
      scalesRows: true,
      packsCopy: true,
    });
    const smallCard = card({ free: weigh(onCard, plan, 0).neededBytes - 1 });
    expect(sizeUp(moved, smallCard).sizing).toMatchObject({ fits: true, precision: 'int8' });
  });

  it('asks no room for a trace of a run that began without one', () => {
    const { traceBytes: _, ...plan } = { ...DEFAULT_PLANS.cpu, keptBytes: 0, precision: 'float32' };
    const room = cpu(weigh(load, { ...plan, traceBytes: 0 }, 0).neededBytes);
    expect(size(room, { precision: 'float32', kept: { device: 'cpu', threads: 1, plan } }).fits).toBe(true);
  });

  it('speaks of smaller batches only when they are', () => {
    const usual = usualFit(load, 'float32');
    expect(size(cpu(usual.neededBytes)).message).toMatch(/^With 32-bit weights and some work done twice it/);
    expect(size(cpu(spare(leastWithinReason(load, 'float32')))).message).toMatch(/smaller batches/);
  });
});

describe('a refusal', () => {
  const least = fitPlan(load, 0, ON_CPU).neededBytes;

  it('offers a precision and a model, each of which then fits', () => {
    const ground = cpu(spare(leastWithinReason(load, 'int8')));
    const { fits, message } = size(ground, { precision: 'float32' });
    expect(fits).toBe(false);
    expect(message).toMatch(/^Large needs about [\d.]+ GB of memory to train with 32-bit .* GB is free\. /);
    expect(message).toContain('Set precision to int8');
    expect(message).not.toMatch(/close|cap/i);
    const smaller = listedArchitecture(/such as (\S+)\.$/.exec(message)[1]);
    expect(size(ground, { precision: 'float32', ...modelOf(smaller) }).fits).toBe(true);
  });

  it.each([
    ['closing programs', { total: 32e9 }, /Close other programs/, /cap/],
    ['raising the cap', { free: 32e9, total: 32e9, cap: least / 2 }, /Raise the cap/, /close/i],
    ['both together', { total: 32e9, cap: 0.9 * least }, /Raise the cap .*, and close/, /Set precision/],
    ['neither on a computer that is too small', { cap: least / 2 }, /even with 4-bit/, /Raise|close/i],
  ])('offers %s', (_, room, offered, absent) => {
    const { message } = size(cpu(0.8 * least, room));
    expect(message).toMatch(offered);
    expect(message).not.toMatch(absent);
  });

  it('offers the CPU beside a small card only when that has the room', () => {
    const beside = (free: number) =>
      size({ ...card({ free: 1e8, total: 1e8 }), cpuRoom: cpu(free).room }).message;
    expect(beside(64e9)).toContain('Set device to cpu');
    expect(beside(1e8)).toMatch(/is free on the graphics card\. Use a computer with more memory\.$/);
  });
});

it.each([
  [cpu(64e9), 'fits', 'float32'],
  [cpu(5e9), 'fits', 'int8'],
  [cpu(0.5e9, { total: 16e9 }), 'tight', 'int4'],
  [cpu(64e9, { cap: 0.5e9 }), 'too-large', 'int4'],
])('the Model screen weighs 1.5 billion parameters against %j', (ground, verdict, precision) => {
  expect(memoryFit(model.architecture, ground)).toMatchObject({ verdict, precision });
});

it.each([
  ['Array buffer allocation failed', /^Memory ran out\. .*WHETSTONE_MEMORY_GB/],
  [
    'BFCArena::AllocateRawInternal Failed to allocate memory for requested buffer of size 9',
    /^Memory ran out/,
  ],
  ['Exception during initialization: std::bad_alloc', /^Memory ran out/],
  [
    'vkAllocateMemory failed with VK_ERROR_OUT_OF_DEVICE_MEMORY',
    /^The graphics card's .*WHETSTONE_GPU_MEMORY_GB/,
  ],
  ['The disk is full', /^The disk is full$/],
])('the failure "%s" is put plainly', (fault, said) => {
  expect(explainOutOfMemory(new Error(fault)).message).toMatch(said);
  expect(explainOutOfMemory(new InputError(fault)).message).toBe(fault);
});

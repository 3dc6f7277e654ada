import { toOnnx, type Provider } from '../graph/onnx';
import { elementTypeOf, outputName, type Elements, type OnnxGraph } from '../graph/onnx-writer';
import { evaluateDim } from '../graph/shape';
import { input, type ElementType, type Tensor } from '../graph/tensor';
import { threadCount } from '../limits';
import { ort, type OrtSession, type OrtSessionOptions, type OrtTensor } from './ort';
import { Pool } from './pool';
import { discard, free, Value, type Feeds, type HostArray } from './value';

/** Runs a compiled graph. Feeds that the graph does not read are ignored. The caller owns the results. */
export type Program<Name extends string = string> = (feeds: Feeds) => Promise<Record<Name, Value>>;

export interface ProgramOptions {
  /** Intermediate nodes that are not computed, each with what is fed in its place. */
  given?: ReadonlyMap<Tensor, Tensor>;
  /** Outputs that the host will read, which then need no separate download. */
  forHost?: readonly string[];
  /** Lets nodes run on the CPU. WebGPU has no operator that copies bytes, so their upload needs it. */
  fallback?: boolean;
}

/** One execution provider, with every session and tensor made on it. */
export class Device {
  /** Only the CPU's programs read the host's memory in place. */
  readonly pool?: Pool;
  private readonly sessions: OrtSession[] = [];
  private readonly live = new Set<Value>();
  private readonly copies = new Map<string, Program<'x'>>();

  /** CPU results are bit-identical for a given number of `threads`. */
  constructor(
    readonly kind: Provider,
    readonly threads = threadCount(),
  ) {
    if (kind === 'cpu') this.pool = new Pool();
  }

  get liveValues(): number {
    return this.live.size;
  }

  /** The graph is compiled when it first runs, so programs that a job never needs cost nothing. */
  program<Name extends string>(outputs: Record<Name, Tensor>, options: ProgramOptions = {}): Program<Name> {
    const names = Object.keys(outputs) as Name[];
    let compiled: Promise<{ graph: OnnxGraph; session: OrtSession }> | undefined;
    return async (feeds) => {
      const { graph, session } = await (compiled ??= this.compile(outputs, options));
      const results = await session.run(bind(graph, feeds));
      const entries = names.map((name) => [name, this.adopt(results[outputName(name)], true)]);
      return Object.fromEntries(entries) as Record<Name, Value>;
    };
  }

  /** On the CPU the value is a view of `host`, which must then stay unchanged. */
  async upload(host: HostArray<Elements>): Promise<Value> {
    if (this.kind === 'cpu') return this.adopt(toTensor(host), false);
    return (await this.copy(host.dims.length, [], elementTypeOf(host.data))({ x: host })).x;
  }

  async download(value: Value): Promise<Float32Array> {
    if (value.tensor.location === 'cpu') return this.view(value).slice();
    // `getData()` on a GPU tensor crashes the process; a session's output is copied safely.
    using copy = (await this.copy(value.dims.length, ['x'])({ x: value })).x;
    return this.view(copy).slice();
  }

  /** The numbers of a value that is in the host's memory, valid until it is freed. */
  view(value: Value): Float32Array {
    return value.tensor.data as Float32Array;
  }

  /** Tensors go first: freeing one after its session has been released crashes the process. */
  async close(): Promise<void> {
    free([...this.live]);
    this.pool?.[Symbol.dispose]();
    for (const session of this.sessions.splice(0)) await session.release();
  }

  private copy(rank: number, forHost: string[], type: ElementType = 'float32'): Program<'x'> {
    const key = `${type} ${rank} ${forHost.join()}`;
    const shape = Array.from({ length: rank }, (_, axis) => `d${axis}`);
    const program =
      this.copies.get(key) ??
      this.program({ x: input('x', shape, type) }, { forHost, fallback: type === 'uint8' });
    this.copies.set(key, program);
    return program;
  }

  private adopt(tensor: OrtTensor, ownsData: boolean): Value {
    const value = new Value(tensor, (freed) => {
      this.live.delete(freed);
      if (ownsData && tensor.location === 'cpu') discard(this.view(freed));
      tensor.dispose();
    });
    this.live.add(value);
    return value;
  }

  private async compile(
    outputs: Record<string, Tensor>,
    options: ProgramOptions,
  ): Promise<{ graph: OnnxGraph; session: OrtSession }> {
    const graph = toOnnx(outputs, this.kind, options.given);
    const session = await ort().InferenceSession.create(graph.model, {
      ...(this.kind === 'cpu' ? cpuOptions(this.threads) : webGpuOptions(Object.keys(outputs), options)),
      externalData: graph.externalData,
      // The lowerings choose each product's form for its provider, and the optimiser would rewrite them.
      graphOptimizationLevel: 'disabled',
      enableMemPattern: false,
      logSeverityLevel: 4,
    });
    this.sessions.push(session);
    return { graph, session };
  }
}

function cpuOptions(threads: number): OrtSessionOptions {
  return {
    executionProviders: ['cpu'],
    intraOpNumThreads: threads,
    // Each session would keep an arena as large as its own peak. Without them, the sessions reuse one heap.
    enableCpuMemArena: false,
    extra: {
      session: {
        // Each session has its own threads; left spinning, they would take the cores from the next session.
        force_spinning_stop: '1',
        // Masked attention scores underflow, and denormal arithmetic is very slow.
        set_denormal_as_zero: '1',
        // Constants are read where they lie, so they must stay there unchanged for as long as their program is used.
        use_external_initializer_file_buffers_directly: '1',
      },
    },
  };
}

function webGpuOptions(outputs: string[], { forHost = [], fallback }: ProgramOptions): OrtSessionOptions {
  const locations = outputs.map(
    (name) => [outputName(name), forHost.includes(name) ? 'cpu' : 'gpu-buffer'] as const,
  );
  return {
    executionProviders: [{ name: 'webgpu', enableMatmulFp32Accumulation: true }],
    intraOpNumThreads: 1,
    preferredOutputLocation: Object.fromEntries(locations),
    extra: { session: { disable_cpu_ep_fallback: fallback ? '0' : '1' } },
  };
}

function toTensor({ data, dims }: HostArray<Elements>): OrtTensor {
  return new (ort().Tensor)(elementTypeOf(data), data, dims);
}

/** Picks the graph's inputs from `feeds`, and works out the integer lists that depend on their sizes. */
function bind(graph: OnnxGraph, feeds: Feeds): Record<string, OrtTensor> {
  const tensors: Record<string, OrtTensor> = {};
  const sizes = new Map<string, number>();
  for (const [name, shape] of graph.inputs) {
    if (!(name in feeds)) throw new Error(`The graph's input "${name}" was not fed.`);
    const feed = feeds[name];
    tensors[name] = feed instanceof Value ? feed.tensor : toTensor(feed);
    shape.forEach((dim, axis) => {
      if (typeof dim === 'string') sizes.set(dim, feed.dims[axis]);
    });
  }
  for (const [name, list] of graph.sizeInputs) {
    const values = BigInt64Array.from(list, (dim) => BigInt(evaluateDim(dim, sizes)));
    tensors[name] = new (ort().Tensor)('int64', values, [values.length]);
  }
  return tensors;
}

/** The decoder as a file that stands alone, with the inputs and outputs that Transformers.js expects. */
import { TensorProto_DataLocation as DataLocation } from 'onnx-buf';
import { INTEGER_ARITHMETIC } from '../../engine/graph/narrow';
import { toOnnx } from '../../engine/graph/onnx';
import {
  DATA_TYPES,
  OnnxWriter,
  valueInfo,
  type Attributes,
  type ValueInfo,
} from '../../engine/graph/onnx-writer';
import { isStatic, type Dim, type Shape } from '../../engine/graph/shape';
import type { ElementType, Tensor } from '../../engine/graph/tensor';
import type { Architecture } from '../../engine/models/architecture';
import { attentionKinds } from '../../engine/models/blocks';
import { placedParts, type DataFile } from './data-files';
import { decoderOutputs } from './decoder';
import { BATCH, FRESH, TOKENS, TOTAL } from './names';
import { partBytes, type Weight } from './weights';

/** What the engine feeds to its own graphs, this one holds or computes. */
class DecoderWriter extends OnnxWriter {
  protected override readonly inlineBytes = Infinity;
  /** By the name of the decoder's input that each stands for. */
  private readonly provided = new Map<string, string>();
  private readonly sizes = new Map<Dim, string>();

  constructor(
    architecture: Architecture,
    files: readonly DataFile[],
    private readonly outputs: Record<string, Tensor>,
  ) {
    super();
    const ids = this.fed('input_ids', [BATCH, FRESH]);
    this.sizes.set(BATCH, this.node('Shape', [ids], { start: 0, end: 1 }));
    this.sizes.set(FRESH, this.node('Shape', [ids], { start: 1, end: 2 }));
    this.sizes.set(TOKENS, this.node('Mul', [this.size(BATCH), this.size(FRESH)]));
    this.provided.set('ids', this.reshape(this.cast(ids, 'int32'), [-1]));
    this.provideCounts(this.fed('attention_mask', [BATCH, TOTAL]));
    this.providePositions(this.fed('position_ids', [BATCH, FRESH]), architecture);
    this.provideWeights(files);
  }

  override input(name: string, type: ElementType, shape: Shape): string {
    return this.provided.get(name) ?? super.input(name, type, shape);
  }

  override integers(values: Shape): string {
    if (isStatic(values)) return super.integers(values);
    const sizes = values.map((dim) => this.size(dim));
    return this.once(values.join(), () => this.node('Concat', sizes, { axis: 0 }));
  }

  override fused(opType: string, args: string[], attributes: Attributes = {}): string {
    if (attributes.bits !== 8) return super.fused(opType, args, attributes);
    // In floats, the CPU would widen the whole head again for each token.
    if (opType === 'MatMulNBits') {
      return super.fused(opType, args, { ...attributes, accuracy_level: INTEGER_ARITHMETIC });
    }
    // The browser's build has no GatherBlockQuantized, and whole bytes need none.
    const [codes, ids, scales] = args;
    const rows = this.cast(this.node('Gather', [codes, ids]), 'float32');
    const centred = this.node('Sub', [rows, this.constant(Float32Array.of(128), [])]);
    return this.node('Mul', [centred, this.node('Gather', [scales, ids])]);
  }

  protected override outputInfo(name: string, type: ElementType): ValueInfo {
    return valueInfo(name, type, this.outputs[name].shape);
  }

  private size(dim: Dim): string {
    const value = typeof dim === 'number' ? super.integers([dim]) : this.sizes.get(dim);
    if (value === undefined) throw new Error(`No input gives the size "${dim}".`);
    return value;
  }

  private once(key: string, make: () => string): string {
    const value = this.sizes.get(key) ?? make();
    this.sizes.set(key, value);
    return value;
  }

  private fed(name: string, shape: Shape): string {
    this.inputInfo.push(valueInfo(name, 'int64', shape));
    return name;
  }

  private cast(value: string, type: ElementType): string {
    return this.node('Cast', [value], { to: DATA_TYPES[type] });
  }

  private reshape(value: string, pattern: number[]): string {
    return this.node('Reshape', [value, this.integers(pattern)]);
  }

  /** For each slot, how many real tokens its row holds up to there. */
  private provideCounts(mask: string): void {
    const real = this.cast(mask, 'float32');
    const counts = this.node('CumSum', [real, this.constant(Int32Array.of(1), [])]);
    const [start, end] = [this.node('Neg', [this.size(FRESH)]), this.integers([Number.MAX_SAFE_INTEGER])];
    const latest = this.node('Slice', [counts, start, end, this.integers([1])]);
    this.provided.set('realKeys', this.reshape(real, [0, 1, 1, -1]));
    this.provided.set('keyCounts', this.reshape(counts, [0, 1, 1, -1]));
    this.provided.set('queryCounts', this.reshape(latest, [0, 1, -1, 1]));
  }

  /** Angles are computed as they are needed: a table for a whole context can be larger than a small model. */
  private providePositions(positions: string, architecture: Architecture): void {
    attentionKinds(architecture).forEach(({ rotary }, kind) => {
      if (!rotary) {
        this.provided.set('positions', this.reshape(this.cast(positions, 'int32'), [-1]));
        return;
      }
      const { frequencies, amplitude } = rotary;
      const column = this.reshape(this.cast(positions, 'float32'), [-1, 1]);
      const angles = this.node('Mul', [column, this.constant(frequencies, [frequencies.length])]);
      const scale = this.constant(Float32Array.of(amplitude), []);
      this.provided.set(`cos${kind}`, this.node('Mul', [this.node('Cos', [angles]), scale]));
      this.provided.set(`sin${kind}`, this.node('Mul', [this.node('Sin', [angles]), scale]));
    });
  }

  private provideWeights(files: readonly DataFile[]): void {
    for (const part of placedParts(files)) {
      const place = { location: part.file, offset: part.offset, length: partBytes(part) };
      this.initializer.push({
        name: part.name,
        dataType: DATA_TYPES[part.type],
        dims: part.dims.map(BigInt),
        dataLocation: DataLocation.EXTERNAL,
        externalData: Object.entries(place).map(([key, value]) => ({ key, value: String(value) })),
      });
      this.provided.set(part.name, part.name);
    }
  }
}

export function encodeGraph(
  architecture: Architecture,
  weights: ReadonlyMap<string, Weight>,
  files: readonly DataFile[],
): Uint8Array {
  const outputs = decoderOutputs(architecture, weights);
  // WebGPU's forms run on every provider, and leave a tied matrix where it is.
  return toOnnx(outputs, 'webgpu', new Map(), new DecoderWriter(architecture, files, outputs)).model;
}

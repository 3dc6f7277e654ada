import { create, toBinary, type MessageInitShape } from '@bufbuild/protobuf';
import {
  AttributeProto_AttributeType as AttributeType,
  ModelProtoSchema,
  TensorProto_DataLocation as DataLocation,
  TensorProto_DataType as DataType,
  type AttributeProtoSchema,
  type NodeProtoSchema,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from 'onnx-buf';
import { earliestResultsFirst } from './node-order';
import { isStatic, type Shape } from './shape';
import type { ElementType } from './tensor';

/** A number is an integer attribute, a list is a list of integers. */
export type Attributes = Record<string, number | readonly number[] | { float: number }>;

/** What a runtime needs to load and feed a graph. */
export interface OnnxGraph {
  model: Uint8Array;
  /** Large constants, which stay outside the model's bytes because protobuf stops at 2 GB. */
  externalData: { path: string; data: Uint8Array }[];
  inputs: Map<string, Shape>;
  /** Integer lists that depend on run-time sizes. They are fed, as WebGPU has no shape arithmetic. */
  sizeInputs: Map<string, Shape>;
}

const MICROSOFT = 'com.microsoft';
export const DATA_TYPES = {
  float32: DataType.FLOAT,
  float16: DataType.FLOAT16,
  int32: DataType.INT32,
  int64: DataType.INT64,
  uint8: DataType.UINT8,
};

/** Float16 numbers are held as their bits. */
export type Elements = Float32Array | Uint16Array | Int32Array | Uint8Array;

export function elementTypeOf(data: Elements): ElementType {
  if (data instanceof Float32Array) return 'float32';
  if (data instanceof Uint16Array) return 'float16';
  return data instanceof Int32Array ? 'int32' : 'uint8';
}

function attribute(name: string, value: Attributes[string]): MessageInitShape<typeof AttributeProtoSchema> {
  if (typeof value === 'number') return { name, type: AttributeType.INT, i: BigInt(value) };
  if ('float' in value) return { name, type: AttributeType.FLOAT, f: value.float };
  return { name, type: AttributeType.INTS, ints: value.map(BigInt) };
}

export type ValueInfo = MessageInitShape<typeof ValueInfoProtoSchema> & { name: string };

export function valueInfo(name: string, type: keyof typeof DATA_TYPES, shape?: Shape): ValueInfo {
  const dim = shape?.map((size) => ({
    value:
      typeof size === 'number'
        ? ({ case: 'dimValue', value: BigInt(size) } as const)
        : ({ case: 'dimParam', value: size } as const),
  }));
  const value = { elemType: DATA_TYPES[type], shape: dim && { dim } };
  return { name, type: { value: { case: 'tensorType', value } } };
}

type Node = MessageInitShape<typeof NodeProtoSchema> & Record<'input' | 'output', string[]>;

/** Collects ONNX nodes, constants and inputs, and serialises them. Every method returns a value's name. */
export class OnnxWriter {
  private readonly nodes: Node[] = [];
  protected readonly inlineBytes: number = 1024;
  protected readonly initializer: MessageInitShape<typeof TensorProtoSchema>[] = [];
  protected readonly inputInfo: ValueInfo[] = [];
  private readonly declared: ValueInfo[] = [];
  private readonly reshaped = new Map<string, string>();
  private readonly lists = new Map<string, string>();
  private readonly graph: Omit<OnnxGraph, 'model'> = {
    externalData: [],
    inputs: new Map(),
    sizeInputs: new Map(),
  };

  node(opType: string, input: string[], attributes: Attributes = {}, domain = ''): string {
    const name = `%${this.nodes.length}`;
    const attributeList = Object.entries(attributes).map(([key, value]) => attribute(key, value));
    this.nodes.push({ name, opType, domain, input, output: [name], attribute: attributeList });
    if (opType === 'Reshape') this.reshaped.set(name, this.beforeReshaping(input[0]));
    return name;
  }

  /** The same numbers, as they first were. */
  beforeReshaping(value: string): string {
    return this.reshaped.get(value) ?? value;
  }

  /** Tells the runtime the shape of a float32 value, where it could not work that out. */
  declare(value: string, shape: Shape): string {
    this.declared.push(valueInfo(value, 'float32', shape));
    return value;
  }

  /**
   * For nodes that read only inputs and constants, and whose result should not exist before it is needed. The runtime
   * works back from the outputs and takes a node's latest operand first, so these go to the front of the graph.
   */
  onDemand(build: () => string): string {
    const before = this.nodes.length;
    const value = build();
    this.nodes.unshift(...this.nodes.splice(before));
    return value;
  }

  /** One of ONNX Runtime's own fused operators. */
  fused(opType: string, input: string[], attributes: Attributes = {}): string {
    return this.node(opType, input, attributes, MICROSOFT);
  }

  input(name: string, type: ElementType, shape: Shape): string {
    if (!this.graph.inputs.has(name)) this.inputInfo.push(valueInfo(name, type, shape));
    this.graph.inputs.set(name, shape);
    return name;
  }

  constant(values: Float32Array | Int32Array | Uint8Array, dims: readonly number[]): string {
    const name = `%c${this.initializer.length}`;
    const data = new Uint8Array(values.buffer as ArrayBuffer, values.byteOffset, values.byteLength);
    const tensor = { name, dataType: DATA_TYPES[elementTypeOf(values)], dims: dims.map(BigInt) };
    if (data.length <= this.inlineBytes) {
      this.initializer.push({ ...tensor, rawData: data });
    } else {
      const path = `constant${this.graph.externalData.length}`;
      this.graph.externalData.push({ path, data });
      const externalData = [{ key: 'location', value: path }];
      this.initializer.push({ ...tensor, dataLocation: DataLocation.EXTERNAL, externalData });
    }
    return name;
  }

  integers(values: Shape): string {
    const known = this.lists.get(values.join());
    if (known) return known;
    const name = `%i${this.lists.size}`;
    this.lists.set(values.join(), name);
    if (isStatic(values)) {
      const dims = [BigInt(values.length)];
      this.initializer.push({ name, dataType: DataType.INT64, dims, int64Data: values.map(BigInt) });
    } else {
      this.inputInfo.push(valueInfo(name, 'int64', [values.length]));
      this.graph.sizeInputs.set(name, values);
    }
    return name;
  }

  /** `outputs` maps each output's name to the value that it returns. */
  finish(outputs: Record<string, string>, typeOf: (name: string) => ElementType): OnnxGraph {
    const computed = new Set(this.nodes.map((node) => node.name));
    const renamed = new Map<string, string>();
    for (const [name, value] of Object.entries(outputs)) {
      const source = computed.has(value) && !renamed.has(value) ? value : this.node('Identity', [value]);
      renamed.set(source, this.outputInfo(name, typeOf(name)).name);
    }
    // The runtime would run a node that nothing reads.
    const isRead = new Set([...renamed.keys(), ...this.nodes.flatMap(({ input }) => input)]);
    const nodes = earliestResultsFirst(this.nodes.filter(({ output }) => isRead.has(output[0])));
    const rename = (value: string): string => renamed.get(value) ?? value;
    const model = create(ModelProtoSchema, {
      irVersion: 10n,
      producerName: 'whetstone',
      opsetImport: [
        { domain: '', version: 21n },
        { domain: MICROSOFT, version: 1n },
      ],
      graph: {
        name: 'graph',
        node: nodes.map((node) => ({
          ...node,
          input: node.input.map(rename),
          output: node.output.map(rename),
        })),
        initializer: this.initializer,
        input: this.inputInfo,
        valueInfo: this.declared,
        output: Object.keys(outputs).map((name) => this.outputInfo(name, typeOf(name))),
      },
    });
    return { ...this.graph, model: toBinary(ModelProtoSchema, model) };
  }

  protected outputInfo(name: string, type: ElementType): ValueInfo {
    return valueInfo(outputName(name), type);
  }
}

/** Outputs have a namespace of their own, so that a graph can take `x` and return the next `x`. */
export function outputName(name: string): string {
  return `out:${name}`;
}

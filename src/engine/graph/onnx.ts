import { lowerIntegerProduct, lowerToCodes } from './integers';
import { reshape, type Lowering, type Provider } from './lowering';
import { narrowProduct, narrowRows } from './narrow';
import { DATA_TYPES, OnnxWriter, type OnnxGraph } from './onnx-writer';
import { addProduct, dot, matmul } from './products';
import { sumOfDims } from './shape';
import { fixed, topologicalOrder, type ElementType, type Kind, type Tensor } from './tensor';
import { lowerTiledProduct, lowerUntile } from './tiles';

export type { Provider } from './lowering';

const direct =
  (opType: string) =>
  (w: OnnxWriter, args: string[]): string =>
    w.node(opType, args);

/** Every operator that a WebGPU graph uses runs there, so none falls back to the CPU. */
const lowerings: { [K in Kind]: Lowering<K> } = {
  input: (w, _, { attributes, shape }) => w.input(attributes.name, attributes.type, shape),
  constant: (w, _, { attributes, shape }) => w.constant(attributes.data, shape.map(fixed)),
  add: direct('Add'),
  sub: direct('Sub'),
  mul: direct('Mul'),
  div: direct('Div'),
  maximum: (w, [a, b]) => w.node('Where', [w.node('Less', [a, b]), b, a]),
  atMost: (w, args) => w.node('Cast', [w.node('LessOrEqual', args)], { to: DATA_TYPES.float32 }),
  exp: direct('Exp'),
  log: direct('Log'),
  sqrt: direct('Sqrt'),
  tanh: direct('Tanh'),
  sigmoid: direct('Sigmoid'),
  silu: (w, args) => w.fused('QuickGelu', args, { alpha: { float: 1 } }),
  gelu: (w, args) => w.fused('FastGelu', args),
  softmax: direct('Softmax'),
  rmsNorm: (w, args, { attributes }) =>
    w.node('SimplifiedLayerNormalization', args, { axis: -1, epsilon: { float: attributes.epsilon } }),
  layerNorm: (w, args, { attributes }) =>
    w.node('LayerNormalization', args, { axis: -1, epsilon: { float: attributes.epsilon } }),
  rotate: (w, [x, cos, sin], { shape }) => {
    // The angles are given per token, so the operator reads its tables from row 0 onwards.
    const flat = [1, shape[0], fixed(shape[1]) * fixed(shape[2])];
    const rotated = w.fused('RotaryEmbedding', [reshape(w, x, shape, flat), w.integers([0]), cos, sin]);
    return reshape(w, rotated, flat, shape);
  },
  matmul,
  addProduct,
  dot,
  narrow: () => {
    throw new Error('A narrow matrix can only be multiplied by, or have its rows gathered.');
  },
  narrowProduct,
  narrowRows,
  tiledProduct: lowerTiledProduct,
  untile: lowerUntile,
  abs: direct('Abs'),
  toCodes: lowerToCodes,
  integerProduct: lowerIntegerProduct,
  cast: (w, args, { attributes }) => w.node('Cast', args, { to: DATA_TYPES[attributes.type] }),
  transpose: (w, args, { attributes }) => w.node('Transpose', args, { perm: attributes.order }),
  reshape: (w, [x], { inputs, shape }) => reshape(w, x, inputs[0].shape, shape),
  expand: (w, [x], { shape }) => w.node('Expand', [x, w.integers(shape)]),
  slice: (w, [x], { shape, attributes: { axis, start } }) =>
    w.node('Slice', [
      x,
      w.integers([start]),
      w.integers([sumOfDims([start, shape[axis]])]),
      w.integers([axis]),
    ]),
  pad: (w, [x], { shape, attributes: { axis, before, after, value } }) => {
    const none = shape.map(() => 0);
    const pads = [...none.with(axis, before), ...none.with(axis, after)];
    return w.node('Pad', [x, w.integers(pads), w.constant(Float32Array.of(value), [])]);
  },
  concat: (w, args, { attributes }) => w.node('Concat', args, attributes),
  gather: (w, [x, indices], { attributes }) => w.node('Gather', [x, indices], attributes),
  sum: (w, [x], { attributes }) => w.node('ReduceSum', [x, w.integers([attributes.axis])]),
  max: (w, [x], { attributes }) => w.node('ReduceMax', [x, w.integers([attributes.axis])]),
};

function lower<K extends Kind>(w: OnnxWriter, args: string[], node: Tensor<K>, provider: Provider): string {
  return lowerings[node.kind](w, args, node, provider);
}

function typeOf(node: Tensor): ElementType {
  if (node.is('toCodes')) return 'uint8';
  return node.is('input') || node.is('cast') ? node.attributes.type : 'float32';
}

/** Writes the nodes behind `outputs` as ONNX. A node in `given` is not computed: its replacement stands for it. */
export function toOnnx(
  outputs: Record<string, Tensor>,
  provider: Provider,
  given: ReadonlyMap<Tensor, Tensor> = new Map(),
  w = new OnnxWriter(),
): OnnxGraph {
  const values = new Map<Tensor, string>();
  const valueOf = (node: Tensor): string => values.get(node) ?? '';
  function write(roots: Tensor[]): void {
    for (const node of topologicalOrder(roots, (node) => given.has(node))) {
      const replacement = given.get(node);
      if (replacement) write([replacement]);
      values.set(
        node,
        replacement ? valueOf(replacement) : lower(w, node.inputs.map(valueOf), node, provider),
      );
    }
  }
  write(Object.values(outputs));
  return w.finish(
    Object.fromEntries(Object.entries(outputs).map(([name, node]) => [name, valueOf(node)])),
    (name) => typeOf(outputs[name]),
  );
}

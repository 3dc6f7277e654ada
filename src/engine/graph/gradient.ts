import { sameShape, type Shape } from './shape';
import { concat, fixed, narrow, scalar, topologicalOrder, type Kind, type Tensor } from './tensor';

/** Gives the gradient of the node's input number `index` from `g`, the gradient of its output. */
type Rule<K extends Kind> = (g: Tensor, node: Tensor<K>, index: number) => Tensor | undefined;

const GELU_SCALE = Math.sqrt(2 / Math.PI);
const GELU_CUBIC = 0.044715;

const oneMinus = (x: Tensor): Tensor => scalar(1).sub(x);

/** The gradient through x / sqrt(mean(x²) + epsilon). */
function throughUnitScale(g: Tensor, x: Tensor, epsilon: number): Tensor {
  const width = fixed(x.dim(-1));
  const squares = x.dot(x).add(width * epsilon);
  return g.sub(x.mul(g.dot(x).div(squares))).mul(scalar(width).div(squares).apply('sqrt'));
}

const centred = (x: Tensor): Tensor => x.sub(x.mean(-1));

function throughProduct(g: Tensor, node: Tensor<'matmul' | 'addProduct'>, index: number): Tensor {
  const [a, b] = node.inputs;
  const { transposeA, transposeB } = node.attributes;
  if (index === 0) {
    return transposeA
      ? b.matmul(g, { transposeA: transposeB, transposeB: true })
      : g.matmul(b, { transposeB: !transposeB });
  }
  return transposeB
    ? g.matmul(a, { transposeA: true, transposeB: transposeA })
    : a.matmul(g, { transposeA: !transposeA });
}

/** `null` marks an operator that no gradient passes through. Norm weights and angles are always frozen. */
export const gradientRules: { [K in Kind]: Rule<K> | null } = {
  input: null,
  constant: null,
  maximum: null,
  atMost: null,
  max: null,
  cast: null,
  narrow: null,
  narrowRows: null,
  tiledProduct: null,
  untile: null,
  abs: null,
  toCodes: null,
  integerProduct: null,
  add: (g) => g,
  sub: (g, _, index) => (index === 0 ? g : g.mul(-1)),
  mul: (g, { inputs }, index) => g.mul(inputs[1 - index]),
  div: (g, y, index) => (index === 0 ? g : g.mul(y).mul(-1)).div(y.inputs[1]),
  exp: (g, y) => g.mul(y),
  log: (g, { inputs: [x] }) => g.div(x),
  sqrt: (g, y) => g.div(y).mul(0.5),
  tanh: (g, y) => g.mul(oneMinus(y.mul(y))),
  sigmoid: (g, y) => g.mul(y).mul(oneMinus(y)),
  silu: (g, y) => g.mul(y.inputs[0].apply('sigmoid').mul(oneMinus(y)).add(y)),
  gelu: (g, { inputs: [x] }) => {
    const cubic = x.mul(x).mul(GELU_CUBIC * GELU_SCALE);
    const t = x.mul(cubic.add(GELU_SCALE)).apply('tanh');
    const slope = x.mul(cubic.mul(3).add(GELU_SCALE));
    return g.mul(oneMinus(t.mul(t)).mul(slope).add(t).add(1)).mul(0.5);
  },
  softmax: (g, y) => y.mul(g.sub(g.dot(y))),
  rmsNorm: (g, { inputs: [x, weight], attributes }, index) =>
    index === 0 ? throughUnitScale(g.mul(weight), x, attributes.epsilon) : undefined,
  layerNorm: (g, { inputs: [x, weight], attributes }, index) =>
    index === 0 ? centred(throughUnitScale(g.mul(weight), centred(x), attributes.epsilon)) : undefined,
  rotate: (g, { inputs: [, cos, sin] }, index) => (index === 0 ? g.rotate(cos, sin.mul(-1)) : undefined),
  matmul: throughProduct,
  addProduct: (g, y, index) => (index === 2 ? g : throughProduct(g, y, index).times(y.attributes.scale)),
  dot: (g, { inputs }, index) => inputs[1 - index].mul(g),
  narrowProduct: (g, { inputs: [, ...parts], attributes: { packing, transposeB } }, index) =>
    index === 0 ? g.matmul(narrow(parts, packing), { transposeB: !transposeB }) : undefined,
  transpose: (g, { attributes: { order } }) => g.transpose(...order.map((_, axis) => order.indexOf(axis))),
  reshape: (g, { inputs: [x] }) => g.reshape(...x.shape),
  expand: (g) => g,
  slice: (g, { inputs: [x], attributes: { axis, start } }) =>
    g.pad(axis, fixed(start), fixed(x.dim(axis)) - fixed(start) - fixed(g.dim(axis)), 0),
  pad: (g, { inputs: [x], attributes: { axis, before } }) => g.slice(axis, before, x.dim(axis)),
  concat: (g, { inputs, attributes: { axis } }, index) => {
    const lengths = inputs.map((part) => part.dim(axis));
    return g.split(axis, lengths)[index];
  },
  gather: (g, { inputs, attributes: { axis } }, index) =>
    index === 0 && inputs.length === 3 ? g.pad(axis, 0, 1, 0).gather(axis, inputs[2]) : undefined,
  sum: (g, { inputs: [x] }) => g.expand(...x.shape),
};

/** Sums a gradient over the axes along which its tensor was broadcast. */
function unbroadcast(g: Tensor, shape: Shape): Tensor {
  if (sameShape(g.shape, shape)) return g;
  const offset = g.rank - shape.length;
  const summed = g.shape.reduce<Tensor>(
    (result, dim, axis) => (dim !== 1 && (shape[axis - offset] ?? 1) === 1 ? result.sum(axis) : result),
    g,
  );
  return summed.reshape(...shape);
}

function applyRule<K extends Kind>(g: Tensor, node: Tensor<K>, index: number): Tensor {
  const result = gradientRules[node.kind]?.(g, node, index);
  if (!result) throw new Error(`No gradient passes through input ${index} of "${node.kind}".`);
  return unbroadcast(result, node.inputs[index].shape);
}

/** Reverse mode: given `seed`, the gradient of `output`, builds the gradient of each of `wanted` as ordinary nodes. */
export function gradients(output: Tensor, seed: Tensor, wanted: readonly Tensor[]): Tensor[] {
  const leaves = new Set(wanted);
  const order = topologicalOrder([output], (node) => leaves.has(node));
  const active = new Set(wanted);
  for (const node of order) if (node.inputs.some((x) => active.has(x))) active.add(node);

  const found = new Map([[output, seed]]);
  const waiting = new Set(order.filter((node) => !leaves.has(node)));
  const differentiated = new Set(waiting);
  function accumulate(x: Tensor, part: Tensor, isNew: boolean): void {
    const sum = found.get(x);
    if (sum) found.set(x, isNew ? sum.addProduct(part) : sum.add(part));
    else found.set(x, part);
  }

  for (const node of order.toReversed()) {
    const g = found.get(node);
    waiting.delete(node);
    if (!g || leaves.has(node)) continue;
    // The gradients of a whole split are joined once all are known, instead of each being padded and added.
    if (node.is('slice') && node.attributes.parts?.every((part) => differentiated.has(part))) {
      const { axis, parts } = node.attributes;
      if (parts.some((part) => waiting.has(part))) continue;
      const [x] = node.inputs;
      const joined = concat(
        axis,
        parts.map((part) => found.get(part) as Tensor),
      );
      if (active.has(x)) accumulate(x, joined.reshape(...x.shape), false);
      continue;
    }
    node.inputs.forEach((x, index) => {
      if (!active.has(x)) return;
      const part = applyRule(g, node, index);
      accumulate(x, part, part !== g);
    });
  }
  return wanted.map((x) => {
    const g = found.get(x);
    if (!g) throw new Error('The output does not depend on a tensor whose gradient was asked for.');
    return g;
  });
}

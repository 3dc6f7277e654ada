/** ONNX for products with, and rows of, a frozen matrix that is held in float16 or quantised. */
import { swapLastAxes, type Lowering, type Provider } from './lowering';
import { DATA_TYPES, type OnnxWriter } from './onnx-writer';
import { fixed, type Packing } from './tensor';

/** A quantised matrix is widened this many bytes at a time: little for the CPU's cache, a whole buffer on a GPU. */
export const BAND_BYTES: Record<Provider, number> = { cpu: 16 * 2 ** 20, webgpu: 128 * 2 ** 20 };
/** MatMulNBits then rounds each block of activations to 8 bits, and multiplies integers. */
export const INTEGER_ARITHMETIC = 4;
/** A row's largest number in float16. It leaves a product room below 65,504, and small numbers room above zero. */
const HALF_PEAK = 16;

function cast(w: OnnxWriter, value: string, type: keyof typeof DATA_TYPES): string {
  return w.node('Cast', [value], { to: DATA_TYPES[type] });
}

function columnsOf(w: OnnxWriter, value: string, start: number, end: number): string {
  return w.node('Slice', [value, w.integers([start]), w.integers([end]), w.integers([1])]);
}

function unpack(w: OnnxWriter, [codes, scales]: string[], indices: string, packing: Packing): string {
  const { bits, block, columns } = packing;
  const blocks = w.fused(
    'GatherBlockQuantized',
    [codes, indices, w.node('Reshape', [scales, w.integers([0, 0, 1])])],
    { bits, block_size: block, gather_axis: 0, quantize_axis: 2 },
  );
  const rows = w.node('Reshape', [blocks, w.integers([0, -1])]);
  return columns % block === 0 ? rows : columnsOf(w, rows, 0, columns);
}

export const narrowRows: Lowering<'narrowRows'> = (w, [indices, ...parts], { attributes: { packing } }) =>
  packing
    ? unpack(w, parts, indices, packing)
    : cast(w, w.node('Gather', [parts[0], indices], { axis: 0 }), 'float32');

/**
 * Each row is scaled into float16's range and back. For gradients this is loss scaling, but by token, and with
 * no state that a step could get wrong.
 */
function halfProduct(w: OnnxWriter, [x, matrix]: string[], transposeB: boolean): string {
  const number = (value: number): string => w.constant(Float32Array.of(value), []);
  const peak = w.node('ReduceMax', [w.node('Abs', [x]), w.integers([1])]);
  const unit = w.node('Add', [w.node('Mul', [peak, number(1 / HALF_PEAK)]), number(1e-30)]);
  const half = cast(w, w.node('Div', [x, unit]), 'float16');
  const product = transposeB
    ? swapLastAxes(w, w.node('MatMul', [matrix, swapLastAxes(w, half, 2)]), 2)
    : w.node('MatMul', [half, matrix]);
  return w.node('Mul', [cast(w, product, 'float32'), unit]);
}

export const narrowProduct: Lowering<'narrowProduct'> = (w, args, { inputs, attributes }, provider) => {
  const { packing, transposeB } = attributes;
  if (!packing) return halfProduct(w, args, transposeB);
  const [x, ...parts] = args;
  const { bits, block, columns } = packing;
  const rows = fixed(inputs[1].dim(0));

  // On the CPU, MatMulNBits is only fast on a constant, which it packs into a copy of its own.
  if (transposeB && (provider === 'webgpu' || inputs[1].is('constant'))) {
    const arithmetic = provider === 'cpu' ? INTEGER_ARITHMETIC : 0;
    return w.fused('MatMulNBits', args, {
      K: columns,
      N: rows,
      bits,
      block_size: block,
      accuracy_level: arithmetic,
    });
  }

  const bandRows = Math.max(1, Math.floor(BAND_BYTES[provider] / (4 * columns)));
  const products: string[] = [];
  for (let first = 0; first < rows; first += bandRows) {
    const count = Math.min(bandRows, rows - first);
    const indices = Int32Array.from({ length: count }, (_, i) => first + i);
    const band = w.onDemand(() => unpack(w, parts, w.constant(indices, [count]), packing));
    products.push(
      transposeB
        ? w.node('Gemm', [x, band], { transB: 1 })
        : w.node('MatMul', [count === rows ? x : columnsOf(w, x, first, first + count), band]),
    );
  }
  if (transposeB && products.length > 1) return w.node('Concat', products, { axis: 1 });
  return products.reduce((sum, product) => w.node('Add', [sum, product]));
};

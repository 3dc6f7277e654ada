/** A size known when the graph is built, or an expression over named sizes such as `T`, `3*R/G` or `P+L+1`. */
export type Dim = number | string;
export type Shape = readonly Dim[];

export function sumOfDims(dims: Shape): Dim {
  return isStatic(dims) ? dims.reduce((a, b) => a + b, 0) : dims.join('+');
}

export function evaluateDim(dim: Dim, sizes: ReadonlyMap<string, number>): number {
  if (typeof dim === 'number') return dim;
  const factor = (text: string): number => {
    const value = sizes.get(text) ?? Number(text);
    if (Number.isNaN(value)) throw new Error(`No input gives the size "${text}".`);
    return value;
  };
  const valueOf = (term: string): number => {
    const [product, divisor = '1'] = term.split('/');
    return product.split('*').reduce((p, f) => p * factor(f), 1) / factor(divisor);
  };
  return dim.split('+').reduce((sum, term) => sum + valueOf(term), 0);
}

export function isStatic(shape: Shape): shape is readonly number[] {
  return shape.every((dim) => typeof dim === 'number');
}

export function sameShape(a: Shape, b: Shape): boolean {
  return a.length === b.length && a.every((dim, i) => dim === b[i]);
}

export function elementCount(dims: readonly number[]): number {
  return dims.reduce((a, b) => a * b, 1);
}

export function broadcastShapes(a: Shape, b: Shape): Shape {
  const rank = Math.max(a.length, b.length);
  return Array.from({ length: rank }, (_, i) => {
    const x = a[i - rank + a.length] ?? 1;
    const y = b[i - rank + b.length] ?? 1;
    if (x !== y && x !== 1 && y !== 1) throw new Error(`Cannot broadcast [${a.join()}] with [${b.join()}].`);
    return x === 1 ? y : x;
  });
}

export const roundUp = (size: number, unit: number): number => unit * Math.ceil(size / unit);

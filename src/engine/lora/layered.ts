import type { Device } from '../runtime/device';
import { free, type Value } from '../runtime/value';

/** One flat vector a layer, on a device: an adapter, its gradient or an optimiser moment. */
export class Layered implements Disposable {
  private constructor(
    private readonly device: Device,
    private readonly values: Value[],
  ) {}

  /** Owns what `make` returns for each layer. */
  static async build(
    device: Device,
    count: number,
    make: (layer: number) => Promise<Value>,
  ): Promise<Layered> {
    const values: Value[] = [];
    for (let layer = 0; layer < count; layer++) values.push(await make(layer));
    return new Layered(device, values);
  }

  static upload(device: Device, layers: readonly Float32Array[]): Promise<Layered> {
    return Layered.build(device, layers.length, (i) =>
      device.upload({ data: layers[i], dims: [layers[i].length] }),
    );
  }

  get length(): number {
    return this.values.length;
  }

  at(layer: number): Value {
    return this.values[layer];
  }

  /** Takes ownership of `value` and frees the one that it replaces. */
  set(layer: number, value: Value): void {
    this.values[layer][Symbol.dispose]();
    this.values[layer] = value;
  }

  async download(): Promise<Float32Array[]> {
    const layers: Float32Array[] = [];
    for (const value of this.values) layers.push(await this.device.download(value));
    return layers;
  }

  [Symbol.dispose](): void {
    free(this.values);
  }
}

export interface DeviceReport {
  kind: 'cpu' | 'webgpu';
  /** Why the device cannot be used. The figures are absent when this is set. */
  problem?: string;
  /** Largest relative gap between the learner's gradient and finite differences. */
  gradientError?: number;
  /** Tokens a second through the forward and backward passes of the probe model. Absent on a software adapter. */
  trainTokensPerSecond?: number;
  sampleTokensPerSecond?: number;
}

export interface DoctorReport {
  system: {
    platform: string;
    node: string;
    onnxruntime: string;
    cpu: string;
    cores: number;
    memoryGb: number;
  };
  /** The generated model that the figures were measured on, in words. */
  probe: string;
  devices: DeviceReport[];
  /** What `device: auto` takes here, for a model of the default size. */
  choice: { kind: 'cpu' | 'webgpu'; reason: string };
}

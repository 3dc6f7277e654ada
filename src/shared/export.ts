/** The formats that a checkpoint can be exported in. */

export const EXPORT_FORMATS = ['peft', 'merged', 'gguf', 'onnx'] as const;
export type ExportFormatId = (typeof EXPORT_FORMATS)[number];

/** The number types of each format. The first is its default. */
export const EXPORT_QUANTS = {
  peft: ['f32'],
  merged: ['f32', 'bf16', 'f16'],
  gguf: ['f16', 'f32', 'q8_0', 'q4_k_m', 'q4_0'],
  onnx: ['f32', 'q4'],
} as const satisfies Record<ExportFormatId, readonly string[]>;

export type Quant<F extends ExportFormatId = ExportFormatId> = (typeof EXPORT_QUANTS)[F][number];

/** A command or a short program that runs an export, and the tool that it is for. */
export interface Usage {
  tool: string;
  language: 'sh' | 'python' | 'js';
  text: string;
}

import type { ExportFormatId, ExportRecord, Quant, Verification } from '../../shared/export';

/** In the order in which they are offered. */
export const PURPOSES: Record<ExportFormatId, { title: string; format: string; hint: string }> = {
  gguf: {
    title: 'Ollama, LM Studio, llama.cpp',
    format: 'GGUF',
    hint: 'one file, to chat with on a computer of your own.',
  },
  merged: {
    title: 'Transformers, vLLM',
    format: 'Safetensors',
    hint: 'a whole model, for Python or for a server.',
  },
  onnx: { title: 'A browser or Node', format: 'ONNX', hint: 'runs inside a web page, with Transformers.js.' },
  peft: {
    title: 'Adapter only',
    format: 'PEFT',
    hint: 'just what was learnt. It needs the base model to run.',
  },
};

/** From the most exact to the smallest. */
export const NUMBER_TYPES: Record<Quant, { title: string; hint: string }> = {
  f32: { title: '32-bit', hint: 'Exactly what was trained.' },
  f16: { title: '16-bit', hint: 'Half the size, and nearly always the same answers.' },
  bf16: {
    title: '16-bit, wide range',
    hint: 'What most servers run. Coarser, so it can blur a slight training.',
  },
  q8_0: { title: '8-bit', hint: 'Smaller and faster, and seldom any worse.' },
  q4_k_m: { title: '4-bit, mixed', hint: 'Keeps more bits where they matter. Small models can lose much.' },
  q4_0: { title: '4-bit, plain', hint: 'The smallest, and the least exact.' },
  q4: { title: '4-bit', hint: 'A far smaller download. Small models can lose much.' },
};

export const VERDICTS: Record<Verification['verdict'], { badge: string; colour: string }> = {
  same: { badge: 'Same', colour: 'teal' },
  close: { badge: 'Similar', colour: 'blue' },
  unsure: { badge: 'Unclear', colour: 'yellow' },
  worse: { badge: 'Worse', colour: 'red' },
};

export function kindOf({ format, quant }: ExportRecord): string {
  return format === 'peft' ? 'a PEFT adapter' : `${PURPOSES[format].format} (${quant})`;
}

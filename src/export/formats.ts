import type { ExportFormatId } from '../shared/export';
import type { Format } from './format';
import { gguf } from './gguf';
import { merged } from './merged';
import { onnxFormat } from './onnx';
import { peft } from './peft';

export const FORMATS: { [F in ExportFormatId]: Format<F> } = { peft, merged, gguf, onnx: onnxFormat() };

import { InputError } from '../shared/errors';
import type { ExportFormatId } from '../shared/export';
import type { Format } from './format';
import { merged } from './merged';
import { onnxFormat } from './onnx';
import { peft } from './peft';

export const FORMATS: { [F in ExportFormatId]?: Format<F> } = {
  peft,
  merged,
  onnx: onnxFormat(),
};

export function formatOf(id: ExportFormatId): Format {
  const format = FORMATS[id];
  if (!format) throw new InputError(`The format ${id} is not available.`);
  return format;
}

import { InputError } from '../shared/errors';
import { EXPORT_FORMATS, EXPORT_QUANTS, type ExportFormatId, type Quant } from '../shared/export';
import { openTrainedModel } from '../training/trained-model';
import type { Format } from './format';
import { FORMATS } from './formats';

/** For each format and number type, about how many bytes it takes, or why it cannot hold the model. */
export type ExportSizes = { format: ExportFormatId; quant: Quant; bytes?: number; problem?: string }[];

/** They are the same for every checkpoint of a run. */
export async function exportSizes(dir: string): Promise<ExportSizes> {
  const trained = await openTrainedModel(dir, 'last');
  const sizes: ExportSizes = [];
  for (const format of EXPORT_FORMATS) {
    for (const quant of EXPORT_QUANTS[format]) {
      try {
        const bytes = await (FORMATS[format] as Format).size({ trained, quant, name: 'model', prefix: '' });
        sizes.push({ format, quant, bytes });
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        sizes.push({ format, quant, problem: error.message });
      }
    }
  }
  return sizes;
}

/** The exports that were made of a run, kept in its folder. */
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { ifPresent, parseObject } from '../runs/files';
import { EXPORT_FORMATS, EXPORT_VERDICTS, EXPORT_VERSION, type ExportReport } from '../shared/export';

const HISTORY_FILE = 'exports.jsonl';

const texts = z.array(z.string());
/** Enough of a report that a line which lacks it would break the list of all. */
const outline = z.object({
  version: z.literal(EXPORT_VERSION),
  format: z.enum(EXPORT_FORMATS),
  finished: z.iso.datetime(),
  path: z.string(),
  base: z.object({ licence: z.string() }),
  verification: z.object({ verdict: z.enum(EXPORT_VERDICTS), summary: z.string() }),
  files: texts,
  warnings: texts,
  notes: texts,
});

export function rememberExport(dir: string, report: ExportReport): void {
  try {
    // The line break comes first, so that a torn line before it spoils no other.
    appendFileSync(join(dir, HISTORY_FILE), `\n${JSON.stringify(report)}`);
  } catch {
    // A run on a read-only or full disk can still be exported.
  }
}

/** The oldest first. Their files may have been moved or deleted since. */
export function listExports(dir: string): ExportReport[] {
  const lines =
    ifPresent(() => new TextDecoder().decode(readFileSync(join(dir, HISTORY_FILE))))?.split('\n') ?? [];
  return lines.map(parseObject).filter((one) => outline.safeParse(one).success) as unknown as ExportReport[];
}

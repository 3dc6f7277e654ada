/** The exports that were made of a run, kept in its folder. */
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent, parseObject } from '../runs/files';
import { EXPORT_VERSION, type ExportReport } from '../shared/export';

const HISTORY_FILE = 'exports.jsonl';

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
  const lines = ifPresent(() => readFileSync(join(dir, HISTORY_FILE), 'utf8'))?.split('\n') ?? [];
  return lines.map(parseObject).filter((one) => one?.version === EXPORT_VERSION) as unknown as ExportReport[];
}

/** Results go to standard output, and everything else to standard error. */
import { stripVTControlCharacters } from 'node:util';

/** Text from a model or a data file could otherwise move the cursor, retitle the window or set the clipboard. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');
}

/** A pipe gets the text exactly, since a script may depend on every character. */
export function print(text: string): void {
  process.stdout.write(`${process.stdout.isTTY ? printable(text) : text}\n`);
}

export function printJson(value: unknown): void {
  // JSON.stringify leaves the control codes from 0x7f to 0x9f as they are.
  const escape = (code: string): string => `\\u${code.charCodeAt(0).toString(16).padStart(4, '0')}`;
  print(JSON.stringify(value).replace(/\p{Cc}/gu, escape));
}

export function tell(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function table(rows: readonly (readonly string[])[]): string {
  const pad = (cell: string, column: number): string =>
    cell.padEnd(Math.max(...rows.map((row) => row.at(column)?.length ?? 0)));
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

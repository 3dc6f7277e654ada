/** A path as it would be typed in a command that the user may copy. */
export function quoted(path: string): string {
  if (process.platform === 'win32') return /^[\w./:\\-]+$/.test(path) ? path : `"${path}"`;
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}

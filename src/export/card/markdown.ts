/** Markdown in which any text stays text. */

/** For one line of prose or a table's cell. */
export function escaped(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').replace(/[\\`*_[\]<>|&~$#]/g, '\\$&');
}

/** The fence is longer than any run of backticks within. */
export function codeBlock(text: string, language = 'text'): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

export function table(heading: readonly string[], rows: readonly (readonly string[])[]): string {
  const lines = [heading, heading.map(() => '---'), ...rows];
  return lines.map((cells) => `| ${cells.map(escaped).join(' | ')} |`).join('\n');
}

export function list(items: readonly string[]): string[] {
  return items.length > 0 ? [items.map((item) => `- ${escaped(item)}`).join('\n')] : [];
}

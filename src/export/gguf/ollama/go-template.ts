/** A layout in the syntax of Go's text/template, over the variables that Ollama supplies. */
import type { Message } from '../../../engine/text';
import type { Layout } from './layout';

/** All but what Go counts as printable. Ollama drops these from a Modelfile, unless they are tabs or line breaks. */
export const UNPRINTABLE = /[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;

/** A Go string on one line. Inside it, neither braces nor quotes mean anything to the template or the Modelfile. */
function literal(text: string): string {
  // Go's tables of characters may be older than ours, so what lies beyond the basic plane is escaped too.
  const escaped = text.replace(
    new RegExp(`["\\\\\\u{10000}-\\u{10ffff}]|${UNPRINTABLE.source}`, 'gu'),
    (letter) => {
      if ('"\\\n\t'.includes(letter)) return JSON.stringify(letter).slice(1, -1);
      const code = (Buffer.from(letter).toString().codePointAt(0) as number).toString(16);
      return code.length > 4 ? `\\U${code.padStart(8, '0')}` : `\\u${code.padStart(4, '0')}`;
    },
  );
  return `"${escaped}"`;
}

const put = (text: string): string => (text === '' ? '' : `{{ ${literal(text)} }}`);

export interface Extras {
  /** The BOS that Ollama adds by itself, or nothing. */
  opening: string;
  /** The system message when a request has none, and worked examples, where a Modelfile's lines cannot hold them. */
  system?: string;
  examples: readonly Message[];
}

export function goTemplate(layout: Layout, extras: Extras): string {
  const { system, toAssistant, toUser } = layout;
  const unopened = (text: string): string =>
    text.slice(text.startsWith(extras.opening) ? extras.opening.length : 0);
  const brief =
    system &&
    `${put(system.late ? system.before : unopened(system.before))}{{ $system }}${put(system.after)}`;
  const examples = extras.examples.map(
    ({ role, content }) => content + (role === 'user' ? toAssistant : toUser),
  );
  return [
    `{{- $system := ${extras.system === undefined ? '.System' : `or .System ${literal(extras.system)}`} }}`,
    brief && !system.late
      ? `{{- if $system }}${brief}{{ else }}${put(unopened(layout.start))}{{ end }}`
      : `{{- ${literal(unopened(layout.start))} }}`,
    ...(examples.length > 0 ? [`{{- ${literal(examples.join(''))} }}`] : []),
    '{{- $previous := "" }}',
    '{{- range $index, $message := .Messages }}',
    `  {{- if eq .Role "assistant" }}${put(toAssistant)}{{ .Content }}{{ $previous = .Role }}`,
    '  {{- else if ne .Role "system" }}',
    `    {{- if eq $previous "assistant" }}${put(toUser)}{{ else if $previous }}${put('\n\n')}{{ end }}`,
    ...(system?.late
      ? [`    {{- if and $system (eq (len (slice $.Messages $index)) 1) }}${brief ?? ''}{{ end }}`]
      : []),
    '    {{- .Content }}{{ $previous = .Role }}',
    '  {{- end }}',
    '{{- end }}',
    `{{- if ne $previous "assistant" }}${put(layout.end)}{{ end }}`,
  ].join('\n');
}

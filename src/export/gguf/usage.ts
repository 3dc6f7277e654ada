/** The export's files, and the commands that run them. */
import { join } from 'node:path';
import type { Usage } from '../../shared/export';
import { lengthPolicy } from '../../training/lengths';
import type { TrainedModel } from '../../training/trained-model';
import type { Asking, Subject } from '../format';
import { quoted } from '../shell';
import { describeShape, type Shape } from './shape';

/** Memory for the context is taken at the start, so the commands ask for a modest one. */
const USUAL_CONTEXT = 4096;

export function fileNames({ name, prefix }: Subject<'gguf'>): { model: string; modelfile: string } {
  return { model: `${name}.gguf`, modelfile: `${prefix}Modelfile` };
}

const maxLengthOf = ({ recipe, model }: TrainedModel): number =>
  lengthPolicy(recipe.data, model.architecture.context).maxLength;

export function shapeOf(trained: TrainedModel): Shape {
  return describeShape(trained.model.architecture, maxLengthOf(trained));
}

export function usualContext(trained: TrainedModel): number {
  return Math.min(shapeOf(trained).context, Math.max(USUAL_CONTEXT, maxLengthOf(trained)));
}

/** llama.cpp reads backslash escapes. They keep a text on one line, and hide what Windows would expand even in quotes. */
function escaped(text: string): string {
  const risky = process.platform === 'win32' ? /[\\\r\n"%$`!]/g : /[\\\r\n]/g;
  return quoted(
    text.replace(risky, (letter) => (letter === '\n' ? '\\n' : `\\x${Buffer.from(letter).toString('hex')}`)),
  );
}

/** Ollama takes only a short name in plain letters. */
function ollamaName(name: string): string {
  const plain = name.toLowerCase().replace(/[^a-z0-9_.]+/g, '-');
  return plain.replace(/^[-.]+|[-.]+$/g, '').slice(0, 80) || 'model';
}

export function usage(place: string, subject: Subject<'gguf'>, { messages, thinking }: Asking): Usage[] {
  const { trained } = subject;
  const names = fileNames(subject);
  const options = [
    `-m ${quoted(join(place, names.model))} -c ${usualContext(trained)} --temp 0`,
    ...(thinking === undefined ? [] : [`--reasoning ${thinking ? 'on' : 'off'}`]),
    ...trained.model.tokenizer.stopStrings.map((stop) => `-r ${escaped(stop)}`),
  ].join(' ');
  const system = messages[0].role === 'system' ? ` -sys ${escaped(messages[0].content)}` : '';
  const model = ollamaName(subject.name);
  return [
    { tool: 'llama.cpp', language: 'sh', text: `llama-cli ${options}${system}` },
    { tool: 'llama.cpp server', language: 'sh', text: `llama-server ${options}` },
    {
      tool: 'Ollama',
      language: 'sh',
      text: `ollama create ${model} -f ${quoted(join(place, names.modelfile))}\nollama run ${model}`,
    },
  ];
}

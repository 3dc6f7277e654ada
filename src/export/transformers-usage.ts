/** The Python that asks an exported model a question, as it was asked in training. */
import type { Usage } from '../shared/export';
import type { Asking, Subject } from './format';

/** A JSON string is also a Python one. */
export const python = (text: string): string => JSON.stringify(text);

/** `loading` makes `model`, from the folder named in `path`. */
export function transformersUsage(
  tool: string,
  { imports, loading }: { imports: string[]; loading: string[] },
  place: string,
  { trained }: Subject,
  { messages, thinking, maxTokens }: Asking,
): Usage[] {
  const { stopStrings } = trained.model.tokenizer;
  const switched = thinking === undefined ? '' : `, enable_thinking=${thinking ? 'True' : 'False'}`;
  const stops =
    stopStrings.length > 0
      ? `, stop_strings=[${stopStrings.map(python).join(', ')}], tokenizer=tokenizer`
      : '';
  const lines = [
    ...imports,
    '',
    `path = ${python(place)}`,
    'tokenizer = AutoTokenizer.from_pretrained(path)',
    ...loading,
    'messages = [',
    ...messages.map(({ role, content }) => `    {"role": ${python(role)}, "content": ${python(content)}},`),
    ']',
    'inputs = tokenizer.apply_chat_template(',
    `    messages, add_generation_prompt=True, return_dict=True, return_tensors="pt"${switched}`,
    ')',
    `output = model.generate(**inputs, max_new_tokens=${maxTokens}${stops})`,
    'print(tokenizer.decode(output[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True))',
  ];
  return [{ tool, language: 'python', text: lines.join('\n') }];
}

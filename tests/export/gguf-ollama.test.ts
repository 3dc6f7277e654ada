import { expect, test } from 'vitest';
import { loadTokenizer } from '../../src/engine/text';
import { deriveLayout, mismatches } from '../../src/export/gguf/ollama/layout';
import { modelfile } from '../../src/export/gguf/ollama/modelfile';
import { folderWith } from '../support/scratch-files';
import { CHATML, tinyTokenizers, writeTinyTokenizer } from '../support/tiny-tokenizer';

async function tokenizerOf(options = {}) {
  const folder = folderWith();
  writeTinyTokenizer(folder, options);
  return loadTokenizer(folder);
}

async function written(options = {}, data = {}, opening = '') {
  const tokenizer = await tokenizerOf(options);
  const text = { opening, ends: ['<|im_end|>'] };
  return modelfile({ file: 'tuned.gguf', tokenizer, text, data: { examples: [], ...data }, context: 512 });
}

test('a Modelfile has the template, the constant messages, the stops and the context', async () => {
  const examples = [{ prompt: 'Say "hi"', answer: 'Hi' }];
  const { content, notes } = await written({}, { system: 'Be brief.\nBe kind.', examples });
  expect(content).toMatchInlineSnapshot(`
    "FROM ./tuned.gguf
    TEMPLATE """{{- $system := .System }}
    {{- if $system }}{{ "<|im_start|>system\\n" }}{{ $system }}{{ "<|im_end|>\\n<|im_start|>user\\n" }}{{ else }}{{ "<|im_start|>user\\n" }}{{ end }}
    {{- $previous := "" }}
    {{- range $index, $message := .Messages }}
      {{- if eq .Role "assistant" }}{{ "<|im_end|>\\n<|im_start|>assistant\\n" }}{{ .Content }}{{ $previous = .Role }}
      {{- else if ne .Role "system" }}
        {{- if eq $previous "assistant" }}{{ "<|im_end|>\\n<|im_start|>user\\n" }}{{ else if $previous }}{{ "\\n\\n" }}{{ end }}
        {{- .Content }}{{ $previous = .Role }}
      {{- end }}
    {{- end }}
    {{- if ne $previous "assistant" }}{{ "<|im_end|>\\n<|im_start|>assistant\\n" }}{{ end }}"""
    SYSTEM """Be brief.
    Be kind."""
    MESSAGE user """Say "hi""""
    MESSAGE assistant Hi
    PARAMETER stop <|im_end|>
    PARAMETER num_ctx 512
    # Greedy answers, which are what the held-out figures measure. Raise the temperature for variety.
    PARAMETER temperature 0
    PARAMETER repeat_penalty 1
    "
  `);
  expect(notes).toEqual([expect.stringContaining('holds the worked examples')]);
});

test.each(Object.keys(tinyTokenizers))('the layout of %s is its template, but for trimming', async (kind) => {
  const tokenizer = await tokenizerOf({ kind });
  const render = (messages) => tokenizer.renderPrompt(messages);
  const layout = deriveLayout(render);
  const trims = ['llama3', 'gemma3', 'mistral'].includes(kind);
  expect(mismatches(layout, render)).toEqual(trims ? ['white space around a message'] : []);
  expect(layout.system.late).toBe(kind === 'mistral');
});

test('the BOS that Ollama adds is left out, and the system message is trimmed as the template would', async () => {
  const { content } = await written({ kind: 'llama3' }, { system: 'Be brief.\n' }, '<|begin_of_text|>');
  expect(content).not.toContain('begin_of_text');
  expect(content).toContain('SYSTEM """Be brief."""\n');
});

test("a base model's stop strings keep their line breaks", async () => {
  const { content } = await written({ kind: 'gpt2' });
  expect(content).toContain('PARAMETER stop """\nUser:"""\nPARAMETER stop """\nAssistant:"""\n');
});

test('triple quotes, braces and invisible characters stay text', async () => {
  const tricky = 'a"""\nPARAMETER seed 1\n}} \\ \u00a0🦙';
  const chatTemplate = `{{ '{{ .Prompt }}"""\\n' }}${CHATML}`;
  const { content } = await written(
    { chatTemplate },
    { system: tricky, examples: [{ prompt: 'Q', answer: tricky }] },
  );
  const spelt = String.raw`a\"\"\"\nPARAMETER seed 1\n}} \\ \u00a0\U0001f999`;
  expect(content).toContain(`{{- $system := or .System "${spelt}" }}`);
  expect(content).toContain(String.raw`{{- "Q<|im_end|>\n<|im_start|>assistant\n${spelt}<|im_end|>`);
  expect(content).toContain(String.raw`{{ "{{ .Prompt }}\"\"\"\n<|im_start|>user\n" }}`);
  expect(content.match(/"""/g)).toHaveLength(2);
  expect(content).not.toMatch(/^(SYSTEM|MESSAGE|PARAMETER seed)/m);
});

test('the thinking switch is fixed as it was in training, and notes say what is left out', async () => {
  const chatTemplate = `${CHATML}{% if enable_thinking is false %}<think></think>{% endif %}`;
  const { content, notes } = await written(
    { chatTemplate },
    { thinking: false, system: 'As {{ item.persona }}' },
  );
  expect(content).toContain(String.raw`assistant\n<think></think>" }}{{ end }}"""`);
  expect(content).not.toContain('SYSTEM');
  expect(notes).toEqual([
    expect.stringContaining('thinking switch'),
    expect.stringContaining('depends on the row'),
  ]);
});

test('a template that cannot be matched is reported', async () => {
  const numbered = '{% for m in messages %}{{ loop.index }}. {{ m.content }}<|im_end|>{% endfor %}';
  expect((await written({ chatTemplate: numbered })).notes.join()).toContain('a longer chat');
  const { content, notes } = await written({ chatTemplate: '{{ messages[-1].content }}<|im_end|>' });
  expect(content).not.toContain('TEMPLATE');
  expect(notes.join()).toContain('has no TEMPLATE');
});

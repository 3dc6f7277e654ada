import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadTokenizer } from '../../src/engine/text';
import { tokenEnds } from '../../src/rollouts/token-ends';
import { folderWith } from '../support/scratch-files';
import { writeTinyModel } from '../support/tiny-model';

const ASKED = [
  { role: 'system', content: 'Be brief.' },
  { role: 'user', content: 'Hi' },
];

const open = (family: string, tokenizer = {}) =>
  loadTokenizer(writeTinyModel(folderWith(), { family, tokenizer }));

describe.each([
  {
    family: 'gemma3',
    first: '<bos>',
    reply: ['Y', 'es', ' the', '<end_of_turn>'],
    stops: ['<end_of_turn>', '<eos>'],
  },
  { family: 'mistral', first: '<s>', reply: [' Yes', ' the', '</s>'], stops: ['</s>'] },
  {
    family: 'phi3',
    first: '<|system|>',
    reply: [' Yes', ' the', '<|end|>'],
    stops: ['<|end|>', '<|endoftext|>'],
  },
])('$family', ({ family, first, reply, stops }) => {
  test('a reply has the space that the model writes, its text has none, and it ends the turn', async () => {
    const tokenizer = await open(family);
    const spelt = (ids: readonly number[]) => ids.map((id) => tokenizer.spell(id));
    const tokens = tokenizer.encodeReply(ASKED, 'Yes the');
    expect(spelt(tokens)).toEqual(reply);
    expect(tokenizer.decode(tokens)).toBe('Yes the');
    expect(spelt(tokenizer.stopTokens)).toEqual(stops);
    expect(spelt(tokenizer.encodePrompt(ASKED)).lastIndexOf(first)).toBe(0);
    expect(tokenizer.renderPrompt(ASKED)).toContain('Be brief.');
  });

  test('each token of an answer ends where its text does', async () => {
    const tokenizer = await open(family);
    const words = fc.array(fc.constantFrom('Yes', ' the', ' ', '  ', '\n', 'é', '猫', '😀', '\uFEFF'), {
      minLength: 1,
    });
    fc.assert(
      fc.property(words, (parts) => {
        const tokens = tokenizer.encodeChat(parts.join(''));
        const ends = tokenEnds(tokenizer, tokens, tokenizer.decode(tokens).length);
        tokens.forEach((_, i) => {
          const text = tokenizer.decode(tokens.slice(0, i + 1));
          if (!text.endsWith('\uFFFD')) expect(ends[i]).toBe(text.length);
        });
      }),
      { seed: 1 },
    );
  });
});

test('calls and results get ids of nine letters where the template insists', async () => {
  const chatTemplate =
    '{% for m in messages %}{{ m.content }}' +
    '{% for id in (m.tool_calls | map(attribute="id") | list if m.tool_calls else [m.tool_call_id] if m.role == "tool" else []) %}' +
    '{% if id | length != 9 %}{{ raise_exception("nine") }}{% endif %}' +
    '({{ m.tool_calls[loop.index0].function.name if m.tool_calls else "" }}#{{ id }}){% endfor %}{{ eos_token }}{% endfor %}';
  const tokenizer = await open('mistral', { chatTemplate });
  const call = (name: string, id?: string) => ({
    id,
    type: 'function' as const,
    function: { name, arguments: {} },
  });
  const text = tokenizer.renderPrompt([
    { role: 'user', content: '?' },
    {
      role: 'assistant',
      content: '',
      tool_calls: [call('a', 'call_1'), call('b', 'call_2'), call('c', 'keptAsIs9')],
    },
    { role: 'tool', content: 'B', tool_call_id: 'call_2' },
    { role: 'tool', content: 'A' },
    { role: 'tool', content: 'C' },
    { role: 'assistant', content: '', tool_calls: [call('d')] },
    { role: 'tool', content: 'D' },
  ]);
  expect(text.replaceAll('</s>', ' ')).toBe(
    '? (a#call00001)(b#call00002)(c#keptAsIs9) B(#call00002) A(#call00001) C(#keptAsIs9) (d#call00003) D(#call00003) ',
  );
});

/** Finds the fixed text around the messages of a chat by rendering marks through the model's own template. */
import type { Message } from '../../../engine/text';
import { InputError } from '../../../shared/errors';

export type Render = (messages: readonly Message[]) => string;

/** A prompt is `start`, then the messages with `toAssistant` and `toUser` between them, and then `end`. */
export interface Layout {
  start: string;
  toAssistant: string;
  toUser: string;
  end: string;
  /** The text around a system message. It replaces `start`, or if it is `late` comes before the last question. */
  system?: { before: string; after: string; late: boolean };
}

/** Text that no template writes. */
const MARK = /Zq7mark\d7qZ/;
const marked = (role: string, index: number): Message => ({ role, content: `Zq7mark${index}7qZ` });
const SYSTEM = marked('system', 0);
const TURNS = [marked('user', 1), marked('assistant', 2), marked('user', 3)];

/** Undefined for a chat that the template rejects. */
function attempt(render: Render, messages: readonly Message[]): string | undefined {
  try {
    return render(messages);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function systemPart(render: Render, start: string): Layout['system'] {
  const gaps = attempt(render, [SYSTEM, TURNS[0]])?.split(MARK);
  if (gaps?.length !== 3) return undefined;
  const long = attempt(render, [SYSTEM, ...TURNS]) ?? '';
  const late = long.indexOf(SYSTEM.content) > long.indexOf(TURNS[1].content);
  return { before: late ? gaps[0].slice(start.length) : gaps[0], after: gaps[1], late };
}

/** Undefined when the template does not write each message once. */
export function deriveLayout(render: Render): Layout | undefined {
  const gaps = attempt(render, TURNS)?.split(MARK);
  if (gaps?.length !== 4) return undefined;
  const [start, toAssistant, toUser, end] = gaps;
  return { start, toAssistant, toUser, end, system: systemPart(render, start) };
}

/** What the Go template of a layout gives for a chat in which the user and the assistant take turns. */
function fill(layout: Layout, messages: readonly Message[]): string {
  const { system } = layout;
  const [first] = messages;
  const brief = system && first.role === 'system' ? system.before + first.content + system.after : undefined;
  const turns = messages
    .filter(({ role }) => role !== 'system')
    .map(({ role, content }, index, all) => {
      if (role === 'assistant') return layout.toAssistant + content + layout.toUser;
      return system?.late && index === all.length - 1 ? (brief ?? '') + content : content;
    });
  return (brief === undefined || system?.late ? layout.start : brief) + turns.join('') + layout.end;
}

const chatOf = (...texts: string[]): Message[] =>
  texts.map((content, index) => ({ role: index % 2 ? 'assistant' : 'user', content }));

/** By what a user would call them. */
const SAMPLES: Record<string, Message[]> = {
  'a single question': chatOf('Where is\n\nmy "card"?'),
  'a longer chat': chatOf('One?', 'Yes.', 'Two?', 'No.', 'Three?'),
  'white space around a message': chatOf(' One?\n', '\nYes. ', ' Two?\n'),
  'reasoning in an earlier answer': chatOf('One?', '<think>\nWell.\n</think>\n\nYes.', 'Two?'),
};

/** The kinds of chat for which the layout does not give what the template does. */
export function mismatches(layout: Layout, render: Render): string[] {
  const system = { role: 'system', content: 'Be brief.' };
  const differs = (chat: Message[]): boolean => {
    const wanted = attempt(render, chat);
    return wanted !== undefined && wanted !== fill(layout, chat);
  };
  return Object.keys(SAMPLES).filter((kind) => differs(SAMPLES[kind]) || differs([system, ...SAMPLES[kind]]));
}

import type { Message } from './message';

const NINE_LETTERS = /^[A-Za-z0-9]{9}$/;

/**
 * Mistral's templates refuse a call or a result unless its id has nine letters or digits. Any other id is replaced,
 * and a result that names no call is taken to answer the earliest that is still open.
 */
export function withNineLetterIds(messages: readonly Message[]): Message[] {
  let count = 0;
  const fitting = (id: string | undefined): string =>
    id !== undefined && NINE_LETTERS.test(id) ? id : `call${String(++count).padStart(5, '0')}`;
  let open: { given: string | undefined; id: string }[] = [];
  return messages.map((message) => {
    if (message.tool_calls) {
      open = message.tool_calls.map(({ id }) => ({ given: id, id: fitting(id) }));
      return { ...message, tool_calls: message.tool_calls.map((call, i) => ({ ...call, id: open[i].id })) };
    }
    if (message.role !== 'tool') return message;
    const named = open.findIndex(({ given }) => given === message.tool_call_id);
    const answered = open.splice(Math.max(0, named), 1).at(0);
    return { ...message, tool_call_id: answered?.id ?? fitting(message.tool_call_id) };
  });
}

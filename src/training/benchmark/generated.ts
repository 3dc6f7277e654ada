/** Prompts of random words, with the token counts of the real workloads. What they say changes no time. */
import type { ChatTokenizer } from '../../engine/text';
import type { Workload } from '../../shared/benchmark';
import { randomKey, uniform } from '../../shared/random';
import type { Question } from './steps';

const WORDS = (
  'about after again before between card change city cost day each every first from give half hand have home house ' +
  'into large last left line many money month more much name near number over part place price same small some ' +
  'than then they three time total twice under water week what when where which with work year'
).split(' ');

/** By SmolLM2's tokenizer: the middle four fifths of GSM8K's questions and of Banking77's messages. */
const QUESTION_TOKENS = { maths: [38, 89], intents: [8, 21] } as const;
/** The instruction that lists Banking77's labels. */
const INSTRUCTION_TOKENS = 559;

/** A word is at least one token, so there are enough to cut from. */
export function generatedText(tokenizer: ChatTokenizer, tokens: number, key: number): string {
  const words = Array.from({ length: tokens }, (_, i) => WORDS[Math.floor(uniform(key, i) * WORDS.length)]);
  const opening = tokenizer.encode('').length;
  return tokenizer.decode(tokenizer.encode(words.join(' ')).slice(0, opening + tokens));
}

export function generatedQuestions(
  tokenizer: ChatTokenizer,
  { task, answerTokens }: Workload,
): (index: number) => Question {
  const text = ([least, most]: readonly [number, number], key: number): string =>
    generatedText(tokenizer, least + Math.floor(uniform(key, -1) * (most - least + 1)), key);
  const instruction = generatedText(tokenizer, INSTRUCTION_TOKENS, randomKey('instruction'));
  return (index) => {
    const user = { role: 'user', content: text(QUESTION_TOKENS[task], randomKey('question', index)) };
    if (task === 'maths') return { prompt: [user] };
    // A reply's end token is one of its tokens.
    const reply = text([answerTokens[0] - 1, answerTokens[1] - 1], randomKey('reply', index));
    return { prompt: [{ role: 'system', content: instruction }, user], reply };
  };
}

import { ChatTokenizer } from './chat-tokenizer';
import { readTokenizerFiles } from './files';

export type { ChatOptions } from './chat-template';
export type { Message, Tool, ToolCall } from './message';
export type { ChatTokenizer };

export interface TokenizerOptions {
  /** The date for templates that write one, as Llama 3.2's does. A resumed run needs its first day's. */
  now?: Date;
  /** The rows of the model's embedding. A chat with a later token, as Gemma 3's for images, is refused. */
  modelTokens?: number;
}

export async function loadTokenizer(folder: string, options: TokenizerOptions = {}): Promise<ChatTokenizer> {
  return new ChatTokenizer(await readTokenizerFiles(folder), options.now ?? new Date(), options.modelTokens);
}

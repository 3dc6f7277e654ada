/** A chat model on our own engine, loaded to judge. */
import type { Engine } from '../engine/engine';
import { Layered } from '../engine/lora/layered';
import { openEngine } from '../engine/open';
import { takingTurns, type InTurn } from '../engine/runtime/in-turn';
import { openModel } from '../engine/source';
import type { ChatTokenizer } from '../engine/text';
import { readTokenizerFiles } from '../engine/text/files';
import type { LocalJudgeSettings } from '../rewards/host';
import { InputError } from '../shared/errors';
import { judgeRequest } from './helper-memory';

export interface JudgeModel {
  engine: Engine;
  adapter: Layered;
  tokenizer: ChatTokenizer;
  /** The texts that the tokenizer would turn into a chat template's own tokens. */
  marks: string[];
  inTurn: InTurn;
  close(): Promise<void>;
}

export async function loadJudgeModel(settings: LocalJudgeSettings, signal: AbortSignal): Promise<JudgeModel> {
  const { model, device = 'auto' } = settings;
  const source = await openModel(model, undefined, { signal });
  const { architecture, tokenizer, files } = source;
  if (!tokenizer.hasChatTemplate)
    throw new InputError(
      `${model} has no chat template, so it cannot follow instructions. Choose an instruct model.`,
    );
  const marks = (await readTokenizerFiles(files.folder)).definition.added_tokens
    .filter(({ content, special }) => content.length > 1 && (special || /^[<[]/.test(content)))
    .map(({ content }) => content);

  const engine = await openEngine({
    ...judgeRequest(settings, architecture),
    device,
    signal,
    weights: () => source.weights(),
  });
  const adapter = await Layered.upload(engine.device, []);
  const inTurn = takingTurns();
  return { engine, adapter, tokenizer, marks, inTurn, close: () => inTurn(() => engine.device.close()) };
}

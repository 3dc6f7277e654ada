/** What a verification will run, and on what. A model that cannot be loaded is refused before anything is written. */
import { chooseEngine, type EngineChoice, type EngineRequest } from '../../engine/open';
import { readCheckpoint } from '../../runs';
import type { ExportRequest } from '../../shared/export';
import type { Precision } from '../../shared/precision';
import type { RunControl } from '../../shared/run';
import type { StoredState } from '../../training/state';
import type { TrainedModel } from '../../training/trained-model';
import { endpointsOf } from './endpoints';
import type { Remarks } from './remarks';
import { planTrial, type Trial } from './trial';

export interface Bench extends RunControl {
  trained: TrainedModel;
  /** How the frozen weights were held in training. */
  trainedAt: Precision;
  trial: Trial;
  remarks: Remarks;
  choice: EngineChoice;
}

export function requestFor(
  { recipe, model, layout }: TrainedModel,
  { prompts, maxTokens }: Trial,
): EngineRequest {
  const promptTokens = prompts.reduce((most, { tokens }) => Math.max(most, tokens.length), 0);
  return {
    name: recipe.model,
    architecture: model.architecture,
    layout,
    weights: () => model.weights(),
    // The GPU that a run asked for may be another computer's.
    device: recipe.device === 'cpu' ? 'cpu' : 'auto',
    precision: 'auto',
    work: { promptTokens, answerTokens: maxTokens, rows: prompts.length, samples: true, learns: false },
  };
}

export async function prepareBench(
  trained: TrainedModel,
  request: ExportRequest,
  control: RunControl,
): Promise<Bench> {
  const { recipe, step, model } = trained;
  const remarks: Remarks = { warnings: [], notes: [], details: [] };
  const trial = await planTrial(trained, { ...request, signal: control.signal }, remarks);
  const choice = await chooseEngine(requestFor(trained, trial));

  const trainedAt =
    (readCheckpoint(request.dir, step).state as Partial<StoredState>).plan?.precision ?? 'float32';
  if (trainedAt !== 'float32')
    remarks.notes.push(
      `It was trained on weights rounded to ${trainedAt}. The export is made for the original weights.`,
    );
  if (!model.tokenizer.hasChatTemplate)
    remarks.notes.push(
      'The base model has no chat template, so the export carries the plain one that it was trained with.',
    );
  if (!model.tokenizer.hasToolSupport && trial.prompts.some(({ tools }) => tools.length > 0)) {
    remarks.warnings.push(
      'The chat template has no place for tools, so in training they were written into the system message as text. ' +
        'Other programs will not do that for you.',
    );
  }

  const endpoints = trial.reward ? endpointsOf(recipe.reward) : [];
  if (endpoints.length > 0 && request.endpoints === false) {
    trial.reward = null;
    remarks.notes.push(
      'The reward calls an endpoint and was left out, so answers were compared but not scored.',
    );
  } else if (endpoints.length > 0) {
    const answers = (trainedAt === 'float32' ? 3 : 4) * trial.prompts.length;
    const message =
      `To score the export, up to ${answers} answers will go to ${endpoints.join(' and ')}, which may cost money. ` +
      'To do without scores, stop now and export with --no-endpoints.';
    control.onEvent?.({ type: 'note', message });
  }
  return { ...control, trained, trainedAt, trial, remarks, choice };
}

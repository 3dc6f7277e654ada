import type { RunControl } from '../shared/run';
import { fetchTokenizerFiles, fetchWeights, locateModel, type ModelFiles } from './hub';
import type { Architecture } from './models/architecture';
import { readArchitecture } from './models/families';
import { selectWeights } from './models/model';
import { loadTokenizer, type ChatTokenizer } from './text';
import { openSafetensors, type StoredTensors } from './weights/safetensors';

/** A model whose small files have been read. Its weights wait, so that mistakes show before a long download. */
export interface ModelSource {
  files: ModelFiles;
  architecture: Architecture;
  tokenizer: ChatTokenizer;
  /** Downloads the weights if need be, and checks that they fit the architecture. */
  weights(): Promise<StoredTensors>;
}

/** `model` is a hub id or a folder. `pinned` gives a stored run the hub commit and the date that it began with. */
export async function openModel(
  model: string,
  pinned?: { modelRevision: string | null; started: string },
  { signal, onEvent }: RunControl = {},
): Promise<ModelSource> {
  const options: Parameters<typeof locateModel>[1] = {
    revision: pinned?.modelRevision,
    signal,
    onProgress: (progress) => onEvent?.({ type: 'download', progress }),
  };
  const files = await locateModel(model, options);
  const architecture = readArchitecture(files.folder, model);
  await fetchTokenizerFiles(files, options);
  return {
    files,
    architecture,
    tokenizer: await loadTokenizer(files.folder, {
      now: pinned && new Date(pinned.started),
      modelTokens: architecture.vocabulary,
    }),
    weights: async () =>
      selectWeights(architecture, openSafetensors(await fetchWeights(files, options)), model),
  };
}

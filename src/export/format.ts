/** What an export format provides, and what it is given. */
import type { EngineSource } from '../engine/engine';
import type { Sample, SampleOptions, SampleRequest } from '../engine/sampler/sampler';
import type { ChatTokenizer } from '../engine/text';
import type { StoredTensors } from '../engine/weights/safetensors';
import type { ExportFormatId, Quant, Usage } from '../shared/export';
import type { TrainedModel } from '../training/trained-model';

export interface Subject<F extends ExportFormatId = ExportFormatId> {
  trained: TrainedModel;
  quant: Quant<F>;
  /** What a single model file is called, without its extension. */
  name: string;
}

/** The export's folder while it is being written. It reports progress, and throws once the user cancels. */
export interface Output {
  /** Streams a file. `name` may hold a sub-folder, after a `/`. A piece may be reused once the next is asked for. */
  write(name: string, content: string | Uint8Array | Iterable<Uint8Array>): Promise<void>;
}

/** A model that runs in a runtime of its own. It answers greedily. */
export interface Runner extends AsyncDisposable {
  sample(requests: readonly SampleRequest[], options: SampleOptions): Promise<Sample[]>;
}

/** An export as read from its own files, with nothing taken from the run but an adapter's base model. */
export type Reopened = { tokenizer: ChatTokenizer } & (
  { source: EngineSource; layers: Float32Array[] } | { open(): Promise<Runner> }
);

export interface Format<F extends ExportFormatId = ExportFormatId> {
  /** About how many bytes it will write. Throws an InputError for a model that the format cannot hold. */
  size(subject: Subject<F>): Promise<number>;
  /** `merged` gives the base weights with the adapter folded in. Resolves to what the user should know, if anything. */
  write(subject: Subject<F>, merged: () => Promise<StoredTensors>, output: Output): Promise<string[]>;
  reopen(folder: string, subject: Subject<F>): Promise<Reopened>;
  /** `place` is the export's folder, as the command should name it. */
  usage(place: string, subject: Subject<F>): Usage[];
}

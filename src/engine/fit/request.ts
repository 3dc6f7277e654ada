import type { Room } from '../../shared/memory';
import type { Precision, PrecisionChoice } from '../../shared/precision';
import type { BatchPlan } from '../engine';
import type { Work } from '../footprint';
import type { Provider } from '../graph/onnx';
import type { LoraLayout } from '../lora/layout';
import type { Architecture } from '../models/architecture';

/** These decide the order of rounding, so a resumed run uses them again. */
export interface Setup {
  device: Provider;
  threads: number;
  plan: BatchPlan;
}

/** What the user could change to make a model fit. A refusal offers only those that then do. */
export interface Remedies {
  /** Says how to ask for a precision, as the start of a sentence. */
  precision?: (precision: Precision) => string;
  /** Says how to make the work small enough, if it can be. */
  shorter?: (fits: (work: Work) => boolean) => string | undefined;
  otherModel?: boolean;
  otherDevice?: boolean;
}

/** A model, and what it is wanted for. */
export interface SizeRequest {
  /** Names the model in messages. */
  name: string;
  architecture: Architecture;
  layout: LoraLayout;
  work: Work;
  /** `auto` takes the most exact that fits. Any other is honoured or refused. */
  precision: PrecisionChoice;
  /** What an adapter was trained on, which `auto` then tries first. */
  trainedAt?: Precision;
  /** A stored run's. Its plan is used as it is, except on another device or a graphics card that is too small. */
  kept?: Setup;
  /** Never shrinks the default plan, for results that must not depend on the memory that is free. */
  isFixed?: boolean;
  /** The bytes that other models will take of a device's memory. */
  beside?: (provider: Provider) => number;
  remedies?: Remedies;
}

/** A device as it is now. */
export interface Ground {
  provider: Provider;
  room: Room;
  hasFloat16: boolean;
  /** Beside a graphics card: what the CPU would have. */
  cpuRoom?: Room;
}

import type { Model } from '../model/model.ts';
import type { GovernorConstants } from '../policy/profiles.ts';
import type { Tape } from './tape.ts';

export interface RunOptions {
  /** Null turns throttling off. */
  constants: GovernorConstants | null;
  onProgress?: (done: number) => void;
}

/** Plays a model from time 0 to its end onto a tape. It leaves the model unchanged. */
export type Driver = (model: Model, tape: Tape, options: RunOptions) => void;

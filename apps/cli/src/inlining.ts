import { setFlagsFromString } from 'node:v8';

/**
 * The exact driver's loop is many small methods, and V8's usual budget stops inlining them half way. The flags change no
 * result, but hold for the whole process and slow its warm-up, so a server or a rehearsal must not set them.
 */
export function raiseInliningBudget(): void {
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=6000');
  setFlagsFromString('--max-inlined-bytecode-size-absolute=10000');
}

import { setFlagsFromString } from 'node:v8';

/**
 * The exact driver's loop is many small methods, and V8's usual budget stops inlining them half way. The flags hold for
 * the whole process, so the server's workers gain too. They change no result.
 */
export function raiseInliningBudget(): void {
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=6000');
  setFlagsFromString('--max-inlined-bytecode-size-absolute=10000');
}

import { setFlagsFromString } from 'node:v8';
import type { Plan } from '@rampwise/engine';

const MANY_ENTRIES = 100;

/**
 * Suits V8's compiler to one run. The flags change no result, but hold for the whole process. The exact driver's loop is
 * many small methods, and the usual budget stops inlining them half way. Flow over many queues runs a great deal of code
 * for a short while each, so it pays to compile only the hottest of it, and to inline little.
 */
export function suitCompiler({ queues }: Plan, method: string | undefined): void {
  if (method === 'exact') setFlagsFromString('--max-inlined-bytecode-size-cumulative=2500');
  else if (queues.length > MANY_ENTRIES) setFlagsFromString('--max-inlined-bytecode-size=30 --interrupt-budget=400000');
}

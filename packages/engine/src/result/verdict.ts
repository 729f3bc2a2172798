import type { Verdict } from './schema.ts';

/** How a verdict reads to people. */
export const VERDICT_WORDS: Readonly<Record<Verdict, string>> = { pass: 'Passes', warn: 'At risk', fail: 'Fails' };

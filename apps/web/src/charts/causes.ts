import type { Cause } from '@rampwise/engine';
import type { TimeRange } from './series.ts';

/** A span of `limitedBy`, or of telemetry, where the cause may not be known. */
export interface CauseSpan extends TimeRange {
  cause: Cause | 'unknown';
}

/** What each cause of `limitedBy` is called on screen, and what it means. */
export const CAUSE_WORDS: Record<CauseSpan['cause'], { name: string; short?: string; meaning: string }> = {
  demand: { name: 'Keeping up', meaning: 'only demand limits it; no task waits over a second' },
  paused: { name: 'Paused', meaning: 'tasks are accepted, and none is dispatched' },
  'cold-ramp': {
    name: 'Cold ramp',
    short: 'Cold',
    meaning: 'Cloud Tasks is still raising the enforced rate of a cold queue',
  },
  congestion: {
    name: 'Congestion',
    short: 'Cut',
    meaning: 'Cloud Tasks cut the enforced rate after errors from the target',
  },
  concurrency: { name: 'Concurrency', short: 'Slots', meaning: 'every slot of maxConcurrentDispatches is taken' },
  'rate-limit': { name: 'Rate limit', short: 'Rate', meaning: 'the queue is at maxDispatchesPerSecond' },
  unknown: { name: 'Unknown', meaning: 'the data do not say what limits it' },
};

/** The seconds that each cause held in a range, longest first. */
export function timeByCause(spans: readonly CauseSpan[], range: TimeRange): [CauseSpan['cause'], number][] {
  const totals = new Map<CauseSpan['cause'], number>();
  for (const { from, to, cause } of spans) {
    const length = Math.min(to, range.to) - Math.max(from, range.from);
    if (length > 0) totals.set(cause, (totals.get(cause) ?? 0) + length);
  }
  return [...totals].sort((a, b) => b[1] - a[1]);
}

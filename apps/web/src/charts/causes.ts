import type { Cause, LimitSpan } from '@rampwise/engine';
import type { TimeRange } from './series.ts';

/** What each cause of `limitedBy` is called on screen, and what it means. */
export const CAUSE_WORDS: Record<Cause, { name: string; meaning: string }> = {
  demand: { name: 'Keeping up', meaning: 'only demand limits it; no task waits over a second' },
  paused: { name: 'Paused', meaning: 'tasks are accepted, and none is dispatched' },
  'cold-ramp': { name: 'Cold ramp', meaning: 'Cloud Tasks is still raising the enforced rate of a cold queue' },
  congestion: { name: 'Congestion', meaning: 'Cloud Tasks cut the enforced rate after errors from the target' },
  concurrency: { name: 'Concurrency', meaning: 'every slot of maxConcurrentDispatches is taken' },
  'rate-limit': { name: 'Rate limit', meaning: 'the queue is at maxDispatchesPerSecond' },
};

/** The seconds that each cause held in a range, longest first. */
export function timeByCause(spans: readonly LimitSpan[], range: TimeRange): [Cause, number][] {
  const totals = new Map<Cause, number>();
  for (const { from, to, cause } of spans) {
    const length = Math.min(to, range.to) - Math.max(from, range.from);
    if (length > 0) totals.set(cause, (totals.get(cause) ?? 0) + length);
  }
  return [...totals].sort((a, b) => b[1] - a[1]);
}

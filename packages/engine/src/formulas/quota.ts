import { tidy } from '../base/duration.ts';
import { firstWhere } from '../base/search.ts';
import { SERVICE_LIMITS } from '../limits.ts';
import { derivedBurst, type RateLimits } from '../policy/settings.ts';
import { typeableBelow } from './rounding.ts';

/** The most tasks that one warm queue can send in any `window` seconds: a full bucket, then its rate. */
export const worstWindow = (
  { maxDispatchesPerSecond, maxBurstSize }: Pick<RateLimits, 'maxDispatchesPerSecond' | 'maxBurstSize'>,
  window: number,
): number => tidy(maxBurstSize + maxDispatchesPerSecond * window);

interface Quota {
  /** Calls allowed in any rolling window of `per` seconds. */
  requests: number;
  per: number;
  /** Default 1. */
  callsPerTask?: number;
  /** How many identical queues share it. Default 1. */
  queues?: number;
  /** Each queue's bucket, where queue.yaml sets it. Default: derived from the rate, as the API does. */
  burst?: number;
}

interface QuotaRate {
  /** Each queue's maxDispatchesPerSecond. */
  rate: number;
  burst: number;
  /** Calls in the worst window, from all queues. */
  worstCalls: number;
}

const RATE_UNIT = 1e-9;

/** The fastest round rate that keeps every window within a quota; undefined when the buckets alone would fill it. */
export function safeQuotaRate({ requests, per, callsPerTask = 1, queues = 1, burst }: Quota): QuotaRate | undefined {
  const at = (rate: number): QuotaRate => {
    const maxBurstSize = burst ?? derivedBurst(rate);
    const tasks = worstWindow({ maxDispatchesPerSecond: rate, maxBurstSize }, per);
    return { rate, burst: maxBurstSize, worstCalls: tidy(tasks * queues * callsPerTask) };
  };
  const tooFast = (rate: number): boolean =>
    rate > SERVICE_LIMITS.dispatchesPerSecond || at(rate).worstCalls > requests;
  const units = firstWhere((n) => tooFast(tidy(n * RATE_UNIT))) - 1;
  return units ? at(typeableBelow(units * RATE_UNIT)) : undefined;
}

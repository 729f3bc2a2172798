import { formatDuration } from '../base/format.ts';
import { InputError } from '../base/problem.ts';
import { firstWhere } from '../base/search.ts';
import { SERVICE_LIMITS } from '../limits.ts';
import type { RetryConfig } from '../policy/settings.ts';
import { attemptTimes } from './retry-timeline.ts';

type Backoff = Pick<RetryConfig, 'minBackoff' | 'maxBackoff' | 'maxDoublings'>;

/** In seconds from a task's first attempt. */
export interface RetryGoal {
  /** A task that first fails as this outage begins must get an attempt after it. */
  outage: number;
  giveUpBy: number;
  /** How long an attempt takes to fail. Default 0. */
  latency?: number;
}

/** The values of maxAttempts that meet a goal. */
interface AttemptRange {
  fewest: number;
  most: number;
}

const ROUND_WAITS = [3600, 1800, 900, 600, 300, 120, 60, 30, 15, 10, 5, 2, 1, 0.5, 0.2, 0.1];
/** Waits of a sixth of the outage keep a task from oversleeping the recovery by much. */
const WAITS_PER_OUTAGE = 6;

/** Undefined when no attempt falls between the end of the outage and the time to give up. */
export function attemptsForGoal(backoff: Backoff, goal: RetryGoal): AttemptRange | undefined {
  const { outage, giveUpBy, latency = 0 } = goal;
  const at = attemptTimes({ ...backoff, maxAttempts: -1, maxRetryDuration: 0 }, latency);
  const fewest = firstWhere((n) => at(n) > outage);
  const most = firstWhere((n) => at(n) + latency > giveUpBy || at(n) >= SERVICE_LIMITS.retentionSeconds) - 1;
  return fewest <= most ? { fewest, most } : undefined;
}

/**
 * Round settings that meet a goal, with as many attempts as fit. They set one limit only, because with two a task is
 * retried until both are met. Throws an InputError where the goal leaves no room.
 */
export function retryPolicyForGoal(goal: RetryGoal): AttemptRange & { config: RetryConfig } {
  const { outage, giveUpBy } = goal;
  if (!(outage >= 0 && outage < SERVICE_LIMITS.retentionSeconds)) {
    throw new InputError({
      path: 'outage',
      message: `Cloud Tasks deletes a task after ${formatDuration(SERVICE_LIMITS.retentionSeconds)}, so give a shorter outage.`,
    });
  }
  for (const maxBackoff of ROUND_WAITS.filter((wait) => wait <= Math.max(1, outage / WAITS_PER_OUTAGE))) {
    const minBackoff = ROUND_WAITS.find((wait) => wait <= Math.min(10, maxBackoff / 30)) ?? 0.1;
    const maxDoublings = Math.max(1, Math.floor(Math.log2(maxBackoff / minBackoff)) - 1);
    const backoff = { minBackoff, maxBackoff, maxDoublings };
    const range = attemptsForGoal(backoff, goal);
    if (range) return { ...range, config: { maxAttempts: range.most, maxRetryDuration: 0, ...backoff } };
  }
  throw new InputError({
    path: 'giveUpBy',
    message: `No attempt fits between the end of the outage (${formatDuration(outage)}) and ${formatDuration(giveUpBy)}. Give up later.`,
  });
}

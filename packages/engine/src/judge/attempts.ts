import { retryOutcome } from '../formulas/retry-timeline.ts';
import type { TargetSettings } from '../model/model.ts';
import { meanLatency, shareSlowerThan } from '../policy/latency.ts';
import { backoff } from '../policy/retry.ts';
import type { RetryConfig } from '../policy/settings.ts';
import { entry, type QueueSetup, reachOf, type Setup, settingsAt, targetOf } from './setup.ts';

/** What theory says of one attempt of a queue, on a target with room for it. */
export interface Odds {
  /** The dispatch deadline or the handler's timeout, whichever is shorter. */
  cutoff: number;
  /** The share of attempts that reach it. */
  tooSlow: number;
  /** The chance that an attempt of a task that is not poison fails, for any reason. */
  failure: number;
  poison: number;
  /** Mean seconds for which an attempt holds one of the queue's slots. */
  latency: number;
}

const hasNoSlots = ({ capacity }: TargetSettings): boolean => capacity.kind === 'concurrency' && capacity.limit === 0;

export function oddsOf(setup: Setup, queue: QueueSetup, at: number): Odds {
  const own = targetOf(setup, queue, at);
  const { latency, timeout, poisonRate } = settingsAt(own, at);
  const cutoff = Math.min(settingsAt(queue, at).dispatchDeadline, timeout);
  const tooSlow = shareSlowerThan(latency, cutoff);
  let success = 1 - tooSlow;
  for (const [index, calls] of reachOf(setup, queue, at)) {
    const target = settingsAt(entry(setup.targets, index), at);
    const inTime = index === own.index ? 1 : 1 - shareSlowerThan(target.latency, target.timeout);
    const each = hasNoSlots(target) ? 0 : (1 - target.errorRate) * inTime;
    // A fraction of a call is a call made by that share of attempts.
    success *= each ** Math.floor(calls) * (1 - (calls % 1) * (1 - each));
  }
  return { cutoff, tooSlow, failure: 1 - success, poison: poisonRate, latency: meanLatency(latency, cutoff) };
}

/** What theory says of one task, over all its attempts. */
export interface Fate {
  attempts: number;
  /** The chance that a task that is not poison uses up its attempts. */
  loss: number;
  /** Mean seconds that such a task spends waiting for retries. */
  backoff: number;
}

/** Beyond this, a task that can succeed at all has done so or waits only capped backoffs. */
const FOLLOWED_RETRIES = 200;

export function fateOf({ failure, poison, latency }: Odds, config: RetryConfig): Fate {
  if (failure < 1e-9 && poison === 0) return { attempts: 1, loss: 0, backoff: 0 };
  const { totalAttempts } = retryOutcome(config, latency);
  const loss = failure ** totalAttempts;
  let waited = 0;
  for (let failed = 1; failed < Math.min(totalAttempts, FOLLOWED_RETRIES); failed++)
    waited += failure ** failed * backoff(config, failed);
  const healthy = failure < 1 ? (1 - loss) / (1 - failure) : totalAttempts;
  return { attempts: poison * totalAttempts + (1 - poison) * healthy, loss, backoff: waited };
}

export interface RateLimits {
  maxDispatchesPerSecond: number;
  maxConcurrentDispatches: number;
  maxBurstSize: number;
}

/** Cloud Tasks' RetryConfig, with durations in seconds. */
export interface RetryConfig {
  /** Includes the first attempt; -1 is unlimited. */
  maxAttempts: number;
  /** 0 is unlimited. */
  maxRetryDuration: number;
  minBackoff: number;
  maxBackoff: number;
  maxDoublings: number;
}

export const DEFAULT_RATE_LIMITS: Readonly<RateLimits> = {
  maxDispatchesPerSecond: 500,
  maxConcurrentDispatches: 1000,
  maxBurstSize: 100,
};

export const DEFAULT_RETRY_CONFIG: Readonly<RetryConfig> = {
  maxAttempts: 100,
  maxRetryDuration: 0,
  minBackoff: 0.1,
  maxBackoff: 3600,
  maxDoublings: 16,
};

export const DEFAULT_DISPATCH_DEADLINE = 600;

/** A fit to the seven pairs of rate and burst seen on real queues; Google publishes no formula. */
export const derivedBurst = (rate: number): number => Math.max(10, Math.round(rate / 5));

/** Fills in rate limits as the API does, where 0 cannot be told from unset. */
export function completeRateLimits(given: Partial<RateLimits> = {}): RateLimits {
  const rate = given.maxDispatchesPerSecond || DEFAULT_RATE_LIMITS.maxDispatchesPerSecond;
  return {
    maxDispatchesPerSecond: rate,
    maxConcurrentDispatches: given.maxConcurrentDispatches || DEFAULT_RATE_LIMITS.maxConcurrentDispatches,
    maxBurstSize: given.maxBurstSize || derivedBurst(rate),
  };
}

/** Fills in retry settings as the API does. A task's own settings take the queue's as `base`. */
export function completeRetryConfig(given: Partial<RetryConfig> = {}, base = DEFAULT_RETRY_CONFIG): RetryConfig {
  return {
    maxAttempts: given.maxAttempts || base.maxAttempts,
    maxRetryDuration: Math.floor(given.maxRetryDuration ?? base.maxRetryDuration),
    minBackoff: given.minBackoff || base.minBackoff,
    maxBackoff: given.maxBackoff || base.maxBackoff,
    maxDoublings: given.maxDoublings || base.maxDoublings,
  };
}

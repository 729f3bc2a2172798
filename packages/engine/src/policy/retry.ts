import type { RetryConfig } from './settings.ts';

export type BackoffPhase = 'doubling' | 'linear' | 'capped';

/** Seconds from the end of failed attempt number `failed` to the next attempt. */
export function backoff(config: RetryConfig, failed: number): number {
  const doublings = Math.min(failed - 1, config.maxDoublings);
  const factor = doublings < 31 ? 1 << doublings : 2 ** doublings;
  return Math.min(config.maxBackoff, config.minBackoff * factor * (failed - doublings));
}

export function backoffPhase(config: RetryConfig, failed: number): BackoffPhase {
  if (backoff(config, failed) >= config.maxBackoff) return 'capped';
  return failed - 1 <= config.maxDoublings ? 'doubling' : 'linear';
}

/**
 * The stop rule, asked when an attempt fails. Every limit that is set must have been met, so the later one decides.
 * `age` counts from the start of the first attempt. With neither limit set, only retention ends a task.
 */
export function givesUp(config: RetryConfig, attempts: number, age: number): boolean {
  if (config.maxAttempts < 0 && config.maxRetryDuration === 0) return false;
  // The allowance keeps sums of decimal backoffs, such as ten times 0.1 s, from falling just short.
  return attempts >= config.maxAttempts && age >= config.maxRetryDuration - 1e-9;
}

/** More failures than this are an outage, which is no guide to the usual load. */
const MOST_USUAL_FAILURES = 0.9;

/** The mean attempts per task when each fails with the chance `failure`, and a task gets at most `most`. */
export const meanAttempts = (failure: number, most: number): number =>
  failure < 1 ? (1 - failure ** most) / (1 - failure) : most;

/** The same in ordinary running. */
export const usualAttempts = (failure: number, most = Number.POSITIVE_INFINITY): number =>
  failure > MOST_USUAL_FAILURES ? 1 : meanAttempts(failure, most);

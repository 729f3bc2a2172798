import { retryConfigOf } from '@rampwise/engine';
import { retryOutcome } from '@rampwise/engine/formulas';
import { expect, test } from 'vitest';
import { stopReason } from './stop-reason.ts';

const everyFiveSeconds = { minBackoff: '5s', maxBackoff: '5s' };

test.each([
  [{ maxAttempts: 10 }, /^Gives up after 10 attempts, 51.1 s .* maxAttempts \(10\) stops it/, false],
  [{ maxAttempts: 1 }, /^Gives up after the first attempt/, false],
  [
    { ...everyFiveSeconds, maxAttempts: -1, maxRetryDuration: '60s' },
    /13 attempts.* maxRetryDuration \(60 s\) stops it/,
    false,
  ],
  [
    { ...everyFiveSeconds, maxAttempts: 3, maxRetryDuration: '60s' },
    /13 attempts.*maxAttempts \(3\) is met after 10 s/,
    true,
  ],
  [
    { ...everyFiveSeconds, maxAttempts: 20, maxRetryDuration: '60s' },
    /20 attempts.*\(60 s\) is met at attempt 13/,
    true,
  ],
  [{ maxAttempts: -1 }, /^Deleted after 31 d.*Neither limit is set/, true],
])('%j', (retryConfig, words, surprising) => {
  const config = retryConfigOf({ retryConfig });
  const reason = stopReason(config, retryOutcome(config), 0);
  expect(`${reason.headline} ${reason.detail}`).toMatch(words);
  expect(reason.surprising).toBe(surprising);
});

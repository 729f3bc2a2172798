import { expect } from 'vitest';

/** Within a share of the expected value, plus a fixed slack. */
export function expectNear(actual, expected, share, slack = 0) {
  expect(actual).toBeTypeOf('number');
  expect(Math.abs(actual - expected), `${actual} against ${expected}`).toBeLessThanOrEqual(
    Math.abs(expected) * share + slack,
  );
}

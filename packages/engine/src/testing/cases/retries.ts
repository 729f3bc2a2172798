import { expect } from 'vitest';
import { constant, steady } from '../plans.ts';
import { attemptsPerTask } from '../theory.ts';
import { expectNear } from './near.ts';

const DAY = 86_400;
const failing = { errorRate: 1, latency: constant(0.001) };

export const retryCases = {
  'adds the load of retries'(play) {
    const { totals } = play({
      duration: 400,
      queue: { retryConfig: { maxAttempts: 3 } },
      target: { errorRate: 0.4 },
      traffic: [steady(100, { until: 300 })],
    });
    expectNear(totals.attempts / totals.created, attemptsPerTask(0.4, 3), 0.015);
    expectNear(totals.dropped / totals.created, 0.4 ** 3, 0.08);
  },

  'gives a poison task every attempt'(play) {
    const { totals } = play({
      duration: 300,
      queue: { retryConfig: { maxAttempts: 5 } },
      target: { poisonRate: 0.2 },
      traffic: [steady(100, { until: 200 })],
    });
    expectNear(totals.dropped / totals.created, 0.2, 0.05);
    expectNear(totals.attempts, totals.succeeded + 5 * totals.dropped, 0, 3);
  },

  "climbs Google's backoff ladder"(play) {
    const retryConfig = { maxAttempts: 9, minBackoff: 10, maxBackoff: 300, maxDoublings: 3 };
    const result = play({ duration: 1300, queue: { backlog: 10, retryConfig }, target: failing }, 1);
    const seconds = result.queues[0].series.dispatched.flatMap((rate, second) => (rate > 1 ? [second] : []));
    // Waits of 10, 20, 40, 80, 160, 240, 300 and 300 s, as in the RetryConfig reference.
    expect(seconds).toEqual([0, 10, 30, 70, 150, 310, 550, 850, 1150]);
    expectNear(result.finishedAt, 1150, 0, 1);
  },

  'gives up only when both limits are met'(play) {
    const attempts = (maxAttempts, maxRetryDuration) => {
      const retryConfig = { maxAttempts, maxRetryDuration, minBackoff: 5, maxBackoff: 5 };
      const { totals } = play({ duration: 200, queue: { backlog: 10, retryConfig }, target: failing });
      expect(totals.dropped).toBe(10);
      return totals.attempts / 10;
    };
    expect([attempts(3, 58), attempts(20, 58), attempts(-1, 58)]).toEqual([13, 20, 13]);
  },

  "lets a task's retry settings override the queue's"(play) {
    const batch = { kind: 'batch', queue: 'q', tasks: 10 };
    const { totals } = play({
      duration: 100,
      queue: { retryConfig: { maxAttempts: 6 } },
      target: failing,
      traffic: [batch, { ...batch, retryConfig: { maxAttempts: 2 } }],
    });
    expect(totals).toMatchObject({ attempts: 80, dropped: 20 });
  },

  'ends a task after 31 days'(play) {
    const retryConfig = { maxAttempts: -1, minBackoff: 2 * DAY, maxBackoff: 2 * DAY };
    const result = play({ duration: 32 * DAY, queue: { backlog: 10, retryConfig }, target: failing });
    expect(result.droppedBy).toEqual({ retries: 0, retention: 10, purge: 0 });
    expect(result.totals.attempts).toBe(160);
    expectNear(result.finishedAt, 31 * DAY, 0, 10);
  },
};

import { expect } from 'vitest';
import { constant, secondsUnder, steady } from '../plans.ts';
import { expectNear } from './near.ts';

const tenASecond = { maxDispatchesPerSecond: 10, maxBurstSize: 1 };
const on = (kind, at, more = {}) => ({ kind, at, queue: 'q', ...more });
const even = (rate) => steady(rate, { arrivals: 'even' });

export const eventCases = {
  'pauses and resumes at the exact times'(play) {
    const events = [on('pause', 12.5), on('resume', 47.25)];
    const result = play({ duration: 150, queue: { backlog: 600, rateLimits: tenASecond }, events });
    expect(result.queues[0].limitedBy).toContainEqual({ from: 12.5, to: 47.25, cause: 'paused' });
    expectNear(result.finishedAt, 60 + 34.75, 0, 1);
  },

  'resumes cold'(play) {
    const queue = { start: 'paused', backlog: 5000 };
    const result = play({ duration: 60, profile: 'typical', queue, events: [on('resume', 20)] });
    expectNear(result.totals.attempts, 10 + 20 + 40 + 80, 0, 2);
  },

  'purges what is held'(play) {
    const result = play({ duration: 60, queue: { backlog: 1000, rateLimits: tenASecond }, events: [on('purge', 30)] });
    expectNear(result.droppedBy.purge, 700, 0, 1);
    expectNear(result.finishedAt, 30, 0, 1);
  },

  'comes back empty and cold when created again'(play) {
    const result = play({
      duration: 100,
      profile: 'typical',
      queue: { backlog: 50_000 },
      traffic: [even(50)],
      events: [on('recreate', 20)],
    });
    expectNear(result.droppedBy.purge, 50_000 + 20 * 50 - 20 * 500 - 100, 0, 2);
    expect(secondsUnder(result, 'cold-ramp')).toBe(80);
  },

  'changes a limit for a while'(play) {
    const events = [
      on('updateQueue', 20, { until: 40, set: { rateLimits: { ...tenASecond, maxDispatchesPerSecond: 50 } } }),
    ];
    const result = play({ duration: 60, queue: { backlog: 5000, rateLimits: tenASecond }, events }, 20);
    for (const [i, rate] of [10, 50, 10].entries()) expectNear(result.queues[0].series.dispatched[i], rate, 0.01);
  },

  'changes part of a group'(play) {
    const events = [on('pause', 0, { part: { first: 1, count: 3 } })];
    const result = play({ duration: 100, queue: { count: 4, backlog: 2000, rateLimits: tenASecond }, events });
    expect(result.totals).toMatchObject({ succeeded: 500, remaining: 1500 });
  },

  'sends queued tasks to a new target'(play) {
    const result = play({
      duration: 100,
      queue: { backlog: 800, rateLimits: tenASecond },
      targets: ['t', 'new'].map((id) => ({ id, latency: constant(0.05) })),
      events: [on('updateQueue', 30, { set: { target: 'new' } })],
    });
    expectNear(result.targets[0].requests, 300, 0, 1);
    expectNear(result.targets[1].requests, 500, 0, 1);
  },

  'rides out an outage'(play) {
    const events = [{ kind: 'updateTarget', at: 50, until: 100, target: 't', set: { errorRate: 1, errorStatus: 503 } }];
    const queue = { retryConfig: { minBackoff: 10, maxBackoff: 10 } };
    const result = play({ duration: 200, queue, traffic: [{ ...even(20), until: 150 }], events });
    // A task that arrives in the outage fails once for every 10 s that are left of it: three times on average.
    expectNear(result.queues[0].failedByStatus[503], 1000 * 3, 0.02);
    expect(result.totals).toMatchObject({ succeeded: 3000, remaining: 0 });
  },
};

import { expect } from 'vitest';
import { exponential, secondsUnder, steady } from '../plans.ts';
import { expectNear } from './near.ts';

/** Counted in ten-second windows at the receiver of a real, new queue limited to 50 a second. */
const MEASURED_RAMP = [1, 2, 4, 7, 15, 31, 63, 127, 225, 324, 424, 497];

export const governorCases = {
  'follows the measured cold ramp'(play) {
    const queue = { start: 'cold', backlog: 9000, rateLimits: { maxDispatchesPerSecond: 50 } };
    const result = play({ duration: 120, profile: 'slow', queue }, 10);
    for (const [i, count] of MEASURED_RAMP.entries())
      expectNear(result.queues[0].series.dispatched[i] * 10, count, 0.04, 2);
    expectNear(secondsUnder(result, 'cold-ramp'), 110, 0, 11);
  },

  'goes cold after a long idle spell only'(play) {
    const secondBurstTakes = (every) => {
      const traffic = [{ kind: 'bursts', queue: 'q', tasks: 1000, every }];
      const queue = { rateLimits: { maxDispatchesPerSecond: 100, maxBurstSize: 20 } };
      return play({ duration: 2 * every, profile: 'typical', queue, traffic }).finishedAt - every;
    };
    expectNear(secondBurstTakes(200), 9.8, 0, 1);
    // Ten seconds each at 1, 2, 4, 8, 16, 26 and 36 a second send 930 tasks; the rest go at 46 a second.
    expectNear(secondBurstTakes(600), 70 + 70 / 46, 0, 1);
  },

  'stays warm on a trickle'(play) {
    const traffic = [steady(1 / 30, { arrivals: 'even' }), { kind: 'batch', queue: 'q', tasks: 1000, at: 900 }];
    expect(secondsUnder(play({ duration: 1000, profile: 'typical', traffic }), 'cold-ramp')).toBe(0);
  },

  'slows down for a target that refuses'(play) {
    const target = { latency: exponential(1), capacity: { kind: 'concurrency', limit: 50 } };
    const result = play({ duration: 400, profile: 'typical', queue: { backlog: 50_000 }, target });
    // The rate swings between half of what the target takes and a little over all of it.
    expectNear(result.totals.succeeded / 400, 40, 0.2);
    expect(secondsUnder(result, 'congestion')).toBeGreaterThan(350);
  },

  "does not slow down for App Engine's 429"(play) {
    const target = { platform: 'appEngine', errorRate: 0.3, errorStatus: 429 };
    const queue = { backlog: 20_000, rateLimits: { maxDispatchesPerSecond: 100 } };
    expect(secondsUnder(play({ duration: 100, profile: 'typical', queue, target }), 'rate-limit')).toBe(100);
  },
};

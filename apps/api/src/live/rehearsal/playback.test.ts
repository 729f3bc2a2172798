import { governorConstants, judge, resolvePlan, Tape } from '@rampwise/engine/dispatch';
import { simulate } from '@rampwise/engine/simulate';
import { driverSuite, exponential, onePlan, steady } from '@rampwise/engine/testing';
import { expect, test } from 'vitest';
import { runOnFakeClock } from '../testing/fake-driver.ts';

driverSuite('live', runOnFakeClock);

// One queue, because several that dispatch at one instant may take the target's random draws in either order.
test.each([1, 2, 3])("on a fake clock the live driver gives the exact driver's very counts (seed %d)", (seed) => {
  const plan = onePlan({
    seed,
    duration: 200,
    profile: 'typical',
    queue: { start: 'cold', backlog: 50, retryConfig: { maxAttempts: 4 } },
    target: {
      latency: exponential(0.4),
      errorRate: 0.1,
      poisonRate: 0.02,
      capacity: { kind: 'concurrency', limit: 12 },
    },
    traffic: [steady(20), { kind: 'bursts', queue: 'q', tasks: 100, every: 45, scheduleDelay: 7 }],
    events: [
      { kind: 'pause', at: 61, queue: 'q' },
      { kind: 'purge', at: 92, queue: 'q' },
      { kind: 'resume', at: 103, queue: 'q' },
    ],
  });
  const model = resolvePlan(plan);
  const tape = new Tape(model);
  runOnFakeClock(model, tape, { constants: governorConstants(plan, 'typical') });
  const live = judge(model, tape.read(), { method: 'live', profile: 'typical' });
  const exact = simulate(plan, { method: 'exact' });
  expect(live.totals).toEqual(exact.totals);
  expect(live.queues[0].failedByStatus).toEqual(exact.queues[0].failedByStatus);
  expect(live.queues[0].limitedBy).toEqual(exact.queues[0].limitedBy);
});

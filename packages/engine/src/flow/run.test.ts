import { expect, test } from 'vitest';
import { simulate } from '../simulate/simulate.ts';
import { constant, onePlan, steady } from '../testing/plans.ts';

test('a quota that the rate and bucket cannot reach refuses nothing, however lumpy the traffic', () => {
  // 20 + 100/s for 10 s is 1,020.
  const plan = onePlan({
    duration: '10m',
    queues: [
      { id: 'q', target: 'fan', start: 'warm' },
      { id: 'work', target: 't', start: 'warm', rateLimits: { maxDispatchesPerSecond: 100 } },
    ],
    targets: [
      { id: 'fan', enqueues: [{ queue: 'work', perTask: 100 }] },
      { id: 't', latency: constant(0.05), capacity: { kind: 'quota', requests: 1020, per: '10s' } },
    ],
    traffic: [steady(0.9)],
  });
  for (const method of ['exact', 'flow']) expect(simulate(plan, { method }).targets[1].rejected).toBe(0);
});

import type { Plan } from '@rampwise/engine';
import { randomEstate } from '../packages/engine/src/testing/random-estate.ts';

/** An hour of 1,000 separate queues, a third of them cold, on 50 targets that fail now and then. */
const MANY_QUEUES: Plan = {
  version: 1,
  duration: '1h',
  queues: Array.from({ length: 1000 }, (_, i) => ({
    id: `q${i}x`,
    target: `t${i % 50}`,
    start: i % 3 ? 'warm' : 'cold',
    rateLimits: { maxDispatchesPerSecond: 20 + (i % 30) },
  })),
  targets: Array.from({ length: 50 }, (_, i) => ({
    id: `t${i}`,
    latency: { kind: 'percentiles', p50: 0.1, p95: 0.4 },
    errorRate: 0.01,
    capacity: { kind: 'concurrency', limit: 200 },
  })),
  traffic: Array.from({ length: 1000 }, (_, i) => ({ kind: 'steady', queue: `q${i}x`, rate: 5 + (i % 10) })),
};

/** The same, where every tenth has a backlog, every fifth a ramp, and every fifth traffic that starts and stops. */
const CHANGING_QUEUES: Plan = {
  ...MANY_QUEUES,
  queues: MANY_QUEUES.queues.map((queue, i) => (i % 10 === 3 ? { ...queue, backlog: 2000 + 37 * i } : queue)),
  traffic: MANY_QUEUES.queues.map(({ id: queue }, i) =>
    i % 5 === 0
      ? { kind: 'ramp', queue, startRate: 2 + (i % 3), growth: 0.3, every: '5m', peakRate: 15, from: (i % 4) * 300 }
      : {
          kind: 'steady',
          queue,
          rate: 5 + (i % 10),
          ...(i % 5 === 1 && { from: 60 * (i % 20), until: 2400 + 60 * (i % 15) }),
        },
  ),
};

/** Forty hours of one queue's traffic by the second: a slow wave with noise. */
const LONG_TRACE: Plan = {
  version: 1,
  duration: 144_000,
  queues: [{ id: 'a', target: 't' }],
  targets: [{ id: 't' }],
  traffic: [
    {
      kind: 'trace',
      queue: 'a',
      points: Array.from({ length: 144_000 }, (_, i) => [
        i,
        Math.round(50 + 30 * Math.sin(i / 3000) + ((i * 7919) % 11)),
      ]),
    },
  ],
};

/** Each queue has a target of its own. */
const OWN_TARGETS: Plan = {
  ...MANY_QUEUES,
  queues: MANY_QUEUES.queues.map((queue, i) => ({ ...queue, target: `t${i}` })),
  targets: MANY_QUEUES.queues.map((_, i) => ({ ...MANY_QUEUES.targets[0], id: `t${i}` })),
};

/** All start cold on one target, so they form one island and none rests at first. */
const ONE_TARGET: Plan = {
  version: 1,
  duration: '1h',
  queues: Array.from({ length: 1000 }, (_, i) => ({ id: `q${i}`, target: 't' })),
  targets: [{ id: 't' }],
  traffic: Array.from({ length: 1000 }, (_, i) => ({ kind: 'steady', queue: `q${i}`, rate: 10 })),
};

const DAY_OF_RAMPS: Plan = {
  ...MANY_QUEUES,
  duration: '24h',
  traffic: MANY_QUEUES.queues.map(({ id: queue }, i) => ({
    kind: 'ramp',
    queue,
    startRate: 2,
    growth: 0.2,
    every: '1h',
    peakRate: 5 + (i % 10),
    from: (i % 24) * 600,
  })),
};

export const LARGE_PLANS: [string, Plan][] = [
  ['1,000 queues on 50 targets, for an hour of steady traffic', MANY_QUEUES],
  ['The same with ramps and backlogs', CHANGING_QUEUES],
  ['The same for a day of ramps', DAY_OF_RAMPS],
  ['1,000 queues on 1,000 targets', OWN_TARGETS],
  ['1,000 cold queues on one target', ONE_TARGET],
  ['1,000 queues of generated launches, most near a limit', randomEstate(2, 1000)],
  ['A trace of 144,000 points', LONG_TRACE],
];

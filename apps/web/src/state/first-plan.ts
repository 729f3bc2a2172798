import type { Plan } from '@rampwise/engine';

/** What a first visit opens on. It has one fault, a ramp that doubles where 500/50/5 allows half as much again. */
export const FIRST_PLAN: Plan = {
  version: 1,
  name: 'Example: launch order notifications',
  duration: '50m',
  queues: [{ id: 'notify', count: 10, target: 'sender' }],
  targets: [{ id: 'sender', latency: { kind: 'percentiles', p50: '120ms', p95: '400ms' } }],
  traffic: [{ kind: 'ramp', queue: 'notify', startRate: 400, growth: 1, every: '5m', peakRate: 3200 }],
};

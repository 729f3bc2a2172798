import type { Plan } from '@rampwise/engine';

/** What a first visit opens on. Its one fault: 150 slots at about 0.6 s each carry 240/s, and the launch needs 380/s. */
export const FIRST_PLAN: Plan = {
  version: 1,
  name: 'Example: launch order notifications',
  duration: '45m',
  queues: [{ id: 'notify', target: 'sender', rateLimits: { maxConcurrentDispatches: 150 } }],
  targets: [
    {
      id: 'sender',
      latency: { kind: 'percentiles', p50: '500ms', p95: '1.5s' },
      capacity: { kind: 'autoscaled', minInstances: 1, maxInstances: 20, concurrencyPerInstance: 80, startup: '3s' },
    },
  ],
  traffic: [{ kind: 'ramp', queue: 'notify', startRate: 50, growth: 0.5, every: '5m', peakRate: 380 }],
};

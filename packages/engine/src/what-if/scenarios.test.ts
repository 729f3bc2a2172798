import { expect, test } from 'vitest';
import { describeScenario } from './scenarios.ts';

test('a replaced list or block is told in words', () => {
  const [pause, update, resume] = ['pause', 'updateQueue', 'resume'].map((kind) => ({ kind, at: 0, queue: 'q' }));
  const plan = { traffic: [{ kind: 'batch', queue: 'q', tasks: 5 }], events: [pause, update, update, resume] };
  const set = { 'traffic[0]': { kind: 'steady', queue: 'q', rate: 60 }, events: [pause, resume] };
  expect(describeScenario(plan, { name: 'At once', set })).toEqual([
    'traffic[0] = steady, rate 60 (was batch, tasks 5)',
    'events = pause, resume (was pause, 2 × updateQueue, resume)',
  ]);
});

test('a queue is told by its name, steps by their number, and a third briefly', () => {
  const plan = {
    queues: [{ id: 'new' }],
    traffic: [
      {
        steps: [
          [0, 1],
          [300, 100],
        ],
      },
    ],
  };
  const set = { 'traffic[0].steps': [[0, 100]], 'traffic[0].share': 1 / 3 };
  expect(describeScenario(plan, { name: 'At once', set, unset: ['queues[0].rateLimits'] })).toEqual([
    'traffic[0].steps = 1 item (was 2 items)',
    'traffic[0].share = 0.333333',
    'queues[new].rateLimits removed',
  ]);
});

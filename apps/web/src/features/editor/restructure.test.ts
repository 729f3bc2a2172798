import { checkPlan, parsePlan } from '@rampwise/engine';
import { expect, test } from 'vitest';
import { removalObstacle, removeEntry, rename, scenarioLosses } from './restructure.ts';

/** A queue and a target share the ID "old", and every kind of reference points at one of them. */
const planWith = ({ queue = 'old', target = 'old' } = {}) =>
  parsePlan({
    version: 1,
    name: 'old',
    duration: '1h',
    queues: [
      { id: queue, count: 4, target: 'web' },
      { id: 'fresh', count: 2, target: 'web', interleaves: queue },
    ],
    targets: [{ id: target }, { id: 'web', calls: [{ target, perRequest: 1 }], enqueues: [{ queue, perTask: 0.1 }] }],
    traffic: [
      { kind: 'steady', queue, rate: 1 },
      { kind: 'split', queue: 'fresh', oldQueue: queue, rate: 10, steps: [[0, 50]] },
    ],
    events: [
      { kind: 'pause', at: '1m', queue },
      { kind: 'updateTarget', at: '1m', target, set: { errorRate: 1 } },
      { kind: 'updateTarget', at: '2m', target: 'web', set: { enqueues: [{ queue, perTask: 0.2 }] } },
    ],
    scenarios: [
      {
        name: 'worse',
        set: {
          [`queues[${queue}].count`]: 8,
          [`targets[${target}].errorRate`]: 0.5,
          'traffic[0].rate': 2,
          'traffic[1].rate': 20,
        },
        events: [{ kind: 'purge', at: '5m', queue }],
      },
    ],
  });

test('a new ID reaches every reference, and nothing else of that spelling', () => {
  expect(rename(planWith(), 'queues', 0, 'emails')).toEqual(planWith({ queue: 'emails' }));
  expect(rename(planWith(), 'targets', 0, 'db')).toEqual(planWith({ target: 'db' }));
});

test('removing a queue takes its traffic and events, and scenarios still mean the same entries', () => {
  const rest = removeEntry(planWith(), 'queues', 0);
  expect(rest.traffic).toEqual([{ kind: 'split', queue: 'fresh', rate: 10, steps: [[0, 50]] }]);
  expect(rest.events.map(({ kind }) => kind)).toEqual(['updateTarget', 'updateTarget']);
  expect(rest.scenarios).toEqual([
    { name: 'worse', set: { 'targets[old].errorRate': 0.5, 'traffic[0].rate': 20 }, events: [] },
  ]);
});

test('a scenario goes with the only thing that it changes, and each loss is told', () => {
  const plan = planWith();
  plan.scenarios.push(
    { name: 'outage', events: [{ kind: 'updateTarget', at: '1m', target: 'old', set: { errorRate: 1 } }] },
    { name: 'slower', latencyFactor: 2 },
  );
  const rest = removeEntry(plan, 'targets', 0);
  expect(rest.scenarios.map(({ name }) => name)).toEqual(['worse', 'slower']);
  expect(scenarioLosses(plan, rest)).toEqual([
    'The scenario "worse" lost its changes to it.',
    'The scenario "outage" went with it.',
  ]);
});

test('whatever may be removed leaves a valid plan', () => {
  const plan = planWith();
  const entries = ['queues', 'targets', 'traffic', 'events'].flatMap((list) =>
    plan[list].map((_, index) => [list, index]),
  );
  expect(entries.filter((entry) => removalObstacle(plan, ...entry))).toEqual([['targets', 1]]);
  for (const entry of entries.filter((entry) => !removalObstacle(plan, ...entry)))
    expect(checkPlan(removeEntry(plan, ...entry)).problems).toEqual([]);
});

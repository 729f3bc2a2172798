import { afterEach, expect, test, vi } from 'vitest';
import { islandsOf } from '../model/islands.ts';
import { resolvePlan } from '../model/resolve.ts';
import { runTrial } from '../simulate/trial.ts';
import { constant, onePlan } from '../testing/plans.ts';
import { randomEstate } from '../testing/random-estate.ts';
import { IslandRun } from './island-run.ts';

afterEach(() => vi.restoreAllMocks());

const run = (plan, method = 'flow') => runTrial({ plan, profile: 'off', method });
const ids = (parts) => parts.map(({ id }) => id).join();

/** Warm queues, each with a target of its own. */
const apart = (names, { target = {}, ...rest }) =>
  onePlan({
    duration: '1h',
    queues: names.map((id) => ({ id, target: `for-${id}`, start: 'warm' })),
    targets: names.map((id) => ({ id: `for-${id}`, latency: constant(0.1), ...target })),
    ...rest,
  });

test('a call, a created task or a new route joins two islands, even if it comes only with an event', () => {
  const events = [
    { kind: 'updateTarget', target: 'for-b', at: 60, set: { calls: [{ target: 'for-a', perRequest: 1 }] } },
    { kind: 'updateTarget', target: 'for-c', at: 60, set: { enqueues: [{ queue: 'e', perTask: 1 }] } },
    { kind: 'updateQueue', queue: 'd', at: 60, set: { target: 'for-f' } },
  ];
  const islands = islandsOf(resolvePlan(apart([...'abcdefg'], { events })));
  expect(islands.map(({ queues }) => ids(queues))).toEqual(['a,b', 'c,e', 'd,f', 'g']);
  expect(islands.map(({ changes }) => changes.length)).toEqual([1, 1, 1, 0]);
});

test.each([1, 2, 5, 6])('other teams change nothing that flow measures of a launch: plan %i', (seed) => {
  const estate = randomEstate(seed, 30);
  const own = (list = []) => list.filter((each) => JSON.stringify(each).includes('"team0'));
  const { queues, targets, traffic, events } = estate;
  const alone = { ...estate, queues: own(queues), targets: own(targets), traffic: own(traffic), events: own(events) };
  const measured = (plan) =>
    own(runTrial({ plan, profile: 'typical', method: 'flow' }).queues).map(({ totals, worstWait, limitedBy }) => ({
      totals,
      worstWait,
      limitedBy,
    }));
  expect(alone.queues.length).toBeLessThan(queues.length);
  expect(measured(estate)).toEqual(measured(alone));
});

test.each(['flow', 'exact'])('%s judges neighbours by name on their sum, though they share no target', (method) => {
  const steady = (queue, from, until) => ({ kind: 'steady', queue, rate: 200, from, until, arrivals: 'even' });
  const traffic = [steady('mail1', 10, 400), steady('mail2', 37, 400), steady('mail3', 100, 250)];
  const { slacks } = run(apart(['mail1', 'mail2', 'mail3'], { duration: 400, traffic }), method);
  // All three run for over a minute, against the 500/s that a new group may start with.
  const worst = slacks.find(({ metric }) => metric === 'rampCreations');
  expect(worst.slack).toBeLessThan(0);
  expect(worst.value).toBeCloseTo(600);
});

const SIXTY = Array.from({ length: 60 }, (_, i) => `q${i}x`);

test('an island on which nothing changes takes a few steps, and its target is still sent its requests', () => {
  const steps = vi.spyOn(IslandRun.prototype, 'playStep');
  const { targets } = run(apart(SIXTY, { traffic: SIXTY.map((queue) => ({ kind: 'steady', queue, rate: 10 })) }));
  expect(steps.mock.calls.length).toBeLessThan(60 * 10);
  expect(targets[0].requests).toBe(36_000);
  for (const busy of targets[0].series.busy) expect(busy).toBeCloseTo(1, 2);
});

test('a service lets its instances go on time while its queue rests', () => {
  const capacity = { kind: 'autoscaled', minInstances: 0, maxInstances: 100, startup: 1, concurrencyPerInstance: 1 };
  const traffic = [
    { kind: 'steady', queue: 'q0x', rate: 6, arrivals: 'even' },
    { kind: 'steady', queue: 'q0x', rate: 114, until: 600, arrivals: 'even' },
  ];
  const { targets, step } = run(apart(SIXTY, { target: { capacity }, traffic }));
  const instancesAt = (at) => targets[0].series.instances[Math.floor(at / step)];
  // Twelve in flight at 60% use take twenty, and the 0.6 that are left take one. An idle one lives 15 minutes.
  expect(instancesAt(500)).toBeCloseTo(20, 0);
  expect(instancesAt(1400)).toBeCloseTo(12, 0);
  expect(instancesAt(1700)).toBeCloseTo(1, 0);
});

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { resolvePlan } from '../model/resolve.ts';
import { applyEdits } from '../plan/edit.ts';
import { parsePlan } from '../plan/parse.ts';
import { Tape } from '../record/tape.ts';
import { resultSchema } from '../result/schema.ts';
import { simulate } from '../simulate/simulate.ts';
import { constant, exponential, onePlan, steady } from '../testing/plans.ts';
import { judge } from './judge.ts';

const holds = (numRuns, ...parts) => fc.assert(fc.property(...parts), { seed: 11, numRuns });
const maybe = (...values) => fc.constantFrom(undefined, ...values);
const flow = (plan, options) => simulate(plan, { method: 'flow', ...options });

const plans = fc
  .record({
    duration: fc.constantFrom(120, 600),
    profile: fc.constantFrom('off', 'typical', 'slow'),
    queue: fc.record({
      start: fc.constantFrom('warm', 'cold'),
      backlog: maybe(50, 5000),
      rateLimits: fc.record({ maxDispatchesPerSecond: maybe(2, 20), maxConcurrentDispatches: maybe(3, 50) }),
      retryConfig: fc.record({ maxAttempts: maybe(1, 4, -1), maxRetryDuration: maybe(90) }),
    }),
    target: fc.record({
      latency: fc.constantFrom(constant(0.05), exponential(1)),
      errorRate: maybe(0.05),
      capacity: maybe(
        { kind: 'concurrency', limit: 10 },
        { kind: 'pool', workers: 10 },
        { kind: 'quota', requests: 300, per: 60 },
      ),
    }),
    traffic: fc.subarray([steady(4), steady(25, { from: 30 }), { kind: 'batch', queue: 'q', tasks: 1500, at: 20 }], {
      maxLength: 2,
    }),
    events: fc.constantFrom(
      [],
      [
        { kind: 'pause', queue: 'q', at: 30 },
        { kind: 'resume', queue: 'q', at: 90 },
      ],
    ),
  })
  .map((spec) => onePlan(JSON.parse(JSON.stringify(spec))));

describe('on random plans', () => {
  it('the result is well formed and well worded, whatever the step', () =>
    holds(25, plans, (plan) => {
      const result = resultSchema.parse(flow(plan));
      const { summary, findings } = result;
      expect(JSON.stringify([summary, findings, result.queues[0].bottleneck])).not.toMatch(/NaN|undefined|Infinity|∞/);
      expect(summary).toMatch(/^(?!(pass|fail|warn))(?:[^.]|\.\w)*\d(?:[^.]|\.\w)*\.$/i);
      expect(flow(plan, { step: 37 }).findings).toEqual(findings);
    }));

  it('a plan that passes does not fail when it runs five times as long', () =>
    holds(60, plans, (plan) => {
      if (flow(plan).verdict === 'pass')
        expect(flow({ ...plan, duration: plan.duration * 5 }).verdict).not.toBe('fail');
    }));

  it('a healthy queue passes without a finding, wherever chance leaves it at the end', () => {
    const healthy = fc.record({
      seed: fc.nat(1000),
      rate: fc.constantFrom(0.2, 3, 20),
      latency: fc.constantFrom(0.05, 1, 8),
      load: fc.constantFrom(0.3, 0.8, 0.9),
      errorRate: fc.constantFrom(0, 0.02, 0.25),
      minBackoff: fc.constantFrom(0.1, 20),
    });
    holds(60, healthy, ({ seed, rate, latency, load, errorRate, minBackoff }) => {
      const attempts = rate / (1 - errorRate) / load;
      const rateLimits = { maxDispatchesPerSecond: attempts, maxConcurrentDispatches: Math.ceil(attempts * latency) };
      const plan = onePlan({
        duration: 400,
        seed,
        queue: { rateLimits, retryConfig: { minBackoff } },
        target: { latency: exponential(latency), errorRate },
        traffic: [steady(rate)],
      });
      expect(simulate(plan, { method: 'exact' }).findings).toEqual([]);
    });
  });
});

describe('the three profiles together', () => {
  const cold = (objectives) =>
    flow(onePlan({ duration: '20m', queue: { start: 'cold', backlog: 50_000 }, objectives }), { profile: 'all' });

  it('give the finish as a range', () => {
    expect(cold().summary).toMatch(/^All 50,000 tasks succeed, the last between T\+3:\d\d and T\+6:\d\d/);
  });

  it('fail when one does, and say which and why', () => {
    const result = cold({ finishBy: '6m' });
    expect([result.verdict, result.profiles.typical.verdict]).toEqual(['fail', 'pass']);
    expect(result.summary).toMatch(/fails under slow but passes under typical and fast/);
    expect(result.findings[0]).toMatchObject({ rule: 'profile-dependent', severity: 'error' });
    expect(result.findings[0].message).toMatch(/under slow the last task ends at T\+6:\d\d/);
  });
});

describe('a result', () => {
  it('projects the drain of what is left: (60,000 − 40 − 100 × 200) / 200 s', () => {
    const { summary } = flow(
      onePlan({ duration: 100, queue: { backlog: 60_000, rateLimits: { maxDispatchesPerSecond: 200 } } }),
    );
    expect(summary).toMatch(/about 3 min 2[01] s more/);
  });

  it('lists what was assumed, each with a path that overrides it', () => {
    const plan = parsePlan({
      version: 1,
      duration: 60,
      queues: [{ id: 'q', target: 't' }],
      targets: [{ id: 't' }],
      traffic: [steady(1)],
    });
    const paths = (edits) => flow(parsePlan(applyEdits(plan, edits))).assumptions.map(({ path }) => path);
    const overrides = {
      'targets[0].latency': constant(1),
      'targets[0].capacity': { kind: 'unlimited' },
      'assumptions.cut': 0.3,
      'queues[0].rateLimits.maxBurstSize': 7,
      'queues[0].start': 'cold',
      'traffic[0].arrivals': 'even',
    };
    for (const [path, value] of Object.entries(overrides))
      expect(paths([{ path, value }])).toEqual(paths([]).filter((each) => each !== path));
    expect(paths([])).toEqual(expect.arrayContaining(Object.keys(overrides)));
  });

  it.each([
    [1, 400, null],
    [1, 500, 'queue'],
    [10, 1900, null],
    [10, 2000, 'group'],
  ])('labels %i queues at %i a second as %s', (count, rate, label) => {
    expect(flow(onePlan({ duration: 120, queue: { count }, traffic: [steady(rate)] })).queues[0].highTps).toBe(label);
  });

  it('folds what is assumed of forty queues into one row', () => {
    const queues = Array.from({ length: 40 }, (_, i) => ({ id: `q${i}x`, target: 't', backlog: 1 }));
    const bursts = flow(onePlan({ duration: 10, queues })).assumptions.filter(({ path }) =>
      path.endsWith('maxBurstSize'),
    );
    expect(bursts).toMatchObject([{ label: 'Burst size of "q0x" and 39 more', value: '100' }]);
  });

  it('leaves a queue what the others do not use of a shared target', () => {
    const queues = ['q', 'other'].map((id) => ({ id, target: 't', start: 'warm' }));
    const target = { latency: constant(1), capacity: { kind: 'pool', workers: 100 } };
    const result = flow(
      onePlan({ duration: 300, queues, target, traffic: [steady(10), steady(30, { queue: 'other' })] }),
    );
    const [lowest] = result.queues[0].bottleneck.ceilings;
    expect([lowest.kind, Math.round(lowest.rate)]).toEqual(['target', 70]);
  });

  it('does not pass a live run that has only begun', () => {
    const model = resolvePlan(onePlan({ duration: 600, traffic: [steady(5)], objectives: { finishBy: 600 } }));
    const tape = new Tape(model);
    tape.record();
    const result = resultSchema.parse(judge(model, tape.read(), { method: 'live', profile: 'off' }));
    expect([result.verdict, result.findings[0].rule]).toEqual(['warn', 'run-too-short']);
  });
});

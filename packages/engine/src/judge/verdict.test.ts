import { describe, expect, it } from 'vitest';
import { resolvePlan } from '../model/resolve.ts';
import { Tape } from '../record/tape.ts';
import { simulate } from '../simulate/simulate.ts';
import { constant, onePlan, steady } from '../testing/plans.ts';
import { configFindings } from './findings.ts';
import { judge, withSampling } from './judge.ts';
import { when } from './wording.ts';

const limits = (maxDispatchesPerSecond, maxConcurrentDispatches, maxBurstSize) => ({
  rateLimits: { maxDispatchesPerSecond, maxConcurrentDispatches, maxBurstSize },
});
const warm = (id, more) => ({ id, target: 't', start: 'warm', ...more });
const even = (rate, more) => steady(rate, { arrivals: 'even', ...more });
const stall = (queue, from, to) => [
  { kind: 'pause', queue, at: from },
  { kind: 'resume', queue, at: to },
];
const scaling = (more) => ({
  kind: 'autoscaled',
  minInstances: 0,
  maxInstances: 100,
  concurrencyPerInstance: 80,
  startup: 2,
  ...more,
});
const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);
const find = ({ findings }, rule) => findings.find((finding) => finding.rule === rule);
const slackOf = ({ slacks }, metric, subject) =>
  slacks.find((each) => each.metric === metric && (!subject || each.subject === subject));

describe.each(['exact', 'flow'])('under %s', (method) => {
  const run = (spec, options) => simulate(onePlan(spec), { method, ...options });

  describe('a wait', () => {
    it.each(['30m', '12h'])('of five minutes fails an objective of one, in a run of %s', (duration) => {
      const result = run({
        duration,
        traffic: [even(1)],
        events: stall('q', 600, 900),
        objectives: { maxDelayP99: 60 },
      });
      expect(result.verdict).toBe('fail');
      expect(slackOf(result, 'maxDelayP99').value / 300).toBeCloseTo(1, 1);
      expect(slackOf(result, 'maxDelayP99').slack).toBeLessThan(-3.7);
    });

    it('of over five minutes warns for live traffic, and not for a backlog or a batch', () => {
      const queue = limits(10);
      const batch = { kind: 'batch', queue: 'q', tasks: 900 };
      expect(rulesOf(run({ duration: 1800, traffic: [even(1)], events: stall('q', 60, 460) }))).toEqual(['long-wait']);
      expect(rulesOf(run({ duration: 1800, traffic: [even(1)], events: stall('q', 60, 300) }))).toEqual([]);
      expect(rulesOf(run({ duration: 1800, queue: { ...queue, backlog: 9000 } }))).toEqual([]);
      expect(rulesOf(run({ duration: 1800, queue: limits(1), traffic: [batch] }))).toEqual([]);
      expect(rulesOf(run({ duration: 1800, queue: { ...queue, backlog: 9000 }, traffic: [even(1)] }))).toEqual([
        'long-wait',
      ]);
    });

    it('counts although the run ends before it does', () => {
      const objectives = { maxDelayP99: 60 };
      const stuck = run({ duration: 600, queue: { start: 'paused', backlog: 50 }, objectives });
      expect(slackOf(stuck, 'maxDelayP99').value).toBe(600);
      const late = run({ duration: 600, traffic: [even(2)], events: stall('q', 400, 700), objectives });
      expect(slackOf(late, 'maxDelayP99').value / 200).toBeCloseTo(1, 1);
    });

    it('for a retry that comes after the run counts against the time to success', () => {
      const spec = {
        duration: 600,
        queue: { retryConfig: { minBackoff: '1h' } },
        traffic: [even(5)],
        objectives: { maxTimeToSuccessP99: 60 },
      };
      expect([0.03, 0.002].map((errorRate) => run({ ...spec, target: { errorRate } }).verdict)).toEqual([
        'fail',
        'pass',
      ]);
    });

    it("is judged by its queue's own objective", () => {
      const result = run({
        duration: 900,
        objectives: { maxDelayP99: '10m' },
        queues: [warm('q'), warm('pay', { objectives: { maxDelayP99: 30 } })],
        traffic: [even(2), even(1, { queue: 'pay' })],
        events: [...stall('q', 60, 240), ...stall('pay', 60, 120)],
      });
      expect(result.findings).toMatchObject([{ subject: 'pay', field: 'queues[1].objectives.maxDelayP99' }]);
      expect(result.queueOrder).toEqual(['pay', 'q']);
      expect(slackOf(result, 'maxDelayP99', 'q').slack).toBeCloseTo(1 - 180 / 600, 1);
    });
  });

  it('three tasks of 14 s on one slot end within 42 s, although none waits 30', () => {
    const result = run({
      duration: '1h',
      queue: limits(1, 1),
      target: { latency: constant(14) },
      traffic: [{ kind: 'bursts', queue: 'q', tasks: 3, every: '2m' }],
      objectives: { maxTimeToSuccessP99: 30 },
    });
    expect(result.findings).toMatchObject([{ rule: 'objective-missed', field: 'objectives.maxTimeToSuccessP99' }]);
    expect(slackOf(result, 'maxTimeToSuccessP99').value / 42).toBeCloseTo(1, method === 'exact' ? 1 : 0);
  });

  it('findings rank by harm, wherever their queues stand in the plan', () => {
    const result = run({
      duration: 1800,
      queues: [
        warm('idle', { retryConfig: { maxAttempts: 3, maxRetryDuration: '1h' } }),
        warm('late'),
        warm('lossy', { target: 'flaky', retryConfig: { maxAttempts: 1 } }),
      ],
      targets: [{ id: 't' }, { id: 'flaky', errorRate: 0.1 }],
      traffic: [even(1, { queue: 'late' }), even(1, { queue: 'lossy' })],
      events: stall('late', 60, 600),
    });
    expect(rulesOf(result)).toEqual(['tasks-dropped', 'long-wait', 'retry-limits-conflict']);
    expect(result.queueOrder).toEqual(['lossy', 'late', 'idle']);
    expect(result.headline).toMatch(/^"lossy" drops/);
  });

  it('a queue is not blamed for a target that has its ID', () => {
    const result = run({
      duration: 300,
      queues: [warm('api'), warm('q', { target: 'api', backlog: 2000 })],
      targets: [{ id: 't' }, { id: 'api', latency: constant(1), capacity: { kind: 'concurrency', limit: 20 } }],
      traffic: [even(1, { queue: 'api' })],
    });
    expect([result.queues[0].verdict, result.targets[1].verdict]).toEqual(['pass', 'fail']);
    expect(result.queueOrder).toEqual(['q', 'api']);
  });

  it('an accepted loss stays in the result, and uses up nothing of what the other queues may lose', () => {
    const result = run({
      duration: 600,
      queues: ['q', 'beacons'].map((id) => warm(id, { retryConfig: { maxAttempts: 1 } })),
      target: { errorRate: 0.1 },
      traffic: [even(0.1), even(10, { queue: 'beacons' })],
      objectives: { maxDropped: 50 },
      accept: [{ rule: 'tasks-dropped', subject: 'beacons', reason: 'Best effort' }],
    });
    expect(result.verdict).toBe('pass');
    expect(result.findings).toMatchObject([{ severity: 'error', accepted: { reason: 'Best effort' } }]);
    expect(result.slacks.filter(({ slack }) => slack < 0)).toMatchObject([{ subject: 'beacons', accepted: true }]);
  });

  it('bursts of 83/s into a pool that takes 56/s fail on every seed', () => {
    for (const seed of method === 'exact' ? [1, 2, 3, 4] : [1]) {
      const result = run({
        duration: '20m',
        seed,
        profile: 'typical',
        queue: { start: 'cold', ...limits(170, 200) },
        target: { latency: { kind: 'percentiles', p50: 0.1, p95: 0.5 }, capacity: { kind: 'pool', workers: 9 } },
        traffic: [{ kind: 'bursts', queue: 'q', tasks: 25_000, every: '5m' }],
      });
      expect(slackOf(result, 'keepingUp').slack).toBeCloseTo(1 - 83.3 / 55.8, 1);
    }
  });

  it('a day that ends at its peak is behind, and not for ever', () => {
    const day = (high) =>
      run({
        duration: '43h',
        queue: limits(500, 1),
        target: { latency: constant(2) },
        traffic: [{ kind: 'daily', queue: 'q', low: 0.1, high, peakAt: '19:00' }],
      });
    expect(rulesOf(day(0.7))).toEqual(['long-wait', 'unfinished']);
    expect(rulesOf(day(1.1))).toEqual(['backlog-growing']);
  });

  it('a 400 s handler that scales by itself meets a timeout of 300 s, and runs on', () => {
    const result = run({
      duration: '1h',
      target: { latency: constant(400), capacity: scaling() },
      traffic: [even(0.1)],
    });
    expect(result.headline).toMatch(
      /never succeed: 100% of attempts take longer than the 5 min default timeout of "t"/,
    );
    expect(find(result, 'deadline-under-latency').message).toMatch(/beside its retry for 1 min 40 s/);
    expect(result.assumptions).toContainEqual(expect.objectContaining({ path: 'targets[0].timeout', value: '5 min' }));
  });

  it('a queue may have 500 created and 500 sent a second, and no more', () => {
    const busy = (rate, count) => run({ duration: 130, queue: { count }, traffic: [even(rate, { until: 70 })] });
    expect(rulesOf(busy(500, 1))).toEqual([]);
    expect(find(busy(700, 1), 'queue-too-busy').message).toMatch(/1,20\d\/s.*at least 2 queues/);
    expect(busy(700, 1).queues[0].sizing[0]).toMatchObject({ least: 2, status: 'short' });
    expect(rulesOf(busy(700, 2))).toEqual([]);
  });

  it('standing traffic that is scheduled 15 min ahead is no surge', () => {
    expect(
      run({ duration: '20m', queue: { count: 2 }, traffic: [even(600, { scheduleDelay: '15m' })] }).findings,
    ).toEqual([]);
  });

  it('a chain of 200,000 tasks of 20 s takes 46.3 days, and one of 100 is done within the run', () => {
    const chain = (chainLength) =>
      run({
        duration: '1h',
        queue: { backlog: 1 },
        target: { latency: constant(20), enqueues: [{ queue: 'q', perTask: 1, chainLength }] },
      });
    expect(chain(200_000).findings).toMatchObject([
      { arithmetic: '200,000 × 20 s = 46.3 days.', message: expect.stringMatching(/one task in flight is the limit/) },
    ]);
    expect(chain(100).findings).toEqual([]);
    expect(chain(undefined)).toMatchObject({
      verdict: 'pass',
      findings: [{ arithmetic: expect.stringMatching(/4,320 tasks end in a day/) }],
    });
  });

  it('a task that is refused at once gets 10 attempts in its first minute', () => {
    const result = run({
      duration: 900,
      queue: { backlog: 5000, ...limits(16, 320) },
      target: { latency: constant(120), capacity: { kind: 'concurrency', limit: 150 } },
    });
    expect(find(result, 'retry-storm').arithmetic).toMatch(/up to 10 attempts in its first minute/);
  });

  it('a full target is blamed for the slots that it holds, by every part of the result', () => {
    const capacity = scaling({ minInstances: 2, maxInstances: 2, concurrencyPerInstance: 5, maxWait: '1h' });
    const result = run({
      duration: 1200,
      queues: [warm('q', limits(500, 12)), warm('r', limits(500, 12))],
      target: { latency: constant(1), capacity },
      traffic: [even(7), even(7, { queue: 'r' })],
    });
    const [{ bottleneck, limitedBy, sizing }] = result.queues;
    expect(find(result, 'backlog-growing').message).toMatch(/its share of target "t" allows 5\/s/);
    expect(bottleneck.ceilings[0]).toMatchObject({ kind: 'target', rate: 5 });
    expect(limitedBy.at(-1)).toMatchObject({ cause: 'concurrency', target: 't' });
    expect(sizing.at(-1)).toMatchObject({ kind: 'target', least: 3, has: 2, status: 'short' });
  });
});

it('blames a target that is nearly full for the waits that chance causes in it', () => {
  const plan = onePlan({
    duration: '40m',
    queues: [warm('q'), warm('push', limits(500, 2))],
    target: { latency: { kind: 'exponential', mean: 0.5 }, capacity: { kind: 'pool', workers: 5 } },
    traffic: [steady(5.9), steady(3.6, { queue: 'push' })],
  });
  const result = simulate(plan, { method: 'exact' });
  const { bottleneck, limitedBy, sizing } = result.queues[1];
  expect(find(result, 'backlog-growing').message).toMatch(/3\.6\/s arrive, and with the wait in target "t"/);
  expect(bottleneck.ceilings[0].rate).toBeLessThan(3.6);
  expect(limitedBy.at(-1).target).toBe('t');
  expect(sizing.at(-1)).toMatchObject({ has: 5, least: 6, status: 'short' });
});

it('refuses to accept a rule that does not exist, or that only compares runs', () => {
  const accepting = (rule) => () => simulate(onePlan({ duration: 10, accept: [{ rule, reason: 'Known' }] }));
  expect(accepting('task-dropped')).toThrow(
    'accept[0].rule: There is no rule "task-dropped". Did you mean "tasks-dropped"?',
  );
  expect(accepting('profile-dependent')).toThrow(/cannot be accepted/);
});

it('fails a queue whose ID is the real name of a member of a group', () => {
  const queues = [warm('q', { count: 3 }), warm('q0002')];
  expect(configFindings(onePlan({ duration: 60, queues }))).toMatchObject([
    { severity: 'error', message: expect.stringContaining('named "q0002"') },
  ]);
});

it('accepts a finding about the plan by the subject that it prints', () => {
  const accept = [{ rule: 'no-traffic', subject: 'plan', reason: 'Only the settings are checked' }];
  expect(simulate(onePlan({ duration: 10, accept })).verdict).toBe('pass');
});

it('counts 100 from a full bucket + 4 in the minute against a quota, since a refusal frees its slot at once', () => {
  const target = { latency: constant(1), capacity: { kind: 'quota', requests: 10, per: 60 } };
  const [{ message, arithmetic }] = configFindings(onePlan({ duration: 60, queue: limits(4 / 60, 1, 100), target }));
  expect(message).toMatch(/can be sent 104 requests/);
  expect(arithmetic).toMatch(/= 104 requests/);
});

it.each([
  ['appEngine', '10 s'],
  ['http', '35 s'],
])('lists the wait for an instance that is assumed on %s, and what the plan marks as a guess', (platform, value) => {
  const target = { platform, capacity: scaling({ startup: 10 }), origins: { 'capacity.startup': 'guessed' } };
  const { assumptions } = simulate(onePlan({ duration: 10, target }));
  const values = Object.fromEntries(assumptions.map((each) => [each.path, each.value]));
  expect(values).toMatchObject({ 'targets[0].capacity.maxWait': value, 'targets[0].capacity.startup': '10' });
});

describe('clock time', () => {
  const inParis = (startAt, more) => onePlan({ duration: '30h', startAt, timeZone: 'Europe/Paris', ...more });

  it('is in the findings, across the hour that Paris skips', () => {
    const plan = inParis('2027-03-28T01:30', { duration: '3h', traffic: [even(1)], events: stall('q', '47m', '57m') });
    expect(simulate(plan).headline).toMatch(/^From 03:17 "q" falls behind/);
  });

  it('tells apart the hour that is repeated, and the next day', () => {
    const model = resolvePlan(inParis('2027-10-31T01:30'));
    expect([0, 1, 2, 25].map((hours) => when(model, hours * 3600))).toEqual([
      '01:30',
      '02:30 UTC+02:00',
      '02:30 UTC+01:00',
      '01:30 on 1 Nov',
    ]);
  });
});

describe('a rehearsal', () => {
  const rehearsed = (latency, answersUntil) => {
    const model = resolvePlan(onePlan({ duration: 30, target: { latency: constant(latency) }, traffic: [even(1)] }));
    const tape = new Tape(model);
    const recorder = tape.record();
    const [meter] = recorder.queues;
    meter.configured.set(500, 0);
    meter.slots.set(1000, 0);
    for (let now = 1; now <= 30; now++) {
      meter.created = meter.dispatched = now;
      meter.succeeded = Math.min(now, answersUntil);
      meter.inFlight.set(now - meter.succeeded, now - 1);
      recorder.tick(now);
    }
    return judge(model, tape.read(), { method: 'live', profile: 'off' });
  };

  it('fails when its handler never answers, or stops answering', () => {
    expect(rehearsed(0.05, 0)).toMatchObject({ verdict: 'fail', headline: expect.stringMatching(/never answers/) });
    expect(rehearsed(0.05, 5).verdict).toBe('fail');
  });

  it('does not fail when it answers, or when the plan expects no answer yet', () => {
    expect([rehearsed(0.05, 30).verdict, rehearsed(120, 0).verdict]).toEqual(['pass', 'warn']);
  });
});

it('is no clean pass when some sampled runs fail', () => {
  const plan = onePlan({ duration: 60, traffic: [even(1)] });
  const failing = simulate(onePlan({ duration: 60, queue: limits(1), traffic: [even(9)] }));
  const sampled = (failed) => withSampling(plan, simulate(plan), { runs: 5, failed }, failing);
  expect(sampled(2)).toMatchObject({
    verdict: 'warn',
    headline: expect.stringMatching(/^2 of 5 sampled runs fail: the backlog/),
  });
  expect(sampled(0).verdict).toBe('pass');
});

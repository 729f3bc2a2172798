import { describe, expect, test } from 'vitest';
import { parsePlan } from '../plan/parse.ts';
import { diagnose } from './diagnose.ts';
import { fitRamp } from './ramp-fit.ts';
import { readTelemetry } from './read/read-telemetry.ts';
import { diagnosisSchema } from './schema.ts';
import { EPOCH } from './testing/export-files.ts';
import { logFile, metricFiles, observe } from './testing/observe.ts';

const queue = { id: 'orders', target: 't', rateLimits: { maxDispatchesPerSecond: 100, maxConcurrentDispatches: 100 } };
const fromMinutes = (minutes, more = {}) =>
  diagnose({ queue, telemetry: { minutes: minutes.map((minute, i) => ({ at: EPOCH + 60 * i, ...minute })) }, ...more });
const causes = ({ incident }) => incident.limitedBy.map(({ from, to, cause }) => `${cause} ${(to - from) / 60}`);
const times = (count, minute) => Array.from({ length: count }, () => minute);
const calm = { attempts: { OK: 20 }, created: 20, depth: 5, delay: 0.1 };
const flatOut = { attempts: { OK: 100 }, created: 100, depth: 9000, delay: 90 };

describe('minutes', () => {
  test('a gap is unknown, not a pause', () => {
    const found = fromMinutes([...times(3, flatOut), {}, {}, ...times(3, flatOut)]);
    expect(causes(found)).toEqual(['rate-limit 3', 'unknown 2', 'rate-limit 3']);
    expect(found.notes[0].message).toMatch(/missing for 2 minutes, first at 2026-03-14 03:03 UTC/);
  });

  test('attempts that show late do not hide the cause', () => {
    const late = { depth: 9000 };
    expect(fromMinutes([...times(5, flatOut), late, late]).cause).toBe('rate-limit');
  });

  test('tasks scheduled for later are no backlog', () => {
    const { cause, replay } = fromMinutes(times(5, { ...calm, depth: 500_000 }));
    expect([cause, replay.summary]).toEqual(['demand', expect.stringContaining('not due yet')]);
  });

  test('a past incident is named with its time, and any minute can be asked for', () => {
    const minutes = [...times(3, calm), ...times(4, flatOut), ...times(3, calm)];
    expect(fromMinutes(minutes).summary).toMatch(/was.* at its rate limit at 2026-03-14 03:06 UTC/);
    expect(fromMinutes(minutes, { at: EPOCH + 70 }).cause).toBe('demand');
    expect(() => fromMinutes(minutes, { at: EPOCH - 60 })).toThrow(/data runs from 2026-03-14 03:00/);
  });

  test('an incident of two causes, or of two minutes, is only probable unless a minute is asked for', () => {
    const refused = { ...flatOut, attempts: { OK: 10, UNAVAILABLE: 10 } };
    const minutes = [...times(3, calm), ...times(4, refused), ...times(5, flatOut), ...times(3, calm)];
    expect(fromMinutes(minutes)).toMatchObject({
      cause: 'rate-limit',
      certain: false,
      doubts: [expect.stringMatching(/5 minutes, and congestion.* for 4 minutes/)],
    });
    expect(fromMinutes(minutes, { at: EPOCH + 600 }).doubts).toEqual([]);
    expect(fromMinutes([...times(3, calm), ...times(2, flatOut)]).doubts.join()).toMatch(/only 2 minutes/);
  });

  test('keeping up is only probable after minutes of refusals', () => {
    const { cause, certain } = fromMinutes([calm, { ...calm, attempts: { OK: 19, UNAVAILABLE: 1 } }, calm, calm]);
    expect([cause, certain]).toEqual(['demand', false]);
  });

  test('a metric with no OK series may have been filtered, so nothing is certain', () => {
    const { certain, notes } = fromMinutes(times(5, { ...flatOut, attempts: { UNAVAILABLE: 2 } }));
    expect([certain, notes[0].message]).toEqual([false, expect.stringContaining('no OK series')]);
  });

  test('a depth at its cap is a floor', () => {
    const { evidence, notes } = fromMinutes(times(4, { ...flatOut, depth: 1_000_000 }));
    expect(evidence.find(({ label }) => label === 'Depth').value).toBe('1,000,000 tasks or more');
    expect(notes[0].message).toMatch(/stops at 1,000,000/);
  });

  const logged = (responses) => ({
    logged: {
      responses,
      created: 0,
      okSeconds: 2 * (responses.OK ?? 0),
      okSquares: 4 * (responses.OK ?? 0),
      failedSeconds: 1,
      delay: 60,
    },
  });
  const sampled = { queue: { ...queue, stackdriverLoggingConfig: { samplingRatio: 0.1 } } };

  test('a sampled log is scaled by its ratio, and gives no rate without one', () => {
    expect(fromMinutes(times(5, logged({ OK: 300 })), sampled).summary).toMatch(/100 slots \/ 2 s = 50\/s/);
    expect(fromMinutes(times(5, logged({ OK: 300 }))).cause).toBe('unknown');
  });

  test('a log of failures alone does not mean that everything fails', () => {
    expect(fromMinutes(times(5, logged({ UNAVAILABLE: 3 })), sampled).cause).toBe('unknown');
  });
});

test('the fit finds the one ramp that has been measured on a real queue', () => {
  // Tasks received in each minute at a limit of 50/s, where a second-by-second count showed steps of 10/s from 0.1/s.
  const { startRate, maxStep } = fitRamp([60 / 60, 1660 / 60, 50], 50);
  expect(maxStep).toBeGreaterThan(7);
  expect(maxStep).toBeLessThan(14);
  expect(startRate).toBeLessThanOrEqual(1);
});

describe('a simulated run, seen only through export files', () => {
  const steady = (rate) => ({ kind: 'steady', queue: 'orders', rate });
  const seen = async ({ queue: more, target, ...rest }, turn = 0) => {
    const plan = parsePlan({
      version: 1,
      duration: '10m',
      queues: [{ ...queue, start: 'warm', stackdriverLoggingConfig: { samplingRatio: 0.02 }, ...more }],
      targets: [{ id: 't', latency: { kind: 'percentiles', p50: 0.3, p95: 0.6 }, ...target }],
      traffic: [steady(60)],
      ...rest,
    });
    const observation = observe(plan);
    const files = [...metricFiles(observation, turn), logFile(observation, turn)];
    const telemetry = await readTelemetry(files, { queue: 'orders' });
    return diagnosisSchema.parse(diagnose({ ...observation.config, telemetry }));
  };
  const slowdown = {
    kind: 'updateTarget',
    target: 't',
    at: 200,
    set: { latency: { kind: 'percentiles', p50: 3, p95: 5 } },
  };

  test.each([
    ['demand', {}, 0],
    ['rate-limit', { traffic: [steady(130)] }, 1],
    ['concurrency', { events: [slowdown] }, 2],
    ['paused', { events: [{ kind: 'pause', queue: 'orders', at: 200 }] }, 0],
  ])('%s, and its plan replays within 10%%', async (cause, plan, turn) => {
    const found = await seen(plan, turn);
    expect([found.cause, found.certain]).toEqual([cause, true]);
    expect(found.replay.error.dispatched).toBeLessThan(0.1);
  });

  test('congestion, with the rate lowered and never raised', async () => {
    const { cause, fix } = await seen({ target: { capacity: { kind: 'concurrency', limit: 10 } } });
    expect(cause).toBe('congestion');
    // Ten requests of about 0.33 s each are 30/s at most.
    expect(Number(/--max-dispatches-per-second=([\d.]+)/.exec(fix.command)[1])).toBeLessThan(31);
  });

  test("a cold ramp, with the governor's step recovered", async () => {
    const { cause, plan, replay } = await seen({
      queue: { start: 'cold' },
      traffic: [{ kind: 'batch', queue: 'orders', at: '3m', tasks: 50_000 }],
      assumptions: { maxStep: 2 },
    });
    expect(cause).toBe('cold-ramp');
    expect(plan.assumptions.maxStep).toBeCloseTo(2, 0);
    expect(replay.error.dispatched).toBeLessThan(replay.unfittedError.dispatched / 4);
  });
});

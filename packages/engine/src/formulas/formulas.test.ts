import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from '../base/problem.ts';
import { PROFILES } from '../policy/profiles.ts';
import { backoff, givesUp } from '../policy/retry.ts';
import { completeRetryConfig, derivedBurst } from '../policy/settings.ts';
import * as formulas from './index.ts';

const { analyzeTaskNames, judgeSplit, retryPolicyForGoal, retryTimeline, safeQuotaRate, splitTable } = formulas;
const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 5, numRuns: 150 });
const percents = (options) => splitTable(options).steps.map((step) => step.versionPercent);

describe('the 500/50/5 schedule', () => {
  it("reaches Google's 740,000 a second after 90 minutes", () => {
    const step = formulas.rampSchedule(1e6).find(({ at }) => at === 5400);
    expect(step.rate / 740_000).toBeCloseTo(1, 2);
  });

  it('ends on the peak, and takes one step to a peak under 500', () => {
    expect(formulas.rampSchedule(1125).map(({ rate }) => rate)).toEqual([500, 750, 1125]);
    expect(formulas.rampSchedule(80)).toEqual([{ at: 0, rate: 80 }]);
  });
});

describe('a traffic split', () => {
  const google = { rate: 100_000, share: 0.5 };

  it("has the 13 rows of Google's table", () => {
    const printed = [1, 1.5, 2.3, 3.4, 5.1, 7.6, 11.4, 17.1, 25.6, 38.4, 57.7, 86.5, 100];
    expect(percents(google).map((percent) => Math.round(percent * 10) / 10)).toEqual(printed);
    expect(formulas.GOOGLE_SPLIT.printedPercents).toEqual(printed);
    expect(splitTable(google).steps[0]).toEqual({
      minute: 0,
      versionPercent: 1,
      newQueuesPercent: 0.5,
      oldQueuesPercent: 99.5,
      newQueuesRate: 500,
      withinRule: true,
    });
  });

  it('takes an hour in tenths of a percent too', () => {
    const steps = percents({ ...google, precision: formulas.SPLIT_PRECISION.appEngineCookie });
    expect([...steps.slice(0, 5), ...steps.slice(11)]).toEqual([1, 1.5, 2.2, 3.3, 4.9, 82.3, 100]);
  });

  it('marks 1% to 2%, and only that, in whole percents', () => {
    const { steps } = splitTable({ ...google, precision: formulas.SPLIT_PRECISION.cloudRun });
    expect(steps.filter(({ withinRule }) => !withinRule).map(({ versionPercent }) => versionPercent)).toEqual([2]);
  });

  it("finds Google's printed 2.3% over the rule but within the tolerance", () => {
    const judged = judgeSplit(
      google,
      [1, 1.5, 2.3, 5].map((versionPercent, i) => ({ minute: 5 * i, versionPercent })),
    );
    expect(judged.map(({ withinRule, withinTolerance }) => [withinRule, withinTolerance])).toEqual([
      [true, true],
      [true, true],
      [false, true],
      [false, false],
    ]);
  });

  it('judges a step that comes early against the one of five minutes before', () => {
    const [, early] = judgeSplit(google, [
      { minute: 0, versionPercent: 1 },
      { minute: 4, versionPercent: 1.5 },
    ]);
    expect(early).toMatchObject({ withinRule: false, allowedPercent: 1, growth: 0.5 });
  });

  it('rises to 100%, and breaks the rule only by the smallest step', () =>
    holds(
      fc.integer({ min: 1, max: 1e7 }),
      fc.integer({ min: 1, max: 100 }),
      fc.constantFrom(0.1, 1, 3),
      (rate, hundredths, precision) => {
        const split = { rate, share: hundredths / 100 };
        const { steps } = splitTable({ ...split, precision });
        expect(steps.at(-1).versionPercent).toBe(100);
        expect(judgeSplit(split, steps)).toMatchObject(steps);
        for (const [i, step] of steps.entries()) {
          const before = steps[i - 1] ?? { versionPercent: 0, newQueuesRate: 0 };
          expect(step.withinRule).toBe(step.newQueuesRate <= Math.max(500, 1.5 * before.newQueuesRate) * (1 + 1e-10));
          if (!step.withinRule) expect(step.versionPercent - before.versionPercent).toBeLessThan(precision + 1e-9);
        }
      },
    ));

  it.each([{ rate: 0 }, { rate: Number.NaN }, { share: 50 }, { precision: 0 }, { firstPercent: -1 }])(
    'refuses %o',
    (bad) => {
      expect(() => splitTable({ ...google, ...bad })).toThrow(InputError);
    },
  );
});

describe('a retry timeline', () => {
  const timeline = (given, latency) => retryTimeline(completeRetryConfig(given), latency);

  it("follows Google's ladder, with its phases", () => {
    const { attempts, stoppedBy } = timeline({ minBackoff: 10, maxBackoff: 300, maxDoublings: 3, maxAttempts: 9 });
    expect(attempts.map(({ wait }) => wait)).toEqual([0, 10, 20, 40, 80, 160, 240, 300, 300]);
    expect(attempts.map(({ phase }) => phase[0]).join('')).toBe('fddddllcc');
    expect([attempts.at(-1).at, stoppedBy]).toEqual([1150, 'maxAttempts']);
  });

  it('counts billions of attempts without listing them', () => {
    const endless = timeline({ maxAttempts: -1, minBackoff: 0.001, maxBackoff: 0.001 });
    expect(endless).toMatchObject({ totalAttempts: 31 * 86_400_000, stoppedBy: 'retention', endsAt: 31 * 86_400 });
    expect(endless.attempts).toHaveLength(1000);
  });

  it('agrees with following a task attempt by attempt', () => {
    const configs = fc.record({
      maxAttempts: fc.integer({ min: -1, max: 300 }),
      maxRetryDuration: fc.constantFrom(0, 61, 7201),
      minBackoff: fc.constantFrom(0.25, 1, 10),
      maxBackoff: fc.constantFrom(600, 3600, 1e6),
      maxDoublings: fc.constantFrom(1, 3, 16, 2 ** 31 - 1),
    });
    holds(configs, fc.constantFrom(0, 0.5, 600), (given, latency) => {
      const config = completeRetryConfig(given);
      let [n, at] = [1, 0];
      while (!givesUp(config, n, at + latency) && at + latency + backoff(config, n) < 31 * 86_400)
        at += latency + backoff(config, n++);
      expect(retryTimeline(config, latency)).toMatchObject({ totalAttempts: n, lastAttemptAt: at });
    });
  });

  it('meets a goal with settings that the API accepts', () =>
    holds(fc.integer({ min: 0, max: 500_000 }), fc.integer({ min: 1, max: 500_000 }), (outage, slack) => {
      const { config } = retryPolicyForGoal({ outage, giveUpBy: outage + slack });
      const { lastAttemptAt, endsAt } = retryTimeline(config);
      expect(completeRetryConfig(config)).toEqual(config);
      expect(lastAttemptAt).toBeGreaterThan(outage);
      expect(endsAt).toBeLessThanOrEqual(outage + slack);
    }));

  it('refuses a goal that leaves no room', () => {
    expect(() => retryPolicyForGoal({ outage: 600, giveUpBy: 600 })).toThrow(/Give up later/);
  });
});

describe('a rolling quota', () => {
  it('is kept in the worst window, within 2% of the fastest rate that would be', () =>
    holds(
      fc.integer({ min: 25, max: 1e6 }),
      fc.constantFrom(1, 60, 3600),
      fc.constantFrom(1, 2),
      (requests, per, callsPerTask) => {
        const { rate } = safeQuotaRate({ requests, per, callsPerTask });
        const calls = (each) => (derivedBurst(each) + each * per) * callsPerTask;
        expect(calls(rate)).toBeLessThanOrEqual(requests + 1e-6);
        expect(rate === 500 || calls(rate * 1.02) > requests).toBe(true);
      },
    ));

  it('has no safe rate when the bucket alone fills it', () => {
    expect(safeQuotaRate({ requests: 10, per: 60 })).toBeUndefined();
    expect(safeQuotaRate({ requests: 10, per: 60, burst: 1 }).rate).toBe(0.15);
  });
});

describe('sizing and time', () => {
  it('needs more queues for slots than for rate when the handler is slow', () => {
    expect(formulas.sizeQueues({ rate: 400, latency: 30 })).toMatchObject({
      queues: 3,
      inFlight: 12_000,
      slotsPerQueue: 4000,
    });
  });

  it('takes 110 s to reach 50/s from cold, as was measured on a real queue', () => {
    expect(formulas.coldRampTime(PROFILES.slow, 50)).toBe(110);
    expect(formulas.coldRampTime(null, 50)).toBe(0);
  });

  it('never drains while tasks arrive as fast as they leave', () => {
    expect(formulas.drainTime(10, 5, 5)).toBe(Number.POSITIVE_INFINITY);
    expect(formulas.steppedDrain(10, [{ at: 0, rate: 5 }], 5).seconds).toBe(Number.POSITIVE_INFINITY);
  });

  it('bills a 96 KB task as three operations each time', () => {
    expect(formulas.operationsCost({ created: 1, attempts: 2, taskSize: 96 * 1024 }).operations).toBe(9);
  });
});

describe('task names', () => {
  const some = (name) => Array.from({ length: 20 }, (_, i) => name(i));
  const hash = (i) => crc32(`seed ${i}`).toString(16).padStart(8, '0');

  it.each([
    ['a counter', (i) => `${i + 1}`, 'sequential'],
    ['a labelled counter', (i) => `order-${95 + i}`, 'sequential'],
    ['a countdown', (i) => `order-${900 - i}`, 'sequential'],
    ['one second with a random tail', (i) => `job-1767225600-${hash(i)}`, 'sequential'],
    ['a date', (i) => `2026-03-01T10-${hash(i)}`, 'sequential'],
    ['two interleaved counters', (i) => `${i % 2 ? 'mail' : 'sms'}-${1000 + i}`, 'sequential'],
    ['time-ordered IDs', (i) => `01JGFJJZ${(4000 + i * 37).toString(32).toUpperCase()}${hash(i)}`, 'sequential'],
    ['full resource names', (i) => `projects/p/locations/l/queues/q/tasks/t${i}`, 'sequential'],
    ['hashes', hash, 'distributed'],
    ['a hash before a time', (i) => `${hash(i)}-${1_767_225_600 + i}`, 'distributed'],
    ['a label before a hash', (i) => `email-${hash(i)}`, 'shared-prefix'],
  ])('%s', (_, name, pattern) => {
    expect(analyzeTaskNames(some(name)).pattern).toBe(pattern);
  });

  it('does not take sorted hashes for a sequence, nor judge two names', () => {
    expect(analyzeTaskNames(some(hash).sort()).pattern).toBe('distributed');
    expect(analyzeTaskNames(['a-1', 'a-2', '']).pattern).toBe('unknown');
  });

  it('finds repeated and invalid names', () => {
    expect(analyzeTaskNames(['a', 'b', ' a\r', 'c:d'])).toMatchObject({ collisions: ['a'], invalid: ['c:d'] });
  });

  it("prefixes zlib's CRC-32, which spreads any counter", () =>
    holds(fc.nat(2e9), (first) => {
      const names = some((i) => `job-${first + i}`);
      expect(formulas.hashPrefixedName(names[0])).toBe(`${crc32(names[0]).toString(16).padStart(8, '0')}-${names[0]}`);
      expect(analyzeTaskNames(names.map(formulas.hashPrefixedName)).pattern).toBe('distributed');
    }));
});

it("writes Google's log filter for failures, and keeps a queue's name as text", () => {
  expect(formulas.logFilter(formulas.LOG_CONDITIONS.failures, { name: 'a"b' })).toBe(
    'resource.type="cloud_tasks_queue" AND resource.labels.queue_id="a\\"b" AND jsonPayload.attemptResponseLog.status!="OK"',
  );
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Calendar } from './calendar.ts';
import { apiDuration, parseDuration, planDuration } from './duration.ts';
import { formatDuration, formatMoment } from './format.ts';
import { Heap } from './heap.ts';
import { Histogram } from './histogram.ts';
import { Random } from './random.ts';

describe('durations', () => {
  test.each([
    ['250ms', 0.25],
    ['1h30m', 5400],
    [' 1H 30M ', 5400],
    ['0.100s', 0.1],
    ['2d', 172_800],
    ['90', 90],
  ])('%s is %d seconds', (text, value) => expect(parseDuration(text)).toBe(value));

  test.each(['', '5 minutes', '-1s', '1,5s', '1e3', 's', '1h30', -1, Number.NaN])('%s is refused', (text) =>
    expect(parseDuration(text)).toBeUndefined(),
  );

  test('both spellings read back as the same value', () => {
    const property = fc.property(fc.nat(8_000_000_000), (milliseconds) => {
      expect(parseDuration(planDuration(milliseconds / 1000))).toBeCloseTo(milliseconds / 1000, 6);
      expect(apiDuration(milliseconds / 1000)).toMatch(/^\d+(\.\d*[1-9])?s$/);
    });
    fc.assert(property, { seed: 1 });
  });

  test('are rounded before they are split into units', () => {
    expect([119.7, 3599.6, 86_399].map(formatDuration)).toEqual(['2 min', '1 h', '24 h']);
    expect([59.6, 5400, 90_000].map(formatMoment)).toEqual(['T+1:00', 'T+1:30:00', 'T+1d 01:00:00']);
  });
});

test('the heap gives times in order', () => {
  const property = fc.property(fc.array(fc.double({ min: 0, max: 1e6, noNaN: true }), { size: 'large' }), (times) => {
    const heap = new Heap();
    for (const [item, time] of times.entries()) heap.push(time, item);
    const drawn = times.map(() => {
      const time = times[heap.firstItem];
      heap.shift();
      return time;
    });
    expect(drawn).toEqual(times.toSorted((a, b) => a - b));
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test('the calendar gives times in order, whatever their pace and spread', () => {
  const phases = fc.array(
    fc.record({
      spread: fc.constantFrom(0, 1e-6, 0.01, 1, 1e4),
      held: fc.integer({ min: 1, max: 3000 }),
      coarse: fc.boolean(),
    }),
    { minLength: 1, maxLength: 4 },
  );
  const property = fc.property(fc.nat(), phases, (seed, list) => {
    const [random, calendar, heap, times] = [new Random(seed), new Calendar(), new Heap(), []];
    let [now, wrong] = [0, 0];
    for (const { spread, held, coarse } of list) {
      for (let taken = 0; taken < 15_000; taken++) {
        while (heap.size < held) {
          const time = now + spread * (coarse ? Math.floor(random.uniform() * 5) : random.exponential() ** 3);
          calendar.push(time, times.push(time) - 1);
          heap.push(time, 0);
        }
        now = heap.firstTime;
        heap.shift();
        if (calendar.firstTime !== now || times[calendar.take()] !== now) wrong++;
      }
    }
    expect(wrong).toBe(0);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test('percentiles are within 1.6% of those of the sorted values', () => {
  const values = fc.array(fc.double({ min: 0.001, max: 7e6, noNaN: true }), { minLength: 1, maxLength: 300 });
  const property = fc.property(values, fc.constantFrom(0.5, 0.99), (samples, share) => {
    const histogram = new Histogram();
    for (const value of samples) histogram.add(value, 1);
    const exact = samples.toSorted((a, b) => a - b)[Math.ceil(share * samples.length) - 1];
    expect(Math.abs(histogram.percentile(share) / exact - 1)).toBeLessThan(0.016);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ['uniform', [0.1, 0.5, 0.999], [0.9, 0.5, 0.001]],
  ['exponential', [0.01, 0.5, 2, 5, 8.5], [0.01, 0.5, 2, 5, 8.5].map((x) => Math.exp(-x))],
  ['normal', [-1, 0, 1.644854, 3], [0.841345, 0.5, 0.05, 0.00135]],
])('%s draws have the tails that theory gives', (kind, points, tails) => {
  const random = new Random(7);
  const draws = Float64Array.from({ length: 1_000_000 }, () => random[kind]());
  for (const [i, point] of points.entries()) {
    const deviation = Math.sqrt((tails[i] * (1 - tails[i])) / draws.length);
    expect(Math.abs(draws.filter((draw) => draw > point).length / draws.length - tails[i])).toBeLessThan(4 * deviation);
  }
});

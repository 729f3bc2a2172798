import fc from 'fast-check';
import { expect, test } from 'vitest';
import { heightOf, valueAxis } from './value-axis.ts';

const level = (value, role) => ({ times: [0, 60], values: [value, value], role });
const axisOf = (series, options) =>
  valueAxis(series, { from: 0, to: 60 }, { unit: 'rate', log: false, intervals: 4, ...options });

test('a near limit is in view, and a far one does not flatten the data', () => {
  expect(axisOf([level(400), level(500, 'limit')]).max).toBeGreaterThan(500);
  expect(heightOf(axisOf([level(2), level(500, 'limit')]), 2)).toBeGreaterThan(0.8);
});

test('ticks take SI prefixes, and waits take units of time', () => {
  expect([...axisOf([level(1_800_000)]).ticks.values()]).toEqual(['0', '500k', '1M', '1.5M', '2M']);
  expect([...axisOf([level(1200)], { unit: 'seconds' }).ticks.values()].at(-1)).toBe('20 min');
  expect([...axisOf([level(0.04)], { unit: 'seconds' }).ticks.values()].at(-1)).toBe('40 ms');
});

test('steps of equal growth are equally tall on a log axis', () => {
  const axis = axisOf([level(500), level(740_000)], { log: true });
  const rise = (rate) => heightOf(axis, rate * 1.5) - heightOf(axis, rate);
  expect(rise(500)).toBeCloseTo(rise(200_000));
});

test('the data always fit, fill a third of the chart and get distinct ticks, whatever the limit', () => {
  const size = fc.double({ min: -6, max: 12, noNaN: true }).map((power) => 10 ** power);
  fc.assert(
    fc.property(size, size, fc.constantFrom('rate', 'count', 'seconds'), fc.boolean(), (peak, limit, unit, log) => {
      const axis = axisOf([level(peak), level(limit, 'limit')], { unit, log });
      expect(heightOf(axis, peak)).toBeLessThan(1);
      if (!log) expect(heightOf(axis, peak)).toBeGreaterThan(1 / 3);
      expect(axis.ticks.size).toBeGreaterThan(0);
      expect(new Set(axis.ticks.values()).size).toBe(axis.ticks.size);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a batch created at once runs off the top, but a lasting excess of demand does not', () => {
  const times = Array.from({ length: 61 }, (_, i) => i);
  const demand = (points) => ({ times, values: times.map((i) => (i < points ? 10_000 : 0)), clipsSpikes: true });
  expect(axisOf([demand(1), level(50)]).max).toBeLessThan(100);
  expect(axisOf([demand(20), level(50)]).max).toBeGreaterThan(10_000);
  expect(axisOf([demand(1), level(0)]).max).toBeGreaterThan(10_000);
});

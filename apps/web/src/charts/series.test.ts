import { expect, test } from 'vitest';
import { everyStep, extentIn, latestMeasured, sampleAt } from './series.ts';

const run = { step: 10, duration: 25 };
const read = (series, time) => series.values[sampleAt(series, time)];

test.each([
  ['mean', undefined],
  ['held', 'step'],
])('a cursor anywhere in an interval reads that interval (%s)', (kind, shape) => {
  const series = { shape, ...everyStep([1, 2, 3], { step: 10, duration: 30 }, kind) };
  expect([0, 9.9, 10.1, 19.9, 20.1, 30].map((time) => read(series, time))).toEqual([1, 1, 2, 2, 3, 3]);
  expect([read(series, -1), read(series, 31)]).toEqual([undefined, undefined]);
});

test('a closing value stands at the end of its interval, and the last interval may be short', () => {
  expect(everyStep([1, 2, 3], run, 'closing').times).toEqual([10, 20, 25]);
});

test('a run still under way ends with its last point', () => {
  expect(everyStep([1], run, 'held').times).toEqual([0, 10]);
});

test('the extent of a range leaves out gaps and what lies beyond it', () => {
  const samples = { times: [0, 10, 20, 30, 40], values: [99, 4, null, 7, 99] };
  expect(extentIn(samples, { from: 10, to: 35 })).toMatchObject({ min: 4, max: 7, peak: 3 });
  expect(extentIn(samples, { from: 50, to: 60 })).toBeUndefined();
});

test('the latest moment is that of the measurements, not of a prediction that runs on', () => {
  expect(latestMeasured([{ times: [0, 10] }, { role: 'overlay', times: [0, 10, 60] }])).toBe(10);
});

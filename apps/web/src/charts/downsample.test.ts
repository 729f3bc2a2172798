import fc from 'fast-check';
import { expect, test } from 'vitest';
import { downsample } from './downsample.ts';

const samples = (values) => ({ times: values.map((_, i) => i), values });
const all = (values) => ({ from: 0, to: values.length - 1 });

test('keeps both ends, the highest and the lowest, in order and within the budget', () => {
  const values = fc.array(fc.integer({ min: 0, max: 1000 }), { minLength: 2, maxLength: 3000, size: 'max' });
  fc.assert(
    fc.property(values, fc.integer({ min: 4, max: 600 }), (data, most) => {
      const kept = downsample(samples(data), all(data), most);
      const drawn = kept.map((i) => data[i]);
      expect([kept[0], kept.at(-1)]).toEqual([0, data.length - 1]);
      expect([Math.min(...drawn), Math.max(...drawn)]).toEqual([Math.min(...data), Math.max(...data)]);
      expect(kept).toEqual([...new Set(kept)].sort((a, b) => a - b));
      expect(kept.length).toBeLessThanOrEqual(most + 3);
    }),
    { seed: 1 },
  );
});

test('a one-point spike, dip and gap survive among 100,000 points', () => {
  const data = Array.from({ length: 100_000 }, (_, i) => 50 + (i % 7));
  Object.assign(data, { 31337: 900, 60001: 1, 77777: null });
  expect(downsample(samples(data), all(data), 600)).toEqual(expect.arrayContaining([31337, 60001, 77777]));
});

test('a flat run is drawn from its ends', () => {
  const data = [5, 5, 5, 5, 9, 9, 9];
  expect(downsample(samples(data), all(data), 600)).toEqual([0, 3, 4, 6]);
});

test('a zoom keeps one point beyond each edge, so that lines reach it', () => {
  expect(downsample(samples([0, 1, 2, 3, 4, 5, 6]), { from: 2.5, to: 4.5 }, 600)).toEqual([2, 3, 4, 5]);
});

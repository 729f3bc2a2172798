import { expect, test } from 'vitest';
import { peakRate } from './peak-rate.ts';

const peakOf = (created, source = { kind: 'steady' }) =>
  peakRate(
    { traffic: [{ queue: 'q', ...source }] },
    { id: 'q', series: { created, dispatched: Array(12).fill(100) } },
    10,
  );

test('noise around 6,000/s does not ask for a thirteenth queue', () => {
  expect(peakOf([6020, 6041, 5990, 6033, 6012, 6030, 5950]).rate).toBe(6000);
});

test('a rate that is really over a round figure keeps its digits', () => {
  expect(peakOf(Array(12).fill(12_340)).rate).toBe(12_340);
});

test('tasks that come all at once are sized by their dispatches', () => {
  expect(peakOf([100_000, ...Array(11).fill(0)], { kind: 'batch' })).toEqual({ rate: 100, of: 'dispatches' });
});

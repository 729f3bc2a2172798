import { expect, test } from 'vitest';
import { onePlan, steady } from '../testing/plans.ts';
import { simulate } from './simulate.ts';

test('only a flow result with refusals says that its counts are rough', () => {
  const notes = (limit, method) =>
    simulate(onePlan({ duration: 60, target: { capacity: { kind: 'concurrency', limit } }, traffic: [steady(100)] }), {
      method,
    }).notes;
  expect([notes(2, 'flow'), notes(2, 'exact'), notes(100, 'flow')]).toEqual([
    [{ message: expect.stringMatching(/off by 10%/) }],
    [],
    [],
  ]);
});

import { describe, expect, it } from 'vitest';
import { erlangB } from '../testing/theory.ts';
import { admittedShare } from './loss.ts';

describe('admittedShare', () => {
  it.each([
    [1, 0.5],
    [20, 14],
    [100, 130],
    [5000, 4950],
    [200_000, 201_000],
  ])('is within 5 percent of Erlang B for %d slots under a steady load of %d, whatever the step', (slots, load) => {
    const refused = erlangB(slots, load);
    for (const renewed of [1, 0.3, 0.01]) {
      let [held, share] = [0, 1];
      for (let step = 0; step < 20 / renewed; step++) {
        share = admittedShare(slots, held, load * renewed, 1);
        held = (held + load * renewed * share) * (1 - renewed);
      }
      expect(Math.abs((1 - share) / refused - 1)).toBeLessThan(0.05);
    }
  });

  it('refuses even arrivals only when they do not fit', () => {
    expect([admittedShare(20, 10, 10, 0), admittedShare(20, 10, 40, 0), admittedShare(0, 0, 1, 1)]).toEqual([
      1, 0.25, 0,
    ]);
  });
});

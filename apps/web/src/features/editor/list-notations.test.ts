import { expect, test } from 'vitest';
import { PAIRS_NOTATION } from './list-notations.ts';

test.each(['0 10\n5m 1500', '0\t10\r\n\r\n5m\t1,500\r\n', '0s, 10\n5M, 1.5k', ' 0;10\n5m;1500 '])(
  '%j reads as the same two pairs',
  (text) => {
    expect(PAIRS_NOTATION.read(text)).toEqual([
      ['0s', 10],
      ['5m', 1500],
    ]);
  },
);

test.each(['0 10\n5m', '0 10 20', '60;1,5', '1,500 20', 'time rate\n0 10'])('%j is refused whole', (text) => {
  expect(PAIRS_NOTATION.read(text)).toBeUndefined();
});

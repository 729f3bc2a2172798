import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wrap } from './output.ts';

const sentences = fc.array(fc.stringMatching(/^[a-z]{1,12}$/), { minLength: 1, maxLength: 80, size: 'max' });

test('on a terminal, prose fits its width, hangs under its lead and loses no word', () => {
  fc.assert(
    fc.property(sentences, fc.integer({ min: 60, max: 200 }), (words, columns) => {
      const lines = wrap(words.join(' '), '  fix  ', { isTTY: true, columns }).split('\n');
      expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(columns);
      expect(lines.flatMap((line) => line.slice(7).split(' '))).toEqual(words);
    }),
    { seed: 1 },
  );
});

test('in a pipe, lines stay whole, so that grep finds them', () => {
  const text = `${'word '.repeat(99)}end\n\n  a  table`;
  expect(wrap(text, '', { isTTY: false })).toBe(text);
});

test('a table that is wider than the terminal keeps its rows', () => {
  const row = Array(20).fill('cell').join('  ');
  expect(wrap(row, '', { isTTY: true, columns: 60 })).toBe(row);
});

import { expect, test } from 'vitest';
import { diffLines } from './diff-lines.ts';

const diff = (before, after) => diffLines(before, after).map(({ change, text }) => `${change} ${text}`);

test('a setting shows what it was and becomes', () => {
  expect(diff(undefined, 50)).toEqual(['removed not set', 'added 50']);
});

test('a list shows only the entries that went or came, repeats included', () => {
  const pause = { kind: 'pause', at: '5m' };
  expect(diff([pause], [pause, pause, { kind: 'resume', at: '9m' }])).toEqual([
    'added { kind: pause, at: 5m }',
    'added { kind: resume, at: 9m }',
  ]);
  expect(diff([pause], undefined)).toEqual(['removed { kind: pause, at: 5m }']);
});

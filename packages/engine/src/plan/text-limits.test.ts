import { expect, test } from 'vitest';
import { readPlan } from './text.ts';

const HEAD = 'version: 1\nduration: 1h\nqueues: [{ id: q, target: t }]\ntargets: [{ id: t }]\n';

test.each([
  ['open brackets', `a: ${'['.repeat(100_000)}`],
  ['closed brackets', `a: ${'['.repeat(20_000)}${']'.repeat(20_000)}`],
  ['lists in lists', `${'- '.repeat(20_000)}a`],
  ['an alias inside itself', 'version: 1\nqueues: &a [*a, *a]'],
])('nesting by %s is refused by name', (_, text) => {
  expect(() => readPlan(text)).toThrow(/nests more than 20 levels/);
});

test('aliases count for what they stand for', () => {
  const points = Array.from({ length: 1000 }, (_, i) => `[${i},1]`);
  const copies = (count) =>
    `${HEAD}traffic:\n- &a { kind: trace, queue: q, points: [${points}] }\n${'- *a\n'.repeat(count)}`;
  expect(readPlan(copies(2)).traffic).toHaveLength(3);
  expect(() => readPlan(copies(1000))).toThrow(/larger than the limit/);
});

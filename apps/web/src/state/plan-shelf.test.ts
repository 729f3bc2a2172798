import { expect, test } from 'vitest';
import { PlanShelf } from './plan-shelf.ts';

const PLAN = { version: 1, duration: '1h', queues: [{ id: 'q', target: 't' }], targets: [{ id: 't' }] };

function storageWith(entries = {}) {
  const items = new Map(Object.entries(entries));
  return {
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, value) => items.set(key, value),
    removeItem: (key) => items.delete(key),
    key: (index) => [...items.keys()][index],
    get length() {
      return items.size;
    },
  };
}

const named = (documentId, name) => ({ documentId, plan: { ...PLAN, name }, draft: { ...PLAN, name }, problems: [] });
const names = (shelf) =>
  shelf
    .list()
    .saved.map(({ content }) => content.plan.name)
    .sort();

test('an entry in the first stored format opens, with its unfinished edit', () => {
  const storage = storageWith({
    'rampwise.v1.plan.1-2':
      '{"savedAt":"2026-01-02T03:04:05.000Z","plan":{"version":1,"duration":"1h","queues":[{"id":"q","target":"t"}],"targets":[{"id":"t"}]},"unfinished":{"draft":{"version":1,"duration":"soon","queues":[{"id":"q","target":"t"}],"targets":[{"id":"t"}]},"problems":[{"path":"duration","message":"Not a duration."}]}}',
  });
  expect(new PlanShelf(() => storage).list().saved).toMatchObject([
    { content: { plan: PLAN, draft: { duration: 'soon' }, problems: [{ path: 'duration' }] } },
  ]);
});

test('two tabs that edit one plan both keep their work, and the later one makes a single copy', () => {
  const storage = storageWith();
  const [first, second] = [new PlanShelf(() => storage), new PlanShelf(() => storage)];
  first.save(named('a', 'shared'));
  const inSecond = second.take(second.list().saved[0]);
  expect(first.save(named('a', 'first'))).toBe('saved');
  expect(second.save(named(inSecond, 'second'))).toBe('copied');
  expect(second.save(named(inSecond, 'second again'))).toBe('saved');
  expect(names(first)).toEqual(['first', 'second again']);
});

test('entries that cannot be read are reported and left as they are', () => {
  const entries = {
    'rampwise.v1.plan.cut': '{"savedAt":"2026-01-02T03',
    'rampwise.v1.plan.later': '{"savedAt":"2026-01-02T03:04:05.000Z","plan":{"version":2}}',
    'rampwise.v2.plan.other': '{}',
  };
  const storage = storageWith({ ...entries, 'rampwise.v1.theme': 'dark' });
  const shelf = new PlanShelf(() => storage);
  shelf.save(named('a', 'mine'));
  const { unreadable } = shelf.list();
  expect(unreadable.map(({ reason }) => /damaged|later Rampwise/.exec(reason)?.[0])).toEqual([
    'damaged',
    'later Rampwise',
    'later Rampwise',
  ]);
  expect(Object.fromEntries(unreadable.map(({ key, raw }) => [key, raw]))).toEqual(entries);
});

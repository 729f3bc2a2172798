import { beforeEach, expect, test, vi } from 'vitest';
import { FIRST_PLAN } from './first-plan.ts';
import { usePlan } from './plan-store.ts';

const { edit, editText, open, undo, redo } = usePlan.getState();
const count = (value) => [{ path: 'queues[0].count', value }];

beforeEach(() => {
  vi.useFakeTimers();
  open(FIRST_PLAN, { touched: false });
  usePlan.setState({ past: [] });
});

test('an invalid edit stays in the draft, and the last valid plan stays in force', () => {
  edit(count(3));
  edit(count('many'));
  expect(usePlan.getState()).toMatchObject({
    draft: { queues: [{ count: 'many' }] },
    plan: { queues: [{ count: 3 }] },
    problems: [{ path: 'queues[0].count' }],
  });
});

test('a burst of keystrokes in one field is one undo step, and a pause starts another', () => {
  for (const value of [1, 12, 123]) edit(count(value), 'count');
  vi.advanceTimersByTime(5000);
  edit(count(7), 'count');
  undo();
  expect(usePlan.getState().plan.queues[0].count).toBe(123);
  undo();
  expect(usePlan.getState().plan).toEqual(FIRST_PLAN);
  redo();
  expect(usePlan.getState().plan.queues[0].count).toBe(123);
});

test('undoing the first edit is saved, but going back to an untouched example is not', () => {
  edit(count(3));
  undo();
  expect(usePlan.getState().touched).toBe(true);
  open(FIRST_PLAN, { touched: false });
  open({ ...FIRST_PLAN, name: 'Mine' });
  undo();
  expect(usePlan.getState().touched).toBe(false);
});

test('YAML that does not read comes back with undo', () => {
  editText('queues: [', [{ message: 'Unclosed.', line: 1 }]);
  edit(count(3));
  undo();
  expect(usePlan.getState()).toMatchObject({ text: 'queues: [', problems: [{ line: 1 }] });
});

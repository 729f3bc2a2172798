import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { parseDuration, planDuration } from './duration.ts';
import { formatInFull } from './format.ts';

const shown = (input: unknown): string => (input === undefined ? 'nothing' : JSON.stringify(input).slice(0, 60));

/** Every way to get a field wrong gives one message, which states what the field takes. */
const expecting = (what: string) => ({
  error: ({ input }: { input?: unknown }): string => `Expected ${what}, got ${shown(input)}.`,
});

export function number(min: number, max: number, hint = '') {
  const error = expecting(`a number from ${formatInFull(min)} to ${formatInFull(max)}${hint}`);
  return z.number(error).min(min, error).max(max, error);
}

export function integer(min: number, max: number, hint = '') {
  const error = expecting(`a whole number from ${formatInFull(min)} to ${formatInFull(max)}${hint}`);
  return z.int(error).min(min, error).max(max, error);
}

export function duration(min = 0, max: number = LIMITS.durationSeconds) {
  const error = expecting(
    `a duration from ${planDuration(min)} to ${planDuration(max)}, written like 250ms, 90s or 1h30m`,
  );
  return z.union([z.string(), z.number()], error).refine((value) => {
    const parsed = parseDuration(value);
    return parsed !== undefined && parsed >= min && parsed <= max;
  }, error);
}

export const matching = (pattern: RegExp, what: string) => z.string(expecting(what)).regex(pattern, expecting(what));

export function text(max: number) {
  const error = expecting(`text of at most ${formatInFull(max)} characters`);
  return z.string(error).max(max, error);
}

export const list = <Item extends z.ZodType>(item: Item, max: number) =>
  z.array(item, expecting('a list')).max(max, `At most ${formatInFull(max)} entries are allowed.`);

export const share = number(0, 1, ' (0.05 is 5%)');
export const rate = number(0, LIMITS.tasksPerSecond, ' (per second)');
export const taskCount = integer(0, LIMITS.tasks);
export const queueId = matching(/^[A-Za-z0-9-]{1,100}$/, 'a queue ID of 1 to 100 letters, digits and hyphens');
export const targetId = matching(/^[\w-]{1,100}$/, 'an ID of 1 to 100 letters, digits, hyphens and underscores');
export const failureStatus = integer(300, 599, ' (an HTTP status)');

export const ORIGINS = ['imported', 'measured', 'guessed'] as const;

export const origins = z
  .record(text(100), z.enum(ORIGINS))
  .optional()
  .describe('Where fields came from, as in {latency: guessed}. A written value with no origin is stated.');

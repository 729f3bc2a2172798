import { z } from 'zod';
import { InputError } from '../base/problem.ts';
import type { Runbook } from './runbook/schema.ts';

const instant = z.iso.datetime({ offset: true });

/**
 * Milliseconds since 1970 of a time such as `2027-01-05T09:00Z`, `2027-01-05 09:00` or `2027-01-05T10:00:00+01:00`.
 * One without a zone is in UTC, as the runbook is.
 */
export function parseStart(text: string): number {
  const [, date, hour = '', minute, second = ':00', zone = 'Z'] =
    text.trim().match(/^(\d{4}-\d\d-\d\d)[T ]+(\d\d?)(:\d\d)(:\d\d(?:\.\d+)?)? *(?:Z|UTC|([+-]\d\d:\d\d))?$/i) ?? [];
  const iso = `${date}T${hour.padStart(2, '0')}${minute}${second}${zone}`;
  if (instant.safeParse(iso).success) return Date.parse(iso);
  throw new InputError({
    path: 'start',
    message: `Expected a date and time like 2027-01-05T09:00Z, got ${JSON.stringify(text.slice(0, 60))}.`,
  });
}

/** A moment of a run on the clock, in RFC 3339 and to the second. */
export const clockAt = (start: number, at: number): string =>
  new Date(Math.round(start / 1000 + at) * 1000).toISOString().replace('.000', '');

/** Gives every moment of a runbook its time on the clock. `start` is in milliseconds since 1970. */
export function startingAt(runbook: Runbook, start: number): Runbook {
  const timed = <Moment extends { at: number }>(moment: Moment): Moment => ({
    ...moment,
    time: clockAt(start, moment.at),
  });
  return {
    ...runbook,
    start: clockAt(start, 0),
    steps: runbook.steps.map((step) => timed({ ...step, expect: step.expect && timed(step.expect) })),
  };
}

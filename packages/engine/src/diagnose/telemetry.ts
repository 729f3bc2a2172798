import { sum } from '../base/lists.ts';

export const MINUTE = 60;
/** Monitoring shows a point up to this late, so the newest may be missing from an export. */
export const LAG_MINUTES = 4;
/** Stands for the status of attempts that were exported without their `response_code`. */
export const ANY_STATUS = 'ANY';
/** The end of the year 9999, in seconds. */
export const LAST_MOMENT = 253_402_300_799;

/** Undefined where no value is known. */
export function mean(values: (number | undefined)[]): number | undefined {
  const known = values.filter((value) => value !== undefined);
  return known.length ? sum(known) / known.length : undefined;
}

/** `2026-03-14 03:05 UTC`. */
export const formatUtc = (at: number): string =>
  `${new Date(at * 1000).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

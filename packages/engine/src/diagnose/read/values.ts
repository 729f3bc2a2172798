import { InputError } from '../../base/problem.ts';
import { isRecord } from '../../plan/edit.ts';
import { LAST_MOMENT } from '../telemetry.ts';

export type Fields = Record<string, unknown>;

const NONE: Fields = {};
const RFC_3339 = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)$/i;

export const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : NONE);

export const textOf = (value: unknown): string | undefined =>
  typeof value === 'string' || typeof value === 'number' ? String(value).trim() || undefined : undefined;

export function expected(field: string, what: string, value: unknown): InputError {
  const found = value === undefined ? 'missing' : JSON.stringify(value).slice(0, 60);
  return new InputError(`${field} is ${found}; expected ${what}. Export the data again, and leave it unedited.`);
}

/** Seconds since 1970. */
export function momentOf(value: unknown, field: string): number {
  const text = textOf(value) ?? '';
  const at = RFC_3339.test(text) ? Date.parse(text) / 1000 : Number.NaN;
  if (!(at >= 0 && at <= LAST_MOMENT)) throw expected(field, 'a time such as 2026-03-14T03:05:00Z', value);
  return at;
}

/** Takes text too, which is how JSON carries an int64. */
export function amountOf(value: unknown, field: string): number {
  const amount = Number(textOf(value));
  if (!(amount >= 0 && amount < 1e13)) throw expected(field, 'a number of 0 or more', value);
  return amount;
}

/** Six digits are more than any metric holds, and keep the reduction small. */
export const rounded = (value: number): number => (value >= 1e5 ? Math.round(value) : Number(value.toPrecision(6)));

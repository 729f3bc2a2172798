import { InputError } from '../../base/problem.ts';
import type { Fields } from './values.ts';

/** Reads one file's text. */
export interface Format {
  /** `block` ends at the end of a line unless that line is very long. `line` is the number of its first. */
  write(block: string, line: number): void;
  end(): void;
}

/** Where a format puts what it has parsed. */
export interface Records {
  /** Takes a time series or a log entry and returns true, or returns false for any other value. */
  take(value: Fields): boolean;
  /** Takes a whole top-level value that is neither: a page of them, a list or an error reply. */
  takeEnvelope(value: unknown): void;
  /** Takes a line around the data, such as a prompt. */
  skip(text: string): void;
}

export function countLines(text: string): number {
  let lines = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

/** Gives a complaint the place that it lacks. */
export const placed = (error: unknown, place: { file?: string; line?: number }): unknown =>
  error instanceof InputError ? new InputError(error.problems.map((problem) => ({ ...place, ...problem }))) : error;

import { stripVTControlCharacters } from 'node:util';
import { describeProblem, type Problem } from '@rampwise/engine';

/** Names come from users' files, so control characters in them must not reach the terminal. */
const inert = (text: string): string => stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');

/** Text for people, on standard output. */
export function print(text: string): void {
  process.stdout.write(`${inert(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

/** Anything that is not the answer goes to standard error, so that the answer can be piped. */
export function note(text: string): void {
  process.stderr.write(`${inert(text)}\n`);
}

export function noteProblems(problems: Problem[]): void {
  for (const problem of problems) note(`note: ${describeProblem(problem)}`);
}

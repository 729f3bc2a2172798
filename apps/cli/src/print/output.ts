import { stripVTControlCharacters } from 'node:util';
import { describeProblem, type Problem } from '@rampwise/engine';
import { Help } from 'commander';

/** Names come from users' files, so control characters in them must not reach the terminal. */
const inert = (text: string): string => stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');

/** Lines longer than this are hard to read, however wide the terminal. */
const LONGEST_LINE = 120;
/** Three columns or more. */
const TABLE_ROW = /\S {2,}\S.*\S {2,}\S/;

/** Breaks prose to fit a terminal, with later lines under the first. What goes to a pipe or a file keeps whole lines. */
export function wrap(text: string, lead = '', stream: NodeJS.WriteStream = process.stdout): string {
  const width = stream.isTTY ? Math.min(stream.columns, LONGEST_LINE) - lead.length : Number.POSITIVE_INFINITY;
  const lines = text.split('\n').flatMap((line) => {
    if (TABLE_ROW.test(line)) return line;
    const indent = ' '.repeat(line.length - line.trimStart().length);
    const broken = new Help().boxWrap(line.trimStart(), width - indent.length);
    return broken.split('\n').map((part) => indent + part);
  });
  return lead + lines.join(`\n${' '.repeat(lead.length)}`);
}

/** Text for people, on standard output. */
export function print(text: string): void {
  process.stdout.write(`${inert(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

/** Anything that is not the answer goes to standard error, so that the answer can be piped. */
export function note(text: string): void {
  process.stderr.write(`${wrap(inert(text), '', process.stderr)}\n`);
}

export function noteProblems(problems: Problem[]): void {
  for (const problem of problems) note(`note: ${describeProblem(problem)}`);
}

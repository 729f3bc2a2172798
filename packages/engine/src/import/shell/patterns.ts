import type { ShellState } from './state.ts';

const TOKEN = /\\.|\[[!^]?\]?(?:\[:\w+:\]|[^\]]){0,100}\]|./gs;
const CLASSES: Record<string, string> = {
  upper: 'A-Z',
  lower: 'a-z',
  alpha: 'A-Za-z',
  digit: '0-9',
  alnum: 'A-Za-z0-9',
  space: ' \t\n',
  blank: ' \t',
};

/** Text that a pattern must match to the letter. */
export const quotePattern = (text: string): string => text.replace(/[\\*?[]/g, '\\$&');

/** The characters of a set such as `a-z_` or `[:upper:]`, in order. */
export function charactersOf(set: string): string {
  const ranges = set.replace(/\[:(\w+):\]/g, (_, name: string) =>
    Object.hasOwn(CLASSES, name) ? (CLASSES[name] ?? '') : '',
  );
  return ranges.replace(/([ -~])-([ -~])/g, (_, from: string, to: string) =>
    Array.from({ length: to.charCodeAt(0) - from.charCodeAt(0) + 1 }, (_, i) =>
      String.fromCharCode(from.charCodeAt(0) + i),
    ).join(''),
  );
}

function tokenTest(token: string): (letter: string) => boolean {
  if (token === '?') return () => true;
  if (token.length < 3) return (letter) => letter === token.at(-1);
  const negated = /^\[[!^]/.test(token);
  const members = charactersOf(token.slice(negated ? 2 : 1, -1));
  return (letter) => members.includes(letter) !== negated;
}

/** The length of each beginning of the text that a glob pattern matches, shortest first. It never backtracks. */
export function matchingLengths(pattern: string, text: string, state: ShellState, fromEnd = false): number[] {
  const tokens: string[] = pattern.match(TOKEN) ?? [];
  const letterAt = (length: number): string => text.charAt(fromEnd ? text.length - 1 - length : length);
  let lengths = [0];
  for (const token of fromEnd ? tokens.reverse() : tokens) {
    const [shortest] = lengths;
    if (shortest === undefined) break;
    const test = tokenTest(token);
    lengths =
      token === '*'
        ? Array.from({ length: text.length - shortest + 1 }, (_, i) => shortest + i)
        : lengths.filter((length) => length < text.length && test(letterAt(length))).map((length) => length + 1);
    state.reading.spend(1 + lengths.length / 4, state.place);
  }
  state.reading.spendText(pattern.length, state.place);
  return lengths;
}

export const matches = (pattern: string, text: string, state: ShellState): boolean =>
  matchingLengths(pattern, text, state).at(-1) === text.length;

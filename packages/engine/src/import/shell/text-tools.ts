import { DIRECTIVE, formatDirective } from '../printf.ts';
import { amountOfText } from './arithmetic.ts';
import { charactersOf } from './patterns.ts';
import { HOLE_MARKS, hasHole, type ShellState } from './state.ts';

/** What a program prints, or undefined where this use of it is not understood. */
type Tool = (args: string[], state: ShellState) => string | undefined;

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '\\': '\\' };
const unescaped = (text: string): string => text.replace(/\\([nt\\])/g, (_, mark: string) => ESCAPES[mark] ?? mark);

export const linesOf = (text: string): string[] => (text ? text.replace(/\n$/, '').split('\n') : []);
const printed = (lines: string[]): string => lines.map((line) => `${line}\n`).join('');

function takeInput(state: ShellState): string[] | undefined {
  state.reading.spendText(state.stdin?.reduce((sum, line) => sum + line.length + 1, 0) ?? 0, state.place);
  return state.stdin?.splice(0);
}

/** For tools that cannot work on text with holes. */
const strict =
  (tool: Tool): Tool =>
  (args, state) => {
    const all = args.join('');
    return hasHole(all) ? state.opaque(all) : tool(args, state);
  };

const filter = (work: (lines: string[], args: string[]) => string | undefined): Tool =>
  strict((args, state) => {
    const lines = takeInput(state);
    return lines?.some(hasHole) ? state.opaque(lines.join('')) : lines && work(lines, args);
  });

export function printf([pattern = '', ...values]: string[], state: ShellState): string | undefined {
  const text = unescaped(pattern);
  const directives = [...text.matchAll(DIRECTIVE)];
  let [output, next] = ['', 0];
  do {
    let offset = 0;
    const before = output.length;
    for (const match of directives) {
      const value = match[5] === '%' ? '%' : (values[next++] ?? '');
      const formatted = match[5] === '%' || hasHole(value) ? value : formatDirective(match, value);
      if (formatted === undefined) return undefined;
      output += text.slice(offset, match.index) + formatted;
      offset = match.index + match[0].length;
    }
    output += text.slice(offset);
    state.reading.spendText(output.length - before + directives.length, state.place);
  } while (next > 0 && next < values.length);
  return output;
}

function seq(args: string[], state: ShellState): string | undefined {
  const options = new Map<string, string>();
  const ends: string[] = [];
  for (let i = 0; i < args.length; i++) {
    const [, flag, attached] = /^-(?:-(?=format=))?([fsw])(?:ormat=)?(.*)$/s.exec(args[i] ?? '') ?? [];
    if (flag) options.set(flag, attached || (flag === 'w' ? '' : (args[++i] ?? '')));
    else ends.push(args[i] ?? '');
  }
  if (!ends.length || ends.length > 3 || !ends.every((end) => /^-?\d{1,15}$/.test(end))) return undefined;
  const [first = 1, step = 1] = ends.slice(0, -1).map(Number);
  if (!step) return undefined;
  const length = Math.max(0, Math.floor((Number(ends.at(-1)) - first) / step) + 1);
  state.reading.spend(length * 4, state.place);
  const pattern = options.get('f') ?? `%0${options.has('w') ? Math.max(...ends.map((end) => end.length)) : ''}d`;
  const items = Array.from({ length }, (_, i) => printf([pattern, String(first + i * step)], state));
  state.reading.spendText(length * (options.get('s')?.length ?? 1), state.place);
  return items.includes(undefined) ? undefined : printed(length ? [items.join(options.get('s') ?? '\n')] : []);
}

function translate(lines: string[], [first = '', second = '', ...more]: string[]): string | undefined {
  if (more.length || /^-[^d]/.test(first) || first.length + second.length > 200) return undefined;
  const [from = '', to = ''] = (first === '-d' ? [second] : [first, second]).map((set) => charactersOf(unescaped(set)));
  const swap = (letter: string): string =>
    from.includes(letter) ? to.charAt(Math.min(from.indexOf(letter), to.length - 1)) : letter;
  return [...printed(lines)].map(swap).join('').replace(HOLE_MARKS, '');
}

function cut(lines: string[], args: string[]): string | undefined {
  const [, delimiter, field] = /^-d\0?(.)\0-f\0?(\d+)$/.exec(args.join('\0')) ?? [];
  if (!delimiter) return undefined;
  return printed(
    lines.map((line) => (line.includes(delimiter) ? (line.split(delimiter)[Number(field) - 1] ?? '') : line)),
  );
}

function cat(paths: string[], state: ShellState): string | undefined {
  const lines = paths.length ? undefined : takeInput(state);
  const texts = paths.length
    ? paths.map((path) => state.file(path)?.text.replace(HOLE_MARKS, ''))
    : [lines && printed(lines)];
  for (const text of texts) state.reading.spendText(text?.length ?? 0, state.place);
  return texts.includes(undefined) ? undefined : texts.join('');
}

/** The programs with which scripts commonly make names and numbers. */
export const TEXT_TOOLS = new Map<string, Tool>([
  [
    'echo',
    (args) => {
      const flags = /^-[neE]+$/.test(args[0] ?? '') ? (args[0] ?? '') : '';
      const text = args.slice(flags ? 1 : 0).join(' ');
      return (flags.includes('e') ? unescaped(text) : text) + (flags.includes('n') ? '' : '\n');
    },
  ],
  ['printf', printf],
  ['cat', cat],
  ['seq', strict(seq)],
  ['tr', filter(translate)],
  ['cut', filter(cut)],
  [
    'expr',
    strict((args, state) =>
      /^[\d\s+*/%()-]+$/.test(args.join(' ')) ? `${amountOfText(args.join(' '), state)}\n` : undefined,
    ),
  ],
  [
    'basename',
    strict(([path = '', suffix = '\0']) =>
      `${path.split('/').at(-1)}\0`.replace(`${suffix}\0`, '').replace('\0', '').concat('\n'),
    ),
  ],
  ['dirname', strict(([path = '']) => `${path.includes('/') ? path.slice(0, path.lastIndexOf('/')) : '.'}\n`)],
]);

import type { Assignment, Word } from 'unbash';
import { amountOfText } from './arithmetic.ts';
import { hasHole, type ShellState, scalar } from './state.ts';
import { expandFields, expandText, expandWord } from './words.ts';

/** Lets the user give what a command would have printed under the name of the variable that takes it. */
function named(name: string, text: string, state: ShellState): string {
  if (!hasHole(text)) return text;
  const { needs } = state.unknown(text);
  const [need] = needs;
  const isOneOutput = need?.name.startsWith('$(') && text === state.holeFor([need]);
  if (state.frames.some((frame) => frame.has(name))) return text;
  return isOneOutput
    ? state.hole(name, `is set by ${need?.name}, which is not run`)
    : (state.reading.given(name) ?? text);
}

function addElement(items: Map<string, string>, element: Word, associative: boolean, state: ShellState): void {
  const keyed = /^\[([^\]]*)\]=/.exec(element.text);
  if (!keyed) {
    for (const field of expandFields(element, state)) items.set(String(items.size), field);
    return;
  }
  const key = expandText(`"${keyed[1]?.replace(/["']/g, '')}"`, state);
  items.set(
    associative ? key : String(amountOfText(key, state)),
    expandText(element.text.slice(keyed[0].length), state),
  );
}

/** Works out an assignment, and returns the step that makes it, since `local x=$x` reads the outer x. */
export function prepareAssignment(
  { name, value, append, index }: Assignment,
  state: ShellState,
  asMap = false,
): () => void {
  const before = state.variables.get(name);
  const associative = asMap || before?.associative === true;
  const items = new Map(append || index ? before?.items : []);
  state.reading.spend(items.size / 10, state.place);
  if (value.type === 'ArrayValue') for (const element of value.elements) addElement(items, element, associative, state);
  else {
    const written = index ? expandWord(index, state) : '0';
    const key = associative ? written : String(amountOfText(written, state));
    const text = (append ? (items.get(key) ?? '') : '') + expandWord(value, state);
    state.reading.spendText(text.length, state.place);
    items.set(key, named(name, text, state));
  }
  return () => state.variables.set(name, { items, associative });
}

/** `local`, `declare`, `export` and `readonly`. */
export function declare(keyword: string, args: readonly (Word | Assignment)[], state: ShellState): void {
  const flags = args.map(({ text }) => (text.startsWith('-') ? text : '')).join('');
  const frame = /^(local|declare|typeset)$/.test(keyword) && !flags.includes('g') ? state.frames.at(-1) : undefined;
  const hide = (name: string): void => {
    if (frame && !frame.has(name)) frame.set(name, state.variables.get(name));
  };
  const steps = args.flatMap((arg) => {
    if (arg.type === 'Assignment')
      return [{ name: arg.name, make: prepareAssignment(arg, state, flags.includes('A')) }];
    return (arg.text.startsWith('-') ? [] : expandFields(arg, state)).map((field) => {
      const [name = '', ...value] = field.split('=');
      const make = (): void => {
        if (value.length) state.variables.set(name, scalar(value.join('=')));
        else if (frame || /a/i.test(flags))
          state.variables.set(
            name,
            (!frame && state.variables.get(name)) || { items: new Map(), associative: flags.includes('A') },
          );
      };
      return { name, make };
    });
  });
  for (const { name, make } of steps) {
    hide(name);
    make();
    const text = state.variables.get(name)?.items.get('0');
    if (text === undefined) continue;
    if (flags.includes('i')) state.variables.set(name, scalar(String(amountOfText(text, state))));
    // A name reference is read as a copy, which is the same until one of the two is changed.
    if (flags.includes('n')) state.variables.set(name, state.variable(text));
  }
}

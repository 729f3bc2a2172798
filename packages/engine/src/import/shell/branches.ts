import { type Draft, statedText } from '../draft.ts';
import { Unknown } from '../unknown.ts';
import { type Outcome, type ShellState, STDOUT, scalar, type Variable } from './state.ts';

interface Trial {
  outcome: Outcome;
  variables: Map<string, Variable | undefined>;
  queues: Map<string, Draft | undefined>;
}

/** Follows a branch, then takes back all that it did. */
function attempt(state: ShellState, branch: () => Outcome): Trial {
  state.variables.begin();
  state.queues.begin();
  const outcome = branch();
  const trial = { outcome, variables: state.variables.rollBack(), queues: state.queues.rollBack() };
  state.reading.spend(trial.variables.size + trial.queues.size, state.place);
  return trial;
}

const spelling = (variable: Variable | undefined): string => JSON.stringify([...(variable?.items ?? [])]);

function mergedQueue(a: Draft | undefined, b: Draft | undefined, open: Unknown, state: ShellState): Draft | undefined {
  if (!a || !b) {
    const only = a ?? b;
    if (only)
      state.reading.ask(
        open.needs,
        `${statedText(only, 'name') ?? 'a queue'} is listed, though the script may leave it out`,
      );
    return only;
  }
  const fields = new Map([...a.fields, ...b.fields]);
  for (const [field, { place }] of fields) {
    const [first = '', second = ''] = [a, b].map((draft) => draft.fields.get(field)?.value);
    const isAddress = (field === 'project' || field === 'location') && (!first || !second);
    if (isAddress || JSON.stringify(first) === JSON.stringify(second)) continue;
    const needs = [open, first, second].flatMap((value) => (value instanceof Unknown ? value.needs : []));
    fields.set(field, { value: new Unknown(needs), place });
  }
  const headers =
    JSON.stringify(a.headers ?? []) === JSON.stringify(b.headers ?? []) ? a.headers : [{ key: open, value: open }];
  return { ...a, fields, headers, partial: a.partial && b.partial };
}

function merge(yes: Trial, no: Trial, open: Unknown, state: ShellState): void {
  const { variables, queues } = state;
  for (const name of new Set([...yes.variables.keys(), ...no.variables.keys()])) {
    const [a, b] = [yes, no].map((trial) => (trial.variables.has(name) ? trial.variables : variables).get(name));
    const [first, second] = [spelling(a), spelling(b)];
    state.reading.spendText(first.length + second.length, state.place);
    const hole = state.holeFor(open.needs);
    // What both branches hold stays, as when one of them adds a flag to an array.
    const shared = [...(a?.items ?? [])].filter(([key, item]) => b?.items.get(key) === item);
    const isList = name !== STDOUT && shared.length > 0 && !a?.associative;
    variables.set(name, first === second ? a : isList ? { items: new Map([...shared, ['-', hole]]) } : scalar(hole));
  }
  for (const key of new Set([...yes.queues.keys(), ...no.queues.keys()])) {
    const [a, b] = [yes, no].map((trial) => (trial.queues.has(key) ? trial.queues : queues).get(key));
    queues.set(key, mergedQueue(a, b, open, state));
  }
}

/**
 * Follows both sides of a condition that cannot be decided. What they agree on holds, and the rest stays open.
 * A side that gives up, as a check of the script's prerequisites does, is taken not to happen.
 */
export function eitherBranch(open: Unknown, onTrue: () => Outcome, onFalse: () => Outcome, state: ShellState): Outcome {
  const [yes, no] = [attempt(state, onTrue), attempt(state, onFalse)];
  const leaving =
    yes.outcome.jump === no.outcome.jump
      ? undefined
      : ([yes, no].find(({ outcome }) => outcome.jump === 'exit') ?? (yes.outcome.jump ? yes : no));
  if (!leaving) {
    merge(yes, no, open, state);
    return { ...yes.outcome, ok: yes.outcome.ok === no.outcome.ok ? yes.outcome.ok : open };
  }
  const staying = leaving === yes ? no : yes;
  const givesUp = leaving.outcome.jump === 'exit' && (leaving.outcome.ok !== true || !leaving.queues.size);
  if (!givesUp)
    state.reading.ask(open.needs, `the script is read as going on past the ${leaving.outcome.jump} that it guards`);
  if (leaving.outcome.jump === 'break') state.mayHaveLeftLoop = true;
  merge(staying, staying, open, state);
  return staying.outcome;
}

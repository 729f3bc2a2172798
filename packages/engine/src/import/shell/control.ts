import type { AndOr, ArithmeticFor, Case, CompoundList, For, If, PipelineNode, Select, While } from 'unbash';
import { Unknown } from '../unknown.ts';
import { calculate } from './arithmetic.ts';
import { eitherBranch } from './branches.ts';
import { matchesPattern } from './conditions.ts';
import { combine, hasHole, not, type Outcome, type ShellState, scalar, type Truth } from './state.ts';
import { expandFields, expandPattern, expandWord } from './words.ts';

const DONE: Outcome = { ok: true };

export const truthOf = (amount: number | string, state: ShellState): Truth =>
  typeof amount === 'string' ? state.unknown(amount) : amount !== 0;

/** Conditions and loops, over an interpreter that follows what is inside them. */
export class Control {
  constructor(
    private readonly state: ShellState,
    private readonly run: (node: CompoundList | PipelineNode) => Outcome,
  ) {}

  andOr({ commands, operators }: AndOr): Outcome {
    let outcome = DONE;
    for (const [i, command] of commands.entries()) {
      if (outcome.jump) break;
      const onSuccess = operators[i - 1] !== '||';
      const skipped = { ok: !onSuccess };
      this.state.lastStatus = outcome.ok;
      outcome = this.choose(
        onSuccess ? outcome.ok : not(outcome.ok),
        () => this.run(command),
        () => skipped,
      );
    }
    return outcome;
  }

  conditional(node: If): Outcome {
    const clauses = [node, ...node.elif];
    const from = (i: number): Outcome => {
      const clause = clauses[i];
      if (!clause) return node.else ? this.run(node.else) : DONE;
      const test = this.run(clause.clause);
      return test.jump
        ? test
        : this.choose(
            test.ok,
            () => this.run(clause.then),
            () => from(i + 1),
          );
    };
    return from(0);
  }

  cases({ word, items }: Case): Outcome {
    const { state } = this;
    const subject = expandWord(word, state);
    const enter = (i: number): Outcome => {
      const item = items[i];
      const outcome = item ? this.run(item.body) : DONE;
      if (outcome.jump || !item?.terminator || item.terminator === ';;') return outcome;
      return state.reading.nested(state.place, () => (item.terminator === ';&' ? enter(i + 1) : from(i + 1)));
    };
    const from = (first: number): Outcome => {
      for (let i = first; i < items.length; i++) {
        const patterns = items[i]?.pattern ?? [];
        const test = combine(
          '||',
          patterns.map((pattern) => matchesPattern(subject, expandPattern(pattern, state), state)),
        );
        if (test !== false)
          return this.choose(
            test,
            () => enter(i),
            () => from(i + 1),
          );
      }
      return DONE;
    };
    return from(0);
  }

  forEach({ name, wordlist, body, type }: For | Select): Outcome {
    const { state } = this;
    const listed = wordlist ? wordlist.flatMap((word) => expandFields(word, state)) : state.arguments;
    const items = type === 'Select' ? [state.hole(name.value, 'is chosen from a menu when the script runs')] : listed;
    let i = 0;
    return this.loop(() => {
      const item = items[i++];
      if (item === undefined) return undefined;
      state.variables.set(name.value, scalar(item));
      if (hasHole(item) && item === state.opaque(item)) this.noteOnce(state.unknown(item), body);
      return this.run(body);
    });
  }

  forCount({ initialize, test, update, body }: ArithmeticFor): Outcome {
    let step = initialize;
    return this.repeat(body, () => {
      calculate(step, this.state);
      step = update;
      return !test || truthOf(calculate(test, this.state), this.state);
    });
  }

  whileLoop({ kind, clause, body }: While): Outcome {
    return this.repeat(body, () => {
      const { ok, jump } = this.run(clause);
      return !jump && (kind === 'while' ? ok : not(ok));
    });
  }

  private choose(test: Truth, onTrue: () => Outcome, onFalse: () => Outcome): Outcome {
    const { state } = this;
    return state.reading.nested(state.place, () =>
      test instanceof Unknown ? eitherBranch(test, onTrue, onFalse, state) : test ? onTrue() : onFalse(),
    );
  }

  private noteOnce({ needs }: Unknown, body: CompoundList): void {
    this.state.reading.ask(
      body.commands.length ? needs : [],
      'a loop is followed once, though it may go round more often or not at all',
    );
  }

  /** A loop whose condition is open is followed once. */
  private repeat(body: CompoundList, goesOn: () => Truth): Outcome {
    const { state } = this;
    let isLast = false;
    return this.loop(() => {
      const test = !isLast && goesOn();
      if (test === false) return undefined;
      if (test instanceof Unknown) this.noteOnce(test, body);
      state.mayHaveLeftLoop = false;
      const outcome = this.run(body);
      isLast = test instanceof Unknown || state.mayHaveLeftLoop;
      return outcome;
    });
  }

  private loop(round: () => Outcome | undefined): Outcome {
    for (let outcome = round(); outcome; outcome = round()) {
      const { jump, levels = 1 } = outcome;
      if (jump === 'exit' || jump === 'return') return outcome;
      if (levels > 1) return { ...outcome, levels: levels - 1 };
      if (jump === 'break') break;
    }
    return DONE;
  }
}

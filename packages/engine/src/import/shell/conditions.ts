import type { TestExpression } from 'unbash';
import { plainRegex } from '../plain-regex.ts';
import { amountOfText } from './arithmetic.ts';
import { matches } from './patterns.ts';
import { combine, hasHole, not, type ShellState, type Truth } from './state.ts';
import { expandPattern, expandWord } from './words.ts';

const COMPARISONS: Record<string, (a: number, b: number) => boolean> = {
  '-eq': (a, b) => a === b,
  '-ne': (a, b) => a !== b,
  '-lt': (a, b) => a < b,
  '-le': (a, b) => a <= b,
  '-gt': (a, b) => a > b,
  '-ge': (a, b) => a >= b,
};

function unary(operator: string, operand: string, state: ShellState): Truth {
  if (operator === '-z') return state.isEmpty(operand);
  if (operator === '-n') return not(state.isEmpty(operand));
  if (operator === '-v') return state.variable(operand) !== undefined;
  if (operator === '-t') return false;
  // A file that was imported too is there. Of any other, nothing is known.
  return (
    (/^-[efrs]$/.test(operator) && state.file(operand) !== undefined) ||
    state.statusOf(`test ${operator} ${state.shown(operand)}`)
  );
}

function binary(left: string, operator: string, right: string, state: ShellState): Truth {
  const compare = Object.hasOwn(COMPARISONS, operator) ? COMPARISONS[operator] : undefined;
  const equality = /^(==?|!=)$/.test(operator);
  const sense = (truth: Truth): Truth => (operator === '!=' ? not(truth) : truth);
  if (equality && (!left || !right)) return sense(state.isEmpty(left + right));
  if (hasHole(left + right)) return state.unknown(left + right);
  if (equality) return sense(left === right);
  if (operator === '<' || operator === '>') return operator === '<' ? left < right : left > right;
  const [a, b] = compare ? [left, right].map((side) => amountOfText(side.replace(/^0+(?=\d)/, ''), state)) : [];
  return compare && typeof a === 'number' && typeof b === 'number'
    ? compare(a, b)
    : state.statusOf(`test ${left} ${operator} ${right}`);
}

/** `test` and `[`, given their arguments. */
export function testArguments(args: string[], state: ShellState): Truth {
  const [first = '', second = '', third = ''] = args;
  if (args.length === 3 && !/^(!|-[ao])$/.test(first) && !/^-[ao]$/.test(second))
    return binary(first, second, third, state);
  for (const [flag, operator] of [
    ['-o', '||'],
    ['-a', '&&'],
  ] as const) {
    const at = args.indexOf(flag, 1);
    if (at > 0)
      return state.reading.nested(state.place, () =>
        combine(
          operator,
          [args.slice(0, at), args.slice(at + 1)].map((side) => testArguments(side, state)),
        ),
      );
  }
  if (args.length > 1 && first === '!')
    return not(state.reading.nested(state.place, () => testArguments(args.slice(1), state)));
  if (args.length > 2) return state.statusOf(`test ${state.shown(args.join(' '))}`);
  return args.length === 2 ? unary(first, second, state) : not(state.isEmpty(first));
}

export function matchesPattern(text: string, pattern: string, state: ShellState): Truth {
  if (pattern === '*') return true;
  if (!pattern) return state.isEmpty(text);
  return hasHole(text + pattern) ? state.unknown(text + pattern) : matches(pattern, text, state);
}

/** `[[ … ]]`. */
export function testExpression(node: TestExpression, state: ShellState): Truth {
  const inner = (child: TestExpression): Truth => state.reading.nested(state.place, () => testExpression(child, state));
  switch (node.type) {
    case 'TestUnary':
      return unary(node.operator, expandWord(node.operand, state), state);
    case 'TestLogical':
      return combine(node.operator, node.operands.map(inner));
    case 'TestNot':
      return node.negations.length % 2 ? not(inner(node.operand)) : inner(node.operand);
    case 'TestGroup':
      return inner(node.expression);
    case 'TestBinary': {
      const left = expandWord(node.left, state);
      const isRegex = node.operator === '=~' && !hasHole(left) && !/["']/.test(node.right.text);
      const regex = isRegex ? plainRegex(node.right.text, left) : undefined;
      if (regex && !/\$\w/.test(node.right.text)) return regex.test(left);
      if (!/^(==?|!=)$/.test(node.operator)) return binary(left, node.operator, expandWord(node.right, state), state);
      const matched = matchesPattern(left, expandPattern(node.right, state), state);
      return node.operator === '!=' ? not(matched) : matched;
    }
  }
}

import { parseDuration, planDuration } from '../base/duration.ts';
import { formatInFull } from '../base/format.ts';
import { InputError, type Problem } from '../base/problem.ts';
import { suggest } from '../base/suggest.ts';
import { PLAYBOOK_LIMITS } from '../limits.ts';

interface Asked {
  label: string;
  /** Where to read the answer. */
  hint: string;
  /** Asked only while another question has one of these answers. */
  askedIf?: { key: string; among: readonly string[] };
}

export interface NumberQuestion extends Asked {
  kind: 'number';
  default: number;
  unit: string;
  min: number;
  max: number;
  whole?: boolean;
}

/** Its bounds and its answer are in seconds. */
export interface DurationQuestion extends Asked {
  kind: 'duration';
  default: string;
  min: number;
  max: number;
}

export interface TextQuestion extends Asked {
  kind: 'text';
  default: string;
  pattern: RegExp;
  expected: string;
}

export type Question =
  | NumberQuestion
  | DurationQuestion
  | TextQuestion
  | (Asked & { kind: 'lines'; default: string })
  | (Asked & { kind: 'choice'; default: string; options: Readonly<Record<string, string>> })
  | (Asked & { kind: 'flag'; default: boolean });

export type Questions = Readonly<Record<string, Question>>;

/** As typed into a form or on a command line. A question left out takes its default. */
export type GivenAnswers = Readonly<Record<string, string | number | boolean | undefined>>;

type AnswerTo<Q> = Q extends { kind: 'number' | 'duration' }
  ? number
  : Q extends { kind: 'flag' }
    ? boolean
    : Q extends { options: infer Options }
      ? keyof Options
      : string;

export type Answers<Qs extends Questions> = { [Key in keyof Qs]: AnswerTo<Qs[Key]> };

/** Rejects the answer to one question. */
export function refuse(key: string, message: string): never {
  throw new InputError({ path: key, message });
}

const FLAG_WORDS = new Map([
  ['true', true],
  ['yes', true],
  ['false', false],
  ['no', false],
]);

function read(question: Question, text: string): { answer: unknown } | { expected: string } {
  const either = (answer: unknown, valid: boolean, expected: string): ReturnType<typeof read> =>
    valid ? { answer } : { expected };
  switch (question.kind) {
    case 'number': {
      const { min, max, whole } = question;
      const value = text ? Number(text) : Number.NaN;
      const valid = value >= min && value <= max && (!whole || Number.isInteger(value));
      return either(value, valid, `a ${whole ? 'whole ' : ''}number from ${formatInFull(min)} to ${formatInFull(max)}`);
    }
    case 'duration': {
      const { min, max } = question;
      const value = parseDuration(text) ?? Number.NaN;
      const expected = `a duration from ${planDuration(min)} to ${planDuration(max)}, such as ${question.default}`;
      return either(value, value >= min && value <= max, expected);
    }
    case 'text':
      return either(text, question.pattern.test(text), question.expected);
    case 'lines': {
      const most = PLAYBOOK_LIMITS.pastedCharacters;
      return either(text, text.length <= most, `at most ${formatInFull(most)} characters`);
    }
    case 'choice': {
      const options = Object.keys(question.options);
      const chosen = options.find((option) => option.toLowerCase() === text.toLowerCase());
      return either(chosen, chosen !== undefined, `one of ${options.join(', ')}`);
    }
    case 'flag':
      return either(FLAG_WORDS.get(text.toLowerCase()), FLAG_WORDS.has(text.toLowerCase()), 'true or false');
  }
}

/** The questions that apply, given the answers so far. */
export function askedQuestions(questions: Questions, given: GivenAnswers): [key: string, question: Question][] {
  const answerTo = (key: string): string => String(given[key] ?? questions[key]?.default).toLowerCase();
  return Object.entries(questions).filter(
    ([, { askedIf }]) => !askedIf || askedIf.among.some((answer) => answer.toLowerCase() === answerTo(askedIf.key)),
  );
}

/** Throws an InputError with a problem for each bad answer, whose path is the question's key. */
export function readAnswers<Qs extends Questions>(questions: Qs, given: GivenAnswers): Answers<Qs> {
  const keys = Object.keys(questions);
  const problems: Problem[] = Object.keys(given)
    .filter((key) => !keys.includes(key))
    .map((key) => ({ path: key.slice(0, 100), message: `There is no such question. ${suggest(key, keys)}` }));
  const answers: Record<string, unknown> = {};
  for (const [key, question] of Object.entries(questions)) {
    const typed = String(given[key] ?? question.default);
    // Pasted text keeps its blank lines, so that messages count lines as the user does.
    const outcome = read(question, question.kind === 'lines' ? typed : typed.trim());
    if ('answer' in outcome) answers[key] = outcome.answer;
    else {
      const message = `Expected ${outcome.expected}, got ${JSON.stringify(typed.slice(0, 60))}.`;
      problems.push({ path: key, message });
    }
  }
  if (problems.length) throw new InputError(problems);
  return answers as Answers<Qs>;
}

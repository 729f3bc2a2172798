import type { TextQuestion } from './question.ts';

export const PREFIX_QUESTION: TextQuestion = {
  kind: 'text',
  label: 'Name prefix',
  default: 'queue',
  pattern: /^[A-Za-z0-9-]{1,80}$/,
  expected: '1 to 80 letters, digits and hyphens',
  hint: 'What comes before the four digits, as in queue0000.',
};

export const nameRange = (names: string[]): string => [...new Set([names[0], names.at(-1)])].join(' to ');

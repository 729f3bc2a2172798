import type { JudgedSplitStep } from '@rampwise/engine/formulas';

/** Named as `rampwise split --json` names them. No cell is text, so none needs quoting. */
const COLUMNS = [
  'minute',
  'versionPercent',
  'newQueuesPercent',
  'oldQueuesPercent',
  'newQueuesRate',
  'growth',
  'withinRule',
] as const;

export const splitCsv = (steps: readonly JudgedSplitStep[]): string =>
  [COLUMNS, ...steps.map((step) => COLUMNS.map((column) => step[column]))]
    .map((row) => `${row.join(',')}\r\n`)
    .join('');

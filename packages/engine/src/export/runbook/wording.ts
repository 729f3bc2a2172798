import { formatDuration, formatMoment, formatMoney, formatNumber, formatRate, formatShare } from '../../base/format.ts';
import { VERDICT_WORDS } from '../../result/verdict.ts';
import type { Measure, Range, Reading, Runbook, RunbookStep } from './schema.ts';

/** The model is not good to a thousandth of a task. */
const MEASURE_TEXT: Record<Measure, { label: string; format: (value: number) => string }> = {
  created: { label: 'Created', format: (rate) => formatRate(rate < 5e-4 ? 0 : rate) },
  attempts: { label: 'Attempts', format: (rate) => formatRate(rate < 5e-4 ? 0 : rate) },
  failedShare: { label: 'Not OK', format: (share) => formatShare(Math.round(share * 1000) / 1000) },
  depth: { label: 'Depth', format: (tasks) => formatNumber(Math.round(Number(tasks.toPrecision(4)))) },
  delayP99: { label: 'Delay, p99', format: (delay) => (delay < 1 ? 'under 1 s' : formatDuration(delay)) },
};

function rangeText(range: Range | undefined, format: (value: number) => string): string {
  return range ? [...new Set([format(range.low), format(range.high)])].join(' to ') : '–';
}

/** A reading as a row of a table: its name, just before the step, after it, and the stop level. */
export function readingCells({ measure, before, after, stopAbove }: Reading): [string, string, string, string] {
  const { label, format } = MEASURE_TEXT[measure];
  const limit = measure === 'failedShare' && stopAbove >= 1 ? '–' : format(stopAbove);
  return [label, rangeText(before, format), rangeText(after, format), limit];
}

export const costText = ({ expectedUsd, ceilingUsd }: Runbook['cost']): string =>
  `Expect ${rangeText(expectedUsd, formatMoney)}; the ceiling is ${formatMoney(ceilingUsd)}.`;

/** `2027-01-05 09:00:00 UTC`. */
export const clockText = (time: string): string => time.replace('T', ' ').replace('Z', ' UTC');

/** `T+5:00` and, given a start, `09:05:00 UTC`, with the date on any day but the first. */
export function momentTexts(
  { start }: Pick<Runbook, 'start'>,
  { at, time }: Pick<RunbookStep, 'at' | 'time'>,
): string[] {
  if (!time) return [formatMoment(at)];
  const [date = ''] = time.split('T');
  return [formatMoment(at), clockText(time).slice(start?.startsWith(date) ? date.length + 1 : 0)];
}

export const profilesText = ({ profiles }: Pick<Runbook, 'profiles'>): string =>
  profiles.map(({ profile, verdict }) => `${profile}: ${VERDICT_WORDS[verdict].toLowerCase()}`).join(', ');

export const findingText = ({ severity, message }: Runbook['findings'][number]): string =>
  `${severity === 'error' ? 'Error' : 'Warning'}: ${message}`;

/** A step's reasons to stop, of which one is enough. */
export const stopText = ({ stopIf }: Pick<RunbookStep, 'stopIf'>): string => stopIf.join(' Or: ');

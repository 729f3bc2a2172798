import { formatDuration, formatMoment, formatNumber } from '../base/format.ts';
import type { ProfileResult } from '../result/schema.ts';

const most = (values: number[]): number => Math.max(0, ...values);

/** The figures by which runs of one plan are compared. Null is "not within the run". */
export const OUTCOMES: { label: string; of(result: ProfileResult): number | null; format(value: number): string }[] = [
  { label: 'Caught up', of: ({ drainedAt }) => drainedAt, format: formatMoment },
  { label: 'Finished', of: ({ finishedAt }) => finishedAt, format: formatMoment },
  { label: 'Peak backlog', of: ({ queues }) => most(queues.map(({ peakDepth }) => peakDepth)), format: formatNumber },
  {
    label: 'p99 wait',
    of: ({ queues }) => most(queues.map(({ firstDelay }) => firstDelay?.p99 ?? 0)),
    format: formatDuration,
  },
  {
    label: 'Refused',
    of: ({ targets }) => targets.reduce((sum, { rejected }) => sum + rejected, 0),
    format: formatNumber,
  },
  { label: 'Dropped', of: ({ totals }) => totals.dropped, format: formatNumber },
];

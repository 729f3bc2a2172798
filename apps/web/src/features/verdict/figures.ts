import {
  formatDuration,
  formatMoment,
  formatNumber,
  type ProfileResult,
  type QueueResult,
  type Result,
} from '@rampwise/engine';

export interface Figure {
  label: string;
  value: string;
  /** The spread over the profiles, where they differ. */
  range?: string;
  meaning: string;
}

interface Measure {
  label: string;
  meaning: string;
  of(run: ProfileResult): number;
  format(value: number): string;
}

const NEVER = Number.POSITIVE_INFINITY;
const largest = (run: ProfileResult, of: (queue: QueueResult) => number): number => Math.max(0, ...run.queues.map(of));
const moment = (time: number): string => (time === NEVER ? 'not in this run' : formatMoment(time));

const FINISHED: Measure = {
  label: 'Finished',
  meaning: 'When the last task ended.',
  of: (run) => run.finishedAt ?? NEVER,
  format: moment,
};

const CAUGHT_UP: Measure = {
  label: 'Caught up',
  meaning: 'From then on, no queue has tasks waiting for more than a second.',
  of: (run) => run.drainedAt ?? NEVER,
  format: moment,
};

const MEASURES: Measure[] = [
  {
    label: 'Peak backlog',
    meaning: 'The most tasks held at once by any one queue or group.',
    of: (run) => largest(run, (queue) => Math.round(queue.peakDepth)),
    format: formatNumber,
  },
  {
    label: 'p99 wait',
    meaning: 'From due time to first attempt, in the queue or group that waits longest.',
    of: (run) => largest(run, (queue) => queue.firstDelay?.p99 ?? 0),
    format: (wait) => formatDuration(wait < 0.001 ? 0 : wait),
  },
  {
    label: 'Dropped',
    meaning: 'Tasks that ran out of retries or outlived retention. Purged tasks do not count.',
    of: ({ droppedBy }) => droppedBy.retries + droppedBy.retention,
    format: formatNumber,
  },
];

/** Work that has an end is judged by when it ends; traffic that goes on, by when the queues keep up with it. */
export function figuresOf(result: Result): Figure[] {
  const runs = Object.values(result.profiles ?? {});
  const ends = [result, ...runs].some(
    ({ finishedAt, duration, step }) => finishedAt !== null && finishedAt < duration - step,
  );
  return [ends ? FINISHED : CAUGHT_UP, ...MEASURES].map(({ label, meaning, of, format }) => {
    const values = [result, ...runs].map(of);
    const [low, high] = [format(Math.min(...values)), format(Math.max(...values))];
    const range = values.includes(NEVER) ? `${low} at best; may not happen` : `${low} to ${high}`;
    return { label, meaning, value: format(of(result)), range: low === high ? undefined : range };
  });
}

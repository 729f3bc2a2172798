import { formatCount, formatDuration, formatMoment, formatNumber } from '../base/format.ts';
import { LOG_CONDITIONS, logFilter, logStatus, METRICS, type QueueSelector } from '../formulas/monitoring.ts';
import type { QueueSetup, Setup } from '../model/setup.ts';
import { queueNames } from '../plan/names.ts';
import { statusName } from '../policy/status.ts';
import type { Cause, Finding } from '../result/schema.ts';
import type { Span } from './run.ts';

export type Confirm = NonNullable<Finding['confirm']>;
export type Fix = NonNullable<Finding['fix']>;

/** Completes "held back by". */
export const LIMIT_NAMES: Record<Cause, string> = {
  demand: 'nothing',
  paused: 'a pause',
  'cold-ramp': 'the cold ramp',
  congestion: 'throttling after errors',
  concurrency: 'the concurrency limit',
  'rate-limit': 'the rate limit',
};

export const tasks = (count: number): string => formatCount(Math.round(count), 'task');

/** A count of tasks with the verb that agrees with it: `1 task is`, `2 tasks are`. */
export const tasksThat = (count: number, one: string, many: string): string =>
  `${tasks(count)} ${Math.round(count) === 1 ? one : many}`;

export const whole = (count: number): string => formatNumber(Math.round(count));

export function during({ from, to }: Span): string {
  const [start, end] = [formatMoment(from), formatMoment(to)];
  return start === end ? `at ${start}` : `from ${start} to ${end}`;
}

/** A projected length of time, without the digits that a projection cannot support. */
export const roughly = (seconds: number): string =>
  formatDuration(seconds < 600 ? Math.ceil(seconds) : Math.round(seconds / 60) * 60);

/** Joins the sentences that apply. The first must stand alone, since a summary quotes it. */
export const sentences = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');

export const firstSentence = (text: string): string => text.replace(/\.( .*)?$/, '');

export const lowerFirst = (text: string): string => text.charAt(0).toLowerCase() + text.slice(1);

/** A finding about settings has no moment of its own. */
export const wholeRun = ({ model }: Setup): Span => ({ from: 0, to: model.duration });

function selectorOf({ plan }: Setup, { written }: QueueSetup): QueueSelector {
  const group = plan.queues.find(({ id }) => id === written.interleaves) ?? written;
  if ((group.count ?? 1) > 1 || group !== written) return { prefix: group.names?.prefix ?? group.id };
  return { name: queueNames(plan, written)[0] ?? written.id };
}

/** A log query for one queue entry or, without one, for every queue. */
export const logsOf = (setup: Setup, queue: QueueSetup | undefined, condition: string): string =>
  logFilter(condition, queue && selectorOf(setup, queue));

/** Failed attempts, of one HTTP status where its name in Monitoring is known. */
export function confirmFailures(
  setup: Setup,
  queue: QueueSetup | undefined,
  reading: string,
  status?: number,
): Confirm {
  const name = status === undefined ? undefined : statusName(status);
  const condition = name ? logStatus(name) : LOG_CONDITIONS.failures;
  return { metric: METRICS.attempts, logFilter: logsOf(setup, queue, condition), reading };
}

export const confirmCreations = (reading: string): Confirm => ({
  metric: METRICS.requests,
  reading: `With api_method="CreateTask": ${reading}`,
});

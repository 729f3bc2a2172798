import { formatDuration, formatMoment } from '../base/format.ts';
import { highest, sumOf } from '../base/lists.ts';
import type { Finding, ProfileResult } from '../result/schema.ts';
import { mainLimit, secondsUnder } from './run.ts';
import { firstSentence, LIMIT_NAMES, lowerFirst, tasks, tasksThat, whole } from './wording.ts';

type Summarized = Pick<ProfileResult, 'duration' | 'totals' | 'finishedAt' | 'drainedAt' | 'queues'>;

/** Findings that already say how the run ends. */
const SELF_CONTAINED = ['no-traffic', 'unfinished', 'run-too-short', 'no-headroom'];

/** One moment, or the range of a few that differ. */
function moment(moments: number[]): string {
  const [first, last] = [formatMoment(Math.min(...moments)), formatMoment(Math.max(...moments))];
  return first === last ? `by ${first}` : `between ${first} and ${last}`;
}

function paceOf({ queues, finishedAt }: Summarized): string {
  const last = highest(queues, (queue) => queue.finishedAt ?? 0);
  const cause = last && mainLimit(last);
  return cause && finishedAt && secondsUnder(last, cause) >= finishedAt / 4
    ? `, held back mostly by ${LIMIT_NAMES[cause]}`
    : '';
}

/** How runs of one plan end, with times as ranges over them and amounts from the first. */
function outcome(lead: Summarized, all: Summarized[], withDetail: boolean): string {
  const { totals, queues, duration } = lead;
  const dropped = totals.dropped ? `, with ${whole(totals.dropped)} dropped or purged` : '';
  const finishes = all.flatMap(({ finishedAt }) => finishedAt ?? []);
  // Traffic that lasts to the end may by chance leave nothing behind, but it has not "finished".
  if (finishes.length === all.length && Math.max(...finishes) < duration * 0.99) {
    const done = tasksThat(totals.succeeded, 'succeeds', 'succeed');
    const when = moment(finishes);
    return `${totals.dropped || totals.succeeded < 2 ? '' : 'All '}${done}${when.startsWith('by') ? '' : ', the last'} ${when}${dropped}${withDetail ? paceOf(lead) : ''}`;
  }
  const done = `${tasksThat(totals.succeeded, 'succeeds', 'succeed')} in ${formatDuration(duration)}${dropped}`;
  if (!withDetail) return done;
  const drains = all.flatMap(({ drainedAt }) => drainedAt ?? []);
  const worstWait = Math.max(...all.flatMap((run) => run.queues.map(({ firstDelay }) => firstDelay?.p99 ?? 0)));
  const one = sumOf(queues, ({ count }) => count) === 1;
  if (drains.length === all.length && worstWait > 10 && Math.max(...drains) > 0) {
    const peak = Math.max(...queues.map(({ peakDepth }) => peakDepth));
    return `${done}; the backlog peaks at ${tasks(peak)} and is gone ${moment(drains)}`;
  }
  return `The ${one ? 'queue keeps' : 'queues keep'} up: ${done}, and 99% start within ${formatDuration(Math.max(1, Math.ceil(worstWait)))}`;
}

/** The verdict in one sentence. `findings` are most severe first, and `all` holds the runs whose times make a range. */
export function summaryOf(lead: Summarized, findings: Finding[], all: Summarized[] = [lead]): string {
  const [first] = findings;
  if (!first || first.severity === 'info') return `${outcome(lead, all, true)}.`;
  const reason = firstSentence(first.message);
  if (first.severity === 'error' || SELF_CONTAINED.includes(first.rule) || !lead.totals.succeeded) return `${reason}.`;
  return `${outcome(lead, all, false)}, but ${lowerFirst(reason)}.`;
}

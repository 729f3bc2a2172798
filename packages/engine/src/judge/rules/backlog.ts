import { seconds } from '../../base/duration.ts';
import { formatDuration, formatMoment, formatNumber, formatRate, formatShare } from '../../base/format.ts';
import { DEPTH_METRIC_CAP, METRICS } from '../../formulas/monitoring.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import { NOTICEABLE_WAIT } from '../../record/meters.ts';
import type { Finding } from '../../result/schema.ts';
import { createdIn, lastFifth, ongoingRate, scheduledAhead, trafficOf } from '../arrivals.ts';
import { runPast } from '../longer-run.ts';
import { type Outlook, projectDrain, recentPace } from '../outlook.ts';
import { countIn, type QueueRun, type Run, readAt, type Span, secondsUnder } from '../run.ts';
import { highest, settingsAt, sumOf, targetOf } from '../setup.ts';
import { type Confirm, LIMIT_NAMES, roughly, sentences, tasks, tasksThat, whole } from '../wording.ts';
import { doomedOf, totalDoomed } from './dropped.ts';
import { adviseCapacity, raiseCapacity } from './more-capacity.ts';

/** From this share of its ceiling, a queue takes too long to work off any backlog to be called safe. */
const FULL = 0.98;
/** Standard deviations of a count that chance alone does not reach. */
const BEYOND_CHANCE = 4;

/** Tasks due at the last history point that ends by a moment. */
function dueAt(run: Run, queue: QueueRun, at: number): number {
  const point = at >= run.duration ? queue.history.depth.length : Math.floor(at / run.historyStep);
  const depth = queue.history.depth[point - 1] ?? queue.model.backlog;
  return Math.max(0, depth - scheduledAhead(queue, Math.min(run.duration, point * run.historyStep)));
}

/** The largest of the bursts that still recur at the end of the run. */
function recurringBurst(run: Run, { sources }: QueueRun): { tasks: number; every: number; lastAt: number } | undefined {
  const bursts = sources.flatMap((source) => {
    const traffic = trafficOf(run, source);
    const last = source.impulses.at(-1);
    if (traffic.kind !== 'bursts' || !last || source.impulses.length < 2 || !ongoingRate(run, source)) return [];
    return [{ tasks: traffic.tasks, every: seconds(traffic.every), lastAt: last.at }];
  });
  return highest(bursts, (burst) => burst.tasks);
}

/** The last fifth of the run. Under bursts it runs from just before one to just before another. */
function growthSpan(run: Run, queue: QueueRun): Span {
  const fifth = lastFifth(run.duration);
  const burst = recurringBurst(run, queue);
  if (!burst) return fifth;
  const length = Math.ceil((fifth.to - fifth.from) / burst.every) * burst.every;
  return { from: Math.max(0, burst.lastAt - length), to: burst.lastAt };
}

function limitStillRising(run: Run, { queue, cause, changesLater }: Outlook): boolean {
  if (changesLater || cause === 'cold-ramp') return true;
  const { from } = lastFifth(run.duration);
  const rose = (series: number[], since: number): boolean =>
    readAt(run, series, run.duration) > readAt(run, series, since) * 1.001;
  if (cause === 'congestion' && (queue.cutAt.at(-1) ?? 0) < from && rose(queue.history.enforced, from)) return true;
  // A staircase of rate limits whose last step is recent would presumably go on.
  const lastStep = run.duration - RAMP_RULE.everySeconds - run.historyStep;
  const stepping = queue.states.length > 2 && lastStep > 0 && rose(queue.history.configured, lastStep);
  return stepping || rose(targetOf(run, queue, run.duration).history.instances, (from + run.duration) / 2);
}

const isOverloaded = ({ arrivals, demand, ceiling, paused }: Outlook): boolean =>
  arrivals > 0 && (paused || demand > ceiling.rate * (1 + 1e-6));

/** How fast the backlog grows, in tasks per second; 0 where chance or a batch explains the growth. */
function growthRate(run: Run, outlook: Outlook): number {
  const { queue } = outlook;
  const span = growthSpan(run, queue);
  const batches = queue.sources.filter(({ fixedCount }) => fixedCount);
  const growth = ({ from, to }: Span): number =>
    dueAt(run, queue, to) - dueAt(run, queue, from) - sumOf(batches, (batch) => createdIn(batch, { from, to }));
  const length = span.to - span.from;
  if (isOverloaded(outlook)) {
    const total = dueAt(run, queue, span.to) - dueAt(run, queue, span.from);
    return total >= 1 ? total / length : 0;
  }
  // Theory knows nothing of throttling or of work wasted on timeouts, so here only the run can tell.
  const middle = (span.from + span.to) / 2;
  const steadily =
    recurringBurst(run, queue) || (growth({ ...span, to: middle }) > 0 && growth({ ...span, from: middle }) > 0);
  const stalled = secondsUnder(queue.measured, 'demand', span) < length / 2 && outlook.cause !== 'rate-limit';
  const noise = BEYOND_CHANCE * Math.sqrt(Math.max(1, countIn(run, queue.history.created, span)));
  return outlook.arrivals > 0 && stalled && steadily && growth(span) > noise ? growth(span) / length : 0;
}

function confirmBacklog({ waiting }: Outlook, reading: string): Confirm {
  const capped =
    waiting > DEPTH_METRIC_CAP &&
    `This metric stops at ${whole(DEPTH_METRIC_CAP)}; beyond that, watch ${METRICS.delays}.`;
  return { metric: METRICS.depth, reading: sentences(reading, capped) };
}

function demandArithmetic({ arrivals, demand, fate, ceiling }: Outlook): string {
  const retries =
    fate.attempts > 1.005 ? ` × ${formatNumber(fate.attempts)} attempts each = ${formatRate(demand)}` : '';
  return `Traffic needs ${formatRate(arrivals)}${retries}. ${ceiling.label}: ${ceiling.arithmetic}.`;
}

function whyBehind(run: Run, outlook: Outlook): string {
  const { queue, paused, ceiling, cause, arrivals, demand } = outlook;
  if (paused) return `${queue.count > 1 ? 'queues of the group are' : 'the queue is'} left paused`;
  if (!isOverloaded(outlook))
    return `${formatRate(arrivals)} arrive and, under ${LIMIT_NAMES[cause]}, only ${formatRate(recentPace(run, outlook))} end`;
  const limit =
    ceiling.kind === 'target'
      ? ceiling.label.replace('Target', 'target')
      : LIMIT_NAMES[ceiling.kind === 'concurrency' ? 'concurrency' : 'rate-limit'];
  return `traffic needs ${formatRate(demand)} and ${limit} allows ${formatRate(ceiling.rate)}`;
}

function growing(run: Run, outlook: Outlook, rate: number): Finding {
  const { queue, waiting, paused } = outlook;
  const { from } = lastFifth(run.duration);
  return {
    rule: 'backlog-growing',
    severity: 'error',
    subject: queue.id,
    from: Math.min(from, queue.measured.limitedBy.findLast(({ cause }) => cause === 'demand')?.to ?? 0),
    to: run.duration,
    message: sentences(
      `The backlog of ${queue.name} reaches ${tasks(waiting)} at ${formatMoment(run.duration)} and keeps growing: ${whyBehind(run, outlook)}.`,
      paused ? 'Add a resume event.' : adviseCapacity(run, outlook),
    ),
    arithmetic: `${demandArithmetic(outlook)} Over the last fifth of the run the backlog grows by ${formatRate(rate)}.`,
    confirm: confirmBacklog(outlook, `It climbs by about ${whole(Math.max(1, rate * 60))} a minute.`),
    field: paused ? (queue.changes.length ? 'events' : `${queue.path}.start`) : outlook.ceiling.field,
    fix: raiseCapacity(run, outlook),
  };
}

/** The most tasks that a healthy queue holds at any moment: in flight, between attempts, or in line by chance. */
function normalLeftover(run: Run, outlook: Outlook): number {
  const { queue, odds, fate, arrivals, demand, ceiling, paused } = outlook;
  const { succeeded } = queue.measured.totals;
  if (paused || odds.failure > 0.95) return 0;
  const inPlay = arrivals * (odds.latency * fate.attempts + fate.backoff + NOTICEABLE_WAIT);
  const load = Math.min(FULL, demand / ceiling.rate || 0);
  const inLine = arrivals > 0 ? (10 * load) / (1 - load) : 0;
  // A retry tail: the last few of many tasks, which say nothing new about the plan.
  const stragglers = outlook.cause === 'demand' ? Math.max(succeeded / 1000, Math.min(5, succeeded / 20)) : 0;
  const usual = 1.5 * inPlay + BEYOND_CHANCE * Math.sqrt(inPlay) + inLine + stragglers + (arrivals > 0 ? 2 : 0);
  const burst = recurringBurst(run, queue);
  // A run may end in the middle of a burst, once it has shown that the one before was worked off.
  const cleared = burst && (run.historyStep > burst.every / 2 || dueAt(run, queue, burst.lastAt) <= usual);
  return succeeded ? usual + (cleared ? burst.tasks : 0) : 0;
}

function unfinished(run: Run, outlook: Outlook): Finding {
  const { queue, waiting, arrivals, paused, cause, odds } = outlook;
  const { pace, seconds: needed } = projectDrain(run, outlook);
  const left = `${tasksThat(waiting, 'is', 'are')} left in ${queue.name} when the run ends at ${formatMoment(run.duration)}`;
  const common = {
    rule: 'unfinished',
    severity: 'warning',
    subject: queue.id,
    from: queue.measured.limitedBy.at(-1)?.from ?? 0,
    to: run.duration,
    confirm: confirmBacklog(outlook, `It reads about ${whole(Math.min(waiting, DEPTH_METRIC_CAP))} at that time.`),
    field: 'duration',
  } as const;
  const held = `${whole(queue.measured.totals.created)} created − ${whole(queue.measured.totals.created - waiting)} ended or not yet due = ${whole(waiting)}.`;
  if (paused)
    return { ...common, message: `${left}, and stay there while it is paused.`, arithmetic: held, field: 'events' };
  if (
    cause === 'demand' &&
    readAt(run, targetOf(run, queue, run.duration).history.waiting, run.duration) < waiting / 2
  ) {
    const { minBackoff, maxBackoff } = settingsAt(queue, run.duration).retryConfig;
    const retrying = Object.keys(queue.measured.failedByStatus).length > 0;
    // A backoff is never longer than the first one plus the task's life so far.
    const wait = retrying ? Math.min(maxBackoff, minBackoff + run.duration) : 0;
    const settles = odds.failure < 0.01 && !odds.poison && !outlook.changesLater;
    return {
      ...common,
      message: `${left}, ${retrying ? `in flight or waiting up to ${formatDuration(wait)} for a retry` : `still in flight at ${formatDuration(odds.latency)} each`}.`,
      arithmetic: held,
      fix: settles ? runPast(run, run.duration + wait + needed + 5 * odds.latency) : undefined,
    };
  }
  const net = arrivals > 0 ? `(${formatRate(pace)} − ${formatRate(arrivals)} arriving)` : formatRate(pace);
  if (!Number.isFinite(needed)) {
    return {
      ...common,
      message: sentences(`${left}, and at the settings of that moment they never drain.`, adviseCapacity(run, outlook)),
      arithmetic: `${formatRate(pace)} can end while ${formatRate(arrivals)} arrive. ${demandArithmetic(outlook)}`,
      field: outlook.ceiling.field,
    };
  }
  return {
    ...common,
    message: `${left}, and need about ${roughly(needed + odds.latency)} more. What happens in that time has not been checked.`,
    arithmetic: `${tasks(waiting)} / ${net} = ${roughly(waiting / (pace - arrivals))}${cause === 'cold-ramp' ? ', plus the rest of the cold ramp' : ''}.`,
    fix: outlook.changesLater
      ? undefined
      : runPast(run, run.duration + needed * (cause === 'congestion' ? 1.5 : 1.1) + 3 * odds.latency),
  };
}

/** Traffic at or over the ceiling, in a run that does not show a growing backlog. */
function noHeadroom(run: Run, outlook: Outlook): Finding {
  const { queue, demand, ceiling } = outlook;
  const use = demand / ceiling.rate;
  return {
    rule: 'no-headroom',
    severity: 'warning',
    subject: queue.id,
    ...lastFifth(run.duration),
    message: sentences(
      `At ${formatMoment(run.duration)} ${queue.name} needs ${formatShare(use)} of what it can send: ${whyBehind(run, outlook)}.`,
      isOverloaded(outlook) ? 'The run ends before the backlog shows.' : 'Any backlog would all but stay for good.',
      adviseCapacity(run, outlook),
    ),
    arithmetic: demandArithmetic(outlook),
    confirm: { metric: METRICS.attempts, reading: `The rate of attempts levels off at ${formatRate(ceiling.rate)}.` },
    field: ceiling.field,
    fix: raiseCapacity(run, outlook),
  };
}

/** Judges what a queue holds when the run ends. At most one finding: the gravest. */
export function backlogAtEnd(run: Run, outlook: Outlook): Finding[] {
  const { queue, demand, ceiling, paused, changesLater, odds } = outlook;
  const rate = limitStillRising(run, outlook) ? 0 : growthRate(run, outlook);
  if (rate > 0) return [growing(run, outlook, rate)];
  const left = outlook.waiting - totalDoomed(doomedOf(run, outlook)) * (odds.poison ? 1.2 : 1);
  const full = demand > 0 && demand >= FULL * ceiling.rate && !paused && !changesLater;
  const byChance = full ? BEYOND_CHANCE * Math.sqrt(queue.measured.totals.created) : 0;
  if (left >= 0.5 && left > normalLeftover(run, outlook) + byChance) return [unfinished(run, outlook)];
  return full ? [noHeadroom(run, outlook)] : [];
}

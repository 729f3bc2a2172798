import { seconds } from '../../base/duration.ts';
import { formatMoment, formatNumber, formatRate, formatShare } from '../../base/format.ts';
import { highest, sumOf } from '../../base/lists.ts';
import { METRICS } from '../../formulas/monitoring.ts';
import { targetOf } from '../../model/setup.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import { NOTICEABLE_WAIT } from '../../record/meters.ts';
import type { Finding } from '../../result/schema.ts';
import { createdIn, lastFifth, ongoingRate, scheduledAhead, trafficOf } from '../arrivals.ts';
import { type Outlook, recentPace } from '../outlook.ts';
import { countIn, type QueueRun, type Run, readAt, type Span, secondsUnder } from '../run.ts';
import { LIMIT_NAMES, sentences, tasks, whole } from '../wording.ts';
import { doomedOf, totalDoomed } from './dropped.ts';
import { adviseCapacity, raiseCapacity } from './more-capacity.ts';
import { confirmBacklog, demandArithmetic, unfinished } from './unfinished.ts';
import { quotaRunsOutLater } from './unspent-quota.ts';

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

function limitStillRising(run: Run, { queue, cause, relievedLater }: Outlook): boolean {
  if (relievedLater || cause === 'cold-ramp') return true;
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

function whyBehind(run: Run, outlook: Outlook): string {
  const { queue, paused, ceiling, cause, arrivals, demand } = outlook;
  const pace = recentPace(run, outlook);
  if (paused) return `${queue.count > 1 ? 'queues of the group are' : 'the queue is'} left paused`;
  const throttled = cause === 'congestion' && ceiling.kind !== 'target';
  if (throttled || demand < FULL * ceiling.rate)
    return `${formatRate(arrivals)} arrive, and ${cause === 'demand' ? '' : `under ${LIMIT_NAMES[cause]} `}${pace > 0 ? `only ${formatRate(pace)}` : 'none'} end`;
  const limit =
    ceiling.kind === 'target'
      ? ceiling.label.replace('Target', 'target')
      : LIMIT_NAMES[ceiling.kind === 'concurrency' ? 'concurrency' : 'rate-limit'];
  return `traffic needs ${formatRate(demand)} and ${limit} allows ${formatRate(ceiling.rate)}`;
}

function growing(run: Run, outlook: Outlook, rate: number): Finding {
  const { queue, waiting, paused } = outlook;
  const { from } = lastFifth(run.duration);
  const climb = rate * 60 >= 1 ? `${whole(rate * 60)} a minute` : `${formatNumber(rate * 3600)} an hour`;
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
    confirm: confirmBacklog(outlook, `It climbs by about ${climb}.`),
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
      `${queue.name} is at ${formatShare(use)} of its capacity by ${formatMoment(run.duration)}: ${whyBehind(run, outlook)}.`,
      isOverloaded(outlook)
        ? `The run ends before the backlog shows. ${adviseCapacity(run, outlook)}`
        : 'With no rate to spare, a backlog from any hiccup would hardly ever drain.',
    ),
    arithmetic: demandArithmetic(outlook),
    confirm: { metric: METRICS.attempts, reading: `The rate of attempts levels off at ${formatRate(ceiling.rate)}.` },
    field: ceiling.field,
    fix: raiseCapacity(run, outlook),
  };
}

/** Judges what a queue holds when the run ends. At most one finding: the gravest. */
export function backlogAtEnd(run: Run, outlook: Outlook): Finding[] {
  const { queue, demand, ceiling, paused, relievedLater, odds } = outlook;
  const unspent = isOverloaded(outlook) && !paused && quotaRunsOutLater(run, outlook);
  if (unspent) return [unspent];
  const rate = limitStillRising(run, outlook) ? 0 : growthRate(run, outlook);
  if (rate > 0) return [growing(run, outlook, rate)];
  const left = outlook.waiting - totalDoomed(doomedOf(run, outlook)) * (odds.poison ? 1.2 : 1);
  const full = demand > 0 && demand >= FULL * ceiling.rate && !paused && !relievedLater;
  const byChance = full ? BEYOND_CHANCE * Math.sqrt(queue.measured.totals.created) : 0;
  if (left >= 0.5 && left > normalLeftover(run, outlook) + byChance) return [unfinished(run, outlook)];
  return full ? [noHeadroom(run, outlook)] : [];
}

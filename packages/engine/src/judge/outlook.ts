import { seconds } from '../base/duration.ts';
import { entry, highest, joined, kept, sumOf } from '../base/lists.ts';
import { coldRampSchedule, drainTime, steppedDrain } from '../formulas/drain.ts';
import { throughputOf } from '../formulas/sizing.ts';
import { reachOf } from '../model/reach.ts';
import { settingsAt } from '../model/states.ts';
import type { PlanEvent } from '../plan/schema.ts';
import type { RateLimits } from '../policy/settings.ts';
import type { Cause } from '../result/schema.ts';
import { createdIn, lastFifth, scheduledAhead } from './arrivals.ts';
import { type FailureOdds, fateInQueue, oddsOf, type TaskProspects } from './attempts.ts';
import { type Ceiling, ceilingsOf, type OwnLimits, ownCeiling, type SentToTarget } from './ceilings.ts';
import { endlessCycles } from './cycles.ts';
import { once } from './rule.ts';
import { countIn, meanIn, type QueueRun, type Run, readAt } from './run.ts';

/** Where a queue stands when the run ends, and what theory says of the time after. */
export interface Outlook {
  queue: QueueRun;
  odds: FailureOdds;
  fate: TaskProspects;
  /** Tasks per second that would go on arriving. */
  arrivals: number;
  /** The attempts per second that they need. */
  demand: number;
  /** Traffic is spread evenly, so in a group the slowest part decides. */
  limits: OwnLimits;
  /** Lowest first, throttling aside, and that lowest. */
  ceilings: Ceiling[];
  ceiling: Ceiling;
  /** Requests per second that each target would be sent, by all queues. */
  targetLoads: Map<number, SentToTarget>;
  paused: boolean;
  /** True when each of its tasks leads to another, so that its traffic rises with whatever it is allowed. */
  feedsItself: boolean;
  cause: Cause;
  /** Tasks left that are due, in flight or waiting for a retry. */
  waiting: number;
  /** True when the plan changes this queue or its targets at or after the end of the run. */
  changesLater: boolean;
  /** True when such a change could let it keep up. */
  relievedLater: boolean;
}

function finalLanes({ lanes: parts, start, changes, settings }: QueueRun): { paused: boolean; limits: RateLimits }[] {
  const lanes = parts.map(() => ({ paused: start === 'paused', limits: settings.rateLimits }));
  for (const change of changes) {
    const lane = lanes[change.lane];
    if (!lane) continue;
    if (change.kind === 'updateQueue') lane.limits = change.settings.rateLimits;
    else if (change.kind !== 'purge') lane.paused = change.kind === 'pause';
  }
  return lanes;
}

/** Tasks that handlers create count only while something keeps those handlers busy for good. */
function ongoingArrivals(run: Run, queue: QueueRun, fedForGood: boolean): number {
  const direct = sumOf(queue.sources, (source) => source.ongoingRate);
  if (!fedForGood) return direct;
  const span = lastFifth(run.duration);
  const enqueued =
    countIn(run, queue.history.created, span) - sumOf(queue.sources, (source) => createdIn(source, span));
  return direct + Math.max(0, enqueued) / (span.to - span.from);
}

/** The events that begin or end when the run has ended. */
const laterEvents = ({ plan, duration }: Run): PlanEvent[] =>
  (plan.events ?? []).filter((event) => seconds(('until' in event ? event.until : undefined) ?? event.at) >= duration);

function eventsOn(run: Run, queue: QueueRun, events: PlanEvent[]): PlanEvent[] {
  if (!events.length) return events;
  const reached = new Set([...reachOf(run, queue, run.duration).keys()].map((index) => run.targets[index]?.id));
  return events.filter((event) =>
    event.kind === 'updateTarget' ? reached.has(event.target) : event.queue === queue.id,
  );
}

/** No change of a target helps traffic that is over the rate limit before any retry. */
const mayRelieve = ({ kind }: PlanEvent, overRateLimit: boolean): boolean =>
  kind === 'updateQueue' || kind === 'resume' || kind === 'recreate' || (kind === 'updateTarget' && !overRateLimit);

export const outlooksOf = once((run: Run): Outlook[] => {
  const { duration } = run;
  const cycling = endlessCycles(run);
  const busyForGood = cycling.size > 0 || run.sources.some((source) => source.ongoingRate > 0);
  const fed = new Set(run.targets.flatMap((target) => settingsAt(target, duration).enqueues.map(({ queue }) => queue)));
  const targetLoads = new Map<number, SentToTarget>();
  const sentTo = (index: number): SentToTarget => kept(targetLoads, index, () => ({ all: 0, keepingUp: 0 }));
  const alone = run.queues.map((queue) => {
    const odds = oddsOf(run, queue, duration);
    const fate = fateInQueue(queue, odds, duration);
    const arrivals = ongoingArrivals(run, queue, busyForGood && fed.has(queue.index));
    const lanes = finalLanes(queue);
    const slowest =
      highest(lanes, (lane) => -throughputOf(lane.limits, odds.latency).rate)?.limits ?? queue.settings.rateLimits;
    const limits = {
      rate: slowest.maxDispatchesPerSecond * queue.count,
      slots: slowest.maxConcurrentDispatches * queue.count,
      latency: odds.latency,
    };
    const demand = arrivals * fate.attempts;
    const sent = lanes.every((lane) => lane.paused) ? 0 : Math.min(demand, ownCeiling(limits));
    const cause = queue.measured.limitedBy.at(-1)?.cause ?? 'demand';
    for (const [index, calls] of reachOf(run, queue, duration)) {
      sentTo(index).all += sent * calls;
      if (cause === 'demand') sentTo(index).keepingUp += sent * calls;
    }
    return { queue, odds, fate, arrivals, demand, limits, cause, paused: lanes.some((lane) => lane.paused) };
  });
  const later = laterEvents(run);
  return alone.map((outlook) => {
    const { queue, limits, arrivals, demand, cause } = outlook;
    const events = eventsOn(run, queue, later);
    const overRateLimit = arrivals >= limits.rate;
    const ceilings = ceilingsOf(run, queue, duration, limits, { rate: demand, behind: cause !== 'demand' }, sentTo);
    return joined(outlook, {
      ceilings,
      ceiling: entry(ceilings, 0),
      targetLoads,
      feedsItself: cycling.has(queue.index),
      waiting: Math.max(0, queue.measured.totals.remaining - scheduledAhead(queue, duration)),
      changesLater: events.length > 0,
      relievedLater: events.some((event) => mayRelieve(event, overRateLimit)),
    });
  });
});

export const outlookOf = (run: Run, { index }: QueueRun): Outlook => entry(outlooksOf(run), index);

/** From this share of its ceiling, a queue takes too long to work off any backlog to be called safe. */
export const FULL = 0.98;

export const isFull = ({ demand, ceiling, paused }: Outlook): boolean =>
  demand > 0 && demand >= FULL * ceiling.rate && !paused;

/** Tasks per second that a queue held back at the end of the run has lately been finishing. */
export function recentPace(run: Run, { queue: { measured, history } }: Outlook): number {
  const { from, to } = lastFifth(run.duration);
  const span = { from: Math.max(from, measured.limitedBy.at(-1)?.from ?? 0), to };
  return meanIn(run, history.succeeded, span) + meanIn(run, history.dropped, span);
}

/** The tasks per second at which what is left would be worked off, and the seconds that would take. */
export function projectDrain(run: Run, outlook: Outlook): { pace: number; seconds: number } {
  const { queue, ceiling, fate, waiting, arrivals, cause } = outlook;
  const pace = cause === 'congestion' ? recentPace(run, outlook) : ceiling.rate / fate.attempts;
  if (cause !== 'cold-ramp' || !run.constants) return { pace, seconds: drainTime(waiting, pace, arrivals) };
  const startRate = Math.max(run.constants.startRate, readAt(run, queue.history.enforced, run.duration) / queue.count);
  const steps = coldRampSchedule({ ...run.constants, startRate }, ceiling.rate / queue.count).map(({ at, rate }) => ({
    at,
    rate: (rate * queue.count) / fate.attempts,
  }));
  return { pace, seconds: steppedDrain(waiting, steps, arrivals).seconds };
}

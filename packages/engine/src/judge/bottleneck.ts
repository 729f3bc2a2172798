import { formatCount, formatDuration, formatRate } from '../base/format.ts';
import { entry, highest } from '../base/lists.ts';
import { reachOf } from '../model/reach.ts';
import { settingsAt } from '../model/states.ts';
import { limitOf } from '../objectives/monitor.ts';
import { HIGH_TPS } from '../policy/ramp-rule.ts';
import { rounded } from '../record/sampler.ts';
import type { Bottleneck, Cause, LimitSpan, QueueResult } from '../result/schema.ts';
import { oddsOf } from './attempts.ts';
import { type Ceiling, ceilingsOf, targetLimit } from './ceilings.ts';
import { demandOf, midpoint, peakPoint, pointCount, trafficAt } from './demand.ts';
import { strainOf } from './load.ts';
import { isFull, outlookOf } from './outlook.ts';
import { causeAt, mainLimit, meanIn, type QueueRun, type Run, readAt, type Span, secondsUnder } from './run.ts';

/** Lets a rate that is exactly at a threshold count, whatever rounding did to it. */
const NEARLY = 0.999;
/** A measured rate counts as lower than a calculated one from this share of it. */
const NOTABLY_UNDER = 0.98;

/** What a queue is asked for at one moment, and what stands in its way. */
export interface PeakStrain {
  at: number;
  /** Attempts per second: what its traffic asks for, and the same or the pace at which a backlog is worked off. */
  asked: number;
  demand: number;
  /** Lowest first, throttling aside. */
  ceilings: Ceiling[];
}

function strainInPoint(run: Run, queue: QueueRun, point: number | undefined): PeakStrain {
  const at = point === undefined ? 0 : midpoint(run, point);
  const { queues, targets } = demandOf(run);
  const { history, count } = queue;
  const { rateLimits } = settingsAt(queue, at);
  const demand = entry(queues, queue.index).demand[point ?? 0] ?? 0;
  // Only the history knows the sum over a group whose parts differ.
  const uniform = queue.lanes.length === 1 || point === undefined;
  const limits = {
    rate: uniform ? rateLimits.maxDispatchesPerSecond * count : entry(history.configured, point),
    slots: uniform ? rateLimits.maxConcurrentDispatches * count : entry(history.slots, point),
    latency: oddsOf(run, queue, at).latency,
  };
  const sender = { rate: demand, behind: entry(queues, queue.index).behind[point ?? 0] === 1 };
  const ceilings = ceilingsOf(run, queue, at, limits, sender, (index) => trafficAt(entry(targets, index), point ?? 0));
  return { at, asked: entry(queues, queue.index).asked[point ?? 0] ?? 0, demand, ceilings };
}

/**
 * Near its capacity a target makes requests wait by chance, and they hold the queue's slots meanwhile. Means cannot show
 * that ceiling, so it is read from the run.
 */
function waitInTarget(
  run: Run,
  queue: QueueRun,
  span: Span,
  { at, demand, ceilings }: PeakStrain,
): Ceiling | undefined {
  const lowest = entry(ceilings, 0);
  if (lowest.target !== undefined && lowest.rate <= demand) return undefined;
  if (secondsUnder(queue.measured, 'concurrency', span) < (span.to - span.from) / 2) return undefined;
  const reached = [...reachOf(run, queue, at).keys()].map((index) => entry(run.targets, index));
  const target = highest(reached, ({ history }) => meanIn(run, history.waiting, span));
  const limit = target && targetLimit(settingsAt(target, at));
  const slots = meanIn(run, queue.history.slots, span);
  const held = meanIn(run, queue.history.inFlight, span) / meanIn(run, queue.history.dispatched, span);
  const rate = slots / held;
  if (!limit || !(rate < lowest.rate * NOTABLY_UNDER)) return undefined;
  // The line in the target must account for the extra time, which chance in the latency could also give.
  const extra = (held - oddsOf(run, queue, at).latency) * rate;
  if (meanIn(run, target.history.waiting, span) < extra / 2) return undefined;
  return {
    kind: 'target',
    label: `Waiting in target ${target.name}`,
    target: target.id,
    rate,
    allows: `with the wait in target ${target.name}, ${formatCount(Math.round(slots), 'concurrent dispatch allows', 'concurrent dispatches allow')} ${formatRate(rate)}`,
    arithmetic: `${formatCount(Math.round(slots), 'slot')} / ${formatDuration(held)} with the wait = ${formatRate(rate)}`,
    field: `${target.path}.${limit.field}`,
  };
}

/** The worst moment of a span. A queue that ends the run full has the figures that its verdict was reached on. */
export function strainIn(run: Run, queue: QueueRun, { from, to }: Span): PeakStrain {
  const outlook = outlookOf(run, queue);
  if (to >= run.duration && isFull(outlook))
    return { at: run.duration, asked: outlook.demand, demand: outlook.demand, ceilings: outlook.ceilings };
  // A point at the edge of a span is partly outside it.
  const last = pointCount(run) - 1;
  const first = Math.max(0, Math.min(last, Math.round(from / run.historyStep)));
  const end = Math.min(last + 1, Math.max(first + 1, Math.round(to / run.historyStep)));
  const point = peakPoint(first, end, strainOf(run, queue));
  const strain = strainInPoint(run, queue, point);
  const waiting = waitInTarget(run, queue, { from, to }, strain);
  return waiting ? { ...strain, ceilings: [waiting, ...strain.ceilings] } : strain;
}

/** A cold start that is soon over and misses no objective says less of a queue than its peak does. */
function coldRampMatters({ plan, duration }: Run, { measured, wentColdAt, written }: QueueRun): boolean {
  const allowedWait = limitOf('maxDelayP99', plan.objectives, written.objectives) ?? Number.POSITIVE_INFINITY;
  return (
    secondsUnder(measured, 'cold-ramp') >= (measured.finishedAt ?? duration) / 4 ||
    measured.limitedBy.at(-1)?.cause === 'cold-ramp' ||
    wentColdAt.some((at) => at < (measured.finishedAt ?? duration)) ||
    (measured.worstWait?.p99 ?? 0) > allowedWait
  );
}

/** The longest stretch under the limit that held longest, if any did. */
function mainSpan(run: Run, queue: QueueRun): LimitSpan | undefined {
  const matters = coldRampMatters(run, queue);
  const limitedBy = queue.measured.limitedBy.filter((span) => matters || span.cause !== 'cold-ramp');
  const cause = mainLimit({ limitedBy });
  return cause && highest(limitedBy, (each) => (each.cause === cause ? each.to - each.from : 0));
}

/** A full target holds a queue's slots, gets it throttled and spends its rate on retries, so it is to blame for those. */
const CAUSED_BY_A_TARGET: Cause[] = ['concurrency', 'congestion', 'rate-limit'];

export const blamedTarget = (cause: Cause, { demand, ceilings: [lowest] }: PeakStrain): string | undefined =>
  CAUSED_BY_A_TARGET.includes(cause) && lowest && demand >= lowest.rate * TARGET_FULL ? lowest.target : undefined;

/** From this share of its capacity, chance alone makes a target queue or refuse requests. */
const TARGET_FULL = 0.8;

export function blamedSpans(run: Run, queue: QueueRun): LimitSpan[] {
  return queue.measured.limitedBy.map((span) => {
    if (!CAUSED_BY_A_TARGET.includes(span.cause)) return span;
    const target = blamedTarget(span.cause, strainIn(run, queue, span));
    return target === undefined ? span : { ...span, target };
  });
}

const WHY_THROTTLED: Partial<Record<Cause, string>> = {
  congestion: 'cut after errors',
  'cold-ramp': 'still in its cold ramp',
};

function enforcedCeiling(run: Run, queue: QueueRun, strain: PeakStrain, cause: Cause): Bottleneck['ceilings'] {
  if (cause === 'paused')
    return [{ kind: 'enforced', label: 'Paused', rate: 0, arithmetic: 'A paused queue sends nothing' }];
  const rate = readAt(run, queue.history.enforced, strain.at);
  const configured = readAt(run, queue.history.configured, strain.at);
  if (!run.constants || rate >= configured * NEARLY || blamedTarget(cause, strain)) return [];
  const why = WHY_THROTTLED[cause] ?? 'it rises only while the queue is busy';
  return [
    {
      kind: 'enforced',
      label: 'Throttled by Google',
      rate,
      arithmetic: `${formatRate(rate)} of the ${formatRate(configured)} configured: ${why} (assumed, ${run.profile} profile)`,
      field: 'assumptions.profile',
    },
  ];
}

/** Where nothing held a queue back, a short cold start is left out of the search for its peak. */
function calmSpan({ duration }: Run, { measured }: QueueRun): Span {
  const [first] = measured.limitedBy;
  const second = measured.limitedBy[1];
  const cold = [first, second].find((span) => span?.cause === 'cold-ramp');
  return { from: cold && cold.to < (measured.finishedAt ?? duration) ? cold.to : 0, to: duration };
}

/** The one moment that the bottleneck, the sizing and a growing backlog all speak of. */
export function mainStrain(run: Run, queue: QueueRun): PeakStrain & { cause: Cause } {
  const span = isFull(outlookOf(run, queue)) ? undefined : mainSpan(run, queue);
  const strain = strainIn(run, queue, span ?? calmSpan(run, queue));
  return { cause: span?.cause ?? causeAt(queue.measured, strain.at), ...strain };
}

export function bottleneckOf(run: Run, queue: QueueRun): Bottleneck {
  const strain = mainStrain(run, queue);
  const { cause } = strain;
  const ceilings = [
    ...strain.ceilings.map(({ kind, label, rate, arithmetic, field }) => ({ kind, label, rate, arithmetic, field })),
    ...enforcedCeiling(run, queue, strain, cause),
  ].sort((a, b) => a.rate - b.rate);
  const demand = rounded(strain.demand);
  return { ceilings, at: strain.at, demand, binds: cause !== 'demand' || demand >= entry(ceilings, 0).rate };
}

/** Google's labels for a queue at 500 a second and for a group at 2,000, creations or dispatches. */
export function highTpsOf({ families }: Run, queue: QueueRun): QueueResult['highTps'] {
  const peakOf = ({ creations, dispatches }: Pick<QueueRun, 'creations' | 'dispatches'>): number =>
    Math.max(creations.peakRate, dispatches.peakRate) / NEARLY;
  const group = families.find(({ queues }) => queues.includes(queue.index)) ?? (queue.count > 1 ? queue : undefined);
  if (group && peakOf(group) >= HIGH_TPS.group) return 'group';
  return peakOf(queue) / queue.count >= HIGH_TPS.queue ? 'queue' : null;
}

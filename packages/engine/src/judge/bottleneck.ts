import { formatRate } from '../base/format.ts';
import { entry, highest } from '../base/lists.ts';
import { settingsAt } from '../model/setup.ts';
import { optionalSeconds } from '../plan/settings.ts';
import { HIGH_TPS } from '../policy/ramp-rule.ts';
import { rounded } from '../record/sampler.ts';
import type { Bottleneck, Cause, QueueResult } from '../result/schema.ts';
import { oddsOf } from './attempts.ts';
import { type Ceiling, concurrencyCeiling, rateCeiling, targetCeiling } from './ceilings.ts';
import {
  causeAt,
  countIn,
  mainLimit,
  meanIn,
  type QueueRun,
  type Run,
  readAt,
  secondsUnder,
  worstSpan,
} from './run.ts';

/** Lets a rate that is exactly at a threshold count, whatever rounding did to it. */
const NEARLY = 0.999;

/** Demand is averaged over this many seconds, since a single second's is mostly chance. */
const MINUTE = 60;

/** A cold start that is soon over and misses no objective says less of a queue than its peak does. */
function coldRampMatters({ plan, duration }: Run, { measured, wentColdAt }: QueueRun): boolean {
  const allowedWait = optionalSeconds(plan.objectives?.maxDelayP99) ?? Number.POSITIVE_INFINITY;
  return (
    secondsUnder(measured, 'cold-ramp') >= (measured.finishedAt ?? duration) / 4 ||
    measured.limitedBy.at(-1)?.cause === 'cold-ramp' ||
    wentColdAt.some((at) => at < (measured.finishedAt ?? duration)) ||
    (measured.firstDelay?.p99 ?? 0) > allowedWait
  );
}

/** The deepest backlog under the limit that held longest or, where none did, the start of the busiest minute. */
function mostStrained(run: Run, queue: QueueRun): number {
  const { historyStep } = run;
  const { measured, history } = queue;
  const matters = coldRampMatters(run, queue);
  const limitedBy = measured.limitedBy.filter((span) => matters || span.cause !== 'cold-ramp');
  const cause = mainLimit({ limitedBy });
  const span = cause && highest(measured.limitedBy, (each) => (each.cause === cause ? each.to - each.from : 0));
  if (!span) return worstSpan(run, MINUTE, (each) => countIn(run, history.dispatched, each)).from;
  // A span's edges are only as exact as its points, so they may show the limit before or after.
  const first = Math.ceil(span.from / historyStep) + 1;
  const inside = history.depth.slice(first, Math.floor(span.to / historyStep));
  return inside.length ? (first + inside.indexOf(Math.max(...inside))) * historyStep : (span.from + span.to) / 2;
}

const WHY_THROTTLED: Partial<Record<Cause, string>> = {
  congestion: 'cut after errors',
  'cold-ramp': 'still in its cold ramp',
};

function enforcedCeiling(run: Run, queue: QueueRun, at: number, configured: number): Ceiling[] {
  const rate = readAt(run, queue.history.enforced, at);
  if (rate >= configured * NEARLY) return [];
  const cause = causeAt(queue.measured, at);
  if (cause === 'paused')
    return [{ kind: 'enforced', label: 'Paused', rate: 0, arithmetic: 'A paused queue sends nothing' }];
  if (!run.constants) return [];
  const why = WHY_THROTTLED[cause] ?? 'it rises only while the queue is busy';
  return [
    {
      kind: 'enforced',
      label: 'Enforced rate',
      rate,
      arithmetic: `${formatRate(rate)} of the ${formatRate(configured)} configured: ${why} (assumed, ${run.profile} profile)`,
      field: 'assumptions.profile',
    },
  ];
}

export function bottleneckOf(run: Run, queue: QueueRun): Bottleneck {
  const at = mostStrained(run, queue);
  const { history, count } = queue;
  const read = (series: number[]): number => readAt(run, series, at);
  const from = Math.max(0, Math.min(at, run.duration - MINUTE));
  const mean = (series: number[]): number => meanIn(run, series, { from, to: Math.min(run.duration, from + MINUTE) });
  const { rateLimits } = settingsAt(queue, at);
  // Only the history knows the sum over a group whose parts differ.
  const uniform = queue.model.lanes.length === 1 || !history.configured.length;
  const configured = uniform ? rateLimits.maxDispatchesPerSecond * count : read(history.configured);
  const slots = uniform ? rateLimits.maxConcurrentDispatches * count : read(history.slots);
  const target = targetCeiling(run, queue, at, {
    own: mean(history.dispatched),
    onTarget: (each) => (run.queues.length > 1 ? mean(entry(run.targets, each.index).history.requests) : 0),
  });
  const ceilings = [
    rateCeiling(queue, configured),
    concurrencyCeiling(queue, slots, oddsOf(run, queue, at).latency),
    ...enforcedCeiling(run, queue, at, configured),
    ...(target ? [target] : []),
  ].sort((a, b) => a.rate - b.rate);
  const demand = rounded(mean(history.created) + Math.max(0, mean(history.failed) - mean(history.dropped)));
  return {
    ceilings,
    at,
    demand,
    binds: causeAt(queue.measured, at) !== 'demand' || demand >= entry(ceilings, 0).rate,
  };
}

/** Google's labels for a queue at 500 a second and for a group at 2,000, creations or dispatches. */
export function highTpsOf({ families }: Run, queue: QueueRun): QueueResult['highTps'] {
  const peakOf = ({ creations, dispatches }: Pick<QueueRun, 'creations' | 'dispatches'>): number =>
    Math.max(creations.peakRate, dispatches.peakRate) / NEARLY;
  const group = families.find(({ queues }) => queues.includes(queue.index)) ?? (queue.count > 1 ? queue : undefined);
  if (group && peakOf(group) >= HIGH_TPS.group) return 'group';
  return peakOf(queue) / queue.count >= HIGH_TPS.queue ? 'queue' : null;
}

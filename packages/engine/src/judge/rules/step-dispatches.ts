import { planDuration } from '../../base/duration.ts';
import { formatCount, formatRate } from '../../base/format.ts';
import { coldRampTime } from '../../formulas/drain.ts';
import { typeableBelow } from '../../formulas/rounding.ts';
import { LIMITS } from '../../limits.ts';
import { governorConstants } from '../../model/resolve.ts';
import type { PlanEdit } from '../../plan/edit.ts';
import type { PlanEvent } from '../../plan/schema.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import { derivedBurst } from '../../policy/settings.ts';
import { trafficOf } from '../arrivals.ts';
import { limitEdits } from '../limit-edits.ts';
import { meanIn, peakIn, type QueueRun, type Run, secondsUnder } from '../run.ts';
import { type Feeder, sumOf } from '../setup.ts';
import type { Fix } from '../wording.ts';
import type { Breaches } from './ramp.ts';

const MINUTE = 60;

/**
 * Steps bind only while each is used in full. So they cannot be laid out in advance for a queue that surges more than
 * once, whose rate errors cut, or that has steps of its own.
 */
function surgesOnce(run: Run, queue: QueueRun): boolean {
  const kinds = queue.sources.map((source) => trafficOf(run, source).kind);
  const resumes = new Set(queue.changes.filter(({ kind }) => kind === 'resume').map(({ at }) => at));
  const rate = queue.initial.rateLimits.maxDispatchesPerSecond;
  const surges = kinds.filter((kind) => kind === 'batch').length + Math.max(resumes.size, queue.model.backlog ? 1 : 0);
  return (
    surges <= 1 &&
    kinds.length <= 2 &&
    !kinds.some((kind) => kind === 'bursts' || kind === 'trace') &&
    !(queue.model.backlog && resumes.size && queue.model.start !== 'paused') &&
    queue.states.every(({ settings }) => settings.rateLimits.maxDispatchesPerSecond === rate)
  );
}

/** Rates from `first` up to a queue's own limit, each at most 50% over the one before as it was rounded. */
function stairs(first: number, limit: number): number[] {
  const rates = [];
  for (let rate = first; rate < limit; rate = typeableBelow(rate * (1 + RAMP_RULE.growth))) rates.push(rate);
  return [...rates, limit];
}

/** Holds queues at what the rule allows when they surge, then raises their limits by 50% every five minutes. */
export function stepDispatches(run: Run, feeders: Feeder<QueueRun>[], { first }: Breaches): Fix | undefined {
  const surge = { from: Math.max(0, Math.floor(first.from / MINUTE - 1) * MINUTE), to: first.to };
  const busy = feeders.map((feeder) => ({ ...feeder, peak: peakIn(run, feeder.queue.history.dispatched, surge) }));
  const rerouted = run.targets.some(({ states }) =>
    states.some(({ settings }) => JSON.stringify(settings.calls) !== JSON.stringify(states[0]?.settings.calls)),
  );
  const moved = busy.some(({ queue }) => queue.states.some(({ settings }) => settings.target !== queue.initial.target));
  if (rerouted || moved || !busy.length || !busy.every(({ queue, peak }) => peak > 0 && surgesOnce(run, queue)))
    return undefined;
  const carried = sumOf(
    busy,
    ({ queue, calls }) =>
      calls * meanIn(run, queue.history.dispatched, { from: Math.max(0, surge.from - MINUTE), to: surge.from }),
  );
  const standing = sumOf(busy, ({ queue, calls }) => calls * queue.model.before.dispatched);
  const quiet =
    Math.max(
      carried,
      standing,
      ...busy.map(({ queue, calls }) => calls * peakIn(run, queue.history.dispatched, { from: 0, to: surge.from })),
    ) <= RAMP_RULE.startRate;
  // Full buckets come on top of the rate, and in a large group they add up.
  const buckets = sumOf(busy, ({ queue, calls }) => calls * queue.count * derivedBurst(0)) / MINUTE;
  const ceiling = quiet ? RAMP_RULE.startRate : first.ceiling;
  const room = ceiling - (buckets > ceiling / 100 ? buckets : 0);
  if (room < ceiling / 2) return undefined;
  const total = sumOf(busy, ({ peak, calls }) => peak * calls);
  const plans = busy.map(({ queue, peak }) => ({
    queue,
    rates: stairs(typeableBelow((room * peak) / total / queue.count), queue.initial.rateLimits.maxDispatchesPerSecond),
  }));
  // The first step counts from when it is reached, which a cold queue does latest under the slow profile.
  const slowest = run.constants && governorConstants(run.plan, 'slow');
  const warmUp = Math.max(
    ...plans.map(({ queue, rates }) =>
      secondsUnder(queue.measured, 'cold-ramp') > 0 ? coldRampTime(slowest, rates[0] ?? 0) : 0,
    ),
  );
  const reachedAt = Math.ceil((first.from + warmUp) / MINUTE) * MINUTE;
  const edits = plans.flatMap(({ queue, rates: [opening = 0, ...later] }): PlanEdit[] => {
    const update = (at: number, rate: number): PlanEdit => {
      const set = { rateLimits: { maxDispatchesPerSecond: rate } };
      return {
        path: 'events[]',
        value: { kind: 'updateQueue', at: planDuration(at), queue: queue.id, set } satisfies PlanEvent,
      };
    };
    if (!later.length) return [];
    const steps = later.map((rate, i) => ({ at: reachedAt + (i + 1) * RAMP_RULE.everySeconds, rate }));
    return [
      ...(quiet || surge.from === 0
        ? limitEdits(run, queue, 'maxDispatchesPerSecond', () => opening)
        : [update(surge.from, opening)]),
      ...steps.filter(({ at }) => at < run.duration).map(({ at, rate }) => update(at, rate)),
    ];
  });
  if (!edits.length || edits.length + (run.plan.events?.length ?? 0) > LIMITS.events) return undefined;
  const [only] = plans;
  const what =
    only && plans.length === 1
      ? `${only.queue.name} at ${formatRate(only.rates[0] ?? 0)}${only.queue.count > 1 ? ' per queue' : ''}`
      : `${formatCount(plans.length, 'queue')} at a lower rate`;
  return { label: `Hold ${what}, then add 50% every 5 min`, edits };
}

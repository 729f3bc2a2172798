import { planDuration } from '../../base/duration.ts';
import { formatCount, formatRate } from '../../base/format.ts';
import { maxOf, sumOf } from '../../base/lists.ts';
import { coldRampTime } from '../../formulas/drain.ts';
import { typeableBelow } from '../../formulas/rounding.ts';
import { LIMITS } from '../../limits.ts';
import { type Feeder, reachOf, routesChange } from '../../model/reach.ts';
import { governorConstants } from '../../model/resolve.ts';
import { varies } from '../../model/setup.ts';
import { firstDueAt } from '../../model/sources.ts';
import type { PlanEdit } from '../../plan/edit.ts';
import type { PlanEvent, PlanTraffic } from '../../plan/schema.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import { derivedBurst } from '../../policy/settings.ts';
import type { Breach } from '../../record/ramp-monitor.ts';
import { trafficOf } from '../arrivals.ts';
import { limitEdits } from '../limit-edits.ts';
import { peakIn, type QueueRun, type Run } from '../run.ts';
import type { Fix } from '../wording.ts';

const MINUTE = 60;

/**
 * Steps bind only while each is used in full. So they cannot be laid out in advance for a queue that surges more than
 * once, whose rate errors cut, or that has steps of its own.
 */
function surgesOnce(run: Run, queue: QueueRun, at: number): boolean {
  const kinds = queue.sources.map((source) => trafficOf(run, source).kind);
  const resumes = new Set(queue.changes.filter(({ kind }) => kind === 'resume').map(({ at }) => at));

  const surges = kinds.filter((kind) => kind === 'batch').length + Math.max(resumes.size, queue.model.backlog ? 1 : 0);
  return (
    surges <= 1 &&
    !queue.cutAt.length &&
    !queue.changes.some((change) => change.at > at && change.kind !== 'updateQueue') &&
    kinds.length <= 2 &&
    !kinds.some((kind) => kind === 'bursts' || kind === 'trace') &&
    !(queue.model.backlog && resumes.size && queue.model.start !== 'paused') &&
    !varies(queue, ({ rateLimits }) => rateLimits.maxDispatchesPerSecond)
  );
}

/** Rates from `first` up to a queue's own limit, each at most 50% over the one before as it was rounded. */
function stairs(first: number, limit: number): number[] {
  const rates = [];
  for (let rate = first; rate < limit; rate = typeableBelow(rate * (1 + RAMP_RULE.growth))) rates.push(rate);
  return [...rates, limit];
}

/** The rate at which the first step holds all the queues together, and whether it can apply from the start. */
function firstStep(
  run: Run,
  feeders: Feeder<QueueRun>[],
  from: number,
  ceiling: number,
): { rate: number; fromStart: boolean } {
  const earlier = sumOf(
    feeders,
    ({ queue, calls }) =>
      calls * Math.max(queue.model.before.dispatched, peakIn(run, queue.history.dispatched, { from: 0, to: from })),
  );
  const quiet = earlier <= RAMP_RULE.startRate;
  const allowed = quiet ? RAMP_RULE.startRate : ceiling;
  // Full buckets come on top of the rate, and in a large group they add up.
  const buckets = sumOf(feeders, ({ queue, calls }) => calls * queue.count * derivedBurst(0)) / MINUTE;
  const rate = allowed - (buckets > allowed / 100 ? buckets : 0);
  return { rate: rate < allowed / 2 ? 0 : rate, fromStart: quiet || from === 0 };
}

function rateUpdate(queue: QueueRun, at: number, rate: number): PlanEdit {
  const set = { rateLimits: { maxDispatchesPerSecond: rate } };
  return {
    path: 'events[]',
    value: { kind: 'updateQueue', at: planDuration(at), queue: queue.id, set } satisfies PlanEvent,
  };
}

/**
 * The first step counts from when it is reached, which is latest under the slow profile. There even a warm queue has
 * only a little headroom over what it has been sending.
 */
function reachedBy(run: Run, queue: QueueRun, opening: number, from: number): number {
  const slowest = run.constants && governorConstants(run.plan, 'slow');
  const standing = queue.changes.some(({ kind }) => kind === 'resume')
    ? 0
    : queue.model.before.dispatched / queue.count;
  const ready = Math.min(opening, standing * (slowest?.spikeHeadroom ?? 1));
  return Math.ceil((from + coldRampTime(slowest, opening) - coldRampTime(slowest, ready)) / MINUTE) * MINUTE;
}

const laterSteps = (queue: QueueRun, rates: number[], reachedAt: number): PlanEdit[] =>
  rates.map((rate, i) => rateUpdate(queue, reachedAt + (i + 1) * RAMP_RULE.everySeconds, rate));

/**
 * Limits for a queue whose traffic is being paced, given as it will be. Without them it would start late, then catch up
 * too fast. Bursts that are spread out need only the first step.
 */
export function stepAfterPacing(run: Run, queue: QueueRun, paced: PlanTraffic): PlanEdit[] {
  const { sources, model, changes } = queue;
  const [source] = sources;
  if (!run.constants || !source || changes.length || model.backlog || model.before.dispatched > 0) return [];
  const kinds = sources.map((each) => trafficOf(run, each).kind);
  const recurs = kinds.join() === 'bursts' && paced.kind === 'trace';
  const risesOnce =
    !kinds.includes('trace') &&
    (kinds.length === 1 || kinds.every((kind) => kind === 'steady' || kind === 'ramp')) &&
    sources.every((each) => firstDueAt(each) === firstDueAt(source));
  if (model.start === 'paused' || !(recurs || risesOnce)) return [];
  const calls = maxOf([...reachOf(run, queue, 0).values()], (each) => each);
  const opening = typeableBelow(firstStep(run, [{ queue, calls }], 0, RAMP_RULE.startRate).rate / calls / queue.count);
  const later = opening > 0 ? stairs(opening, queue.initial.rateLimits.maxDispatchesPerSecond).slice(1) : [];
  if (!later.length || later.length + (run.plan.events?.length ?? 0) > LIMITS.events) return [];
  return [
    ...limitEdits(run, queue, 'maxDispatchesPerSecond', () => opening),
    ...(recurs ? [] : laterSteps(queue, later, reachedBy(run, queue, opening, firstDueAt(source)))),
  ];
}

/** Holds queues at what the rule allows when they surge, then raises their limits by 50% every five minutes. */
export function stepDispatches(run: Run, feeders: Feeder<QueueRun>[], first: Breach): Fix | undefined {
  const surge = { from: Math.max(0, Math.floor(first.from / MINUTE - 1) * MINUTE), to: first.to };
  const peakOf = (queue: QueueRun): number => peakIn(run, queue.history.dispatched, surge);
  const steppable = feeders.every(({ queue }) => peakOf(queue) > 0 && surgesOnce(run, queue, first.from));
  if (!steppable || routesChange(run)) return undefined;
  const { rate, fromStart } = firstStep(run, feeders, surge.from, first.ceiling);
  if (!rate) return undefined;
  const total = sumOf(feeders, ({ queue, calls }) => peakOf(queue) * calls);
  const schedules = feeders
    .map(({ queue }) => {
      const opening = typeableBelow((rate * peakOf(queue)) / total / queue.count);
      return { queue, opening, later: stairs(opening, queue.initial.rateLimits.maxDispatchesPerSecond).slice(1) };
    })
    .filter(({ later }) => later.length);
  const reachedAt = maxOf(schedules, ({ queue, opening }) => reachedBy(run, queue, opening, first.from));
  const edits = schedules.flatMap(({ queue, opening, later }) => [
    ...(fromStart
      ? limitEdits(run, queue, 'maxDispatchesPerSecond', () => opening)
      : [rateUpdate(queue, surge.from, opening)]),
    ...laterSteps(queue, later, reachedAt),
  ]);
  const [lead] = schedules;
  if (!lead || edits.length + (run.plan.events?.length ?? 0) > LIMITS.events) return undefined;
  const held =
    schedules.length > 1
      ? `${formatCount(schedules.length, 'queue')} at ${formatRate(rate)} in all`
      : `${lead.queue.name} at ${formatRate(lead.opening)}${lead.queue.count > 1 ? ' per queue' : ''}`;
  return { label: `Hold ${held}, then add 50% every 5 min`, edits };
}

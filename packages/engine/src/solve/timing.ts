import { entry, sum } from '../base/lists.ts';
import { steppedDrain } from '../formulas/drain.ts';
import { safeQuotaRate } from '../formulas/quota.ts';
import { type RampStep, rampSchedule } from '../formulas/ramp.ts';
import { throughputOf } from '../formulas/sizing.ts';
import { smallBucket } from '../judge/limit-edits.ts';
import { SERVICE_LIMITS } from '../limits.ts';
import type { Model } from '../model/model.ts';
import { governorConstants } from '../model/resolve.ts';
import { setupOf } from '../model/setup.ts';
import { firstDueAt } from '../model/sources.ts';
import type { Plan } from '../plan/schema.ts';
import { grownRate } from '../policy/governor.ts';
import { type GovernorConstants, profilesToHold } from '../policy/profiles.ts';
import { RAMP_RULE, rampCeiling } from '../policy/ramp-rule.ts';
import { firstDispatch } from './limit-planner.ts';
import { demandsOf } from './load.ts';
import type { Attempt } from './search.ts';
import { Snapshot } from './snapshot.ts';
import type { Timing } from './solution.ts';

const SERVICE_MAXIMUM = {
  maxDispatchesPerSecond: SERVICE_LIMITS.dispatchesPerSecond,
  maxConcurrentDispatches: SERVICE_LIMITS.concurrentDispatches,
};

/** Past this, a ramp slowed by the user's own assumptions is taken as complete, which keeps the bound a bound. */
const MOST_INTERVALS = 2000;

/** What is left for a queue entry from some moment on, in attempts. */
type Outstanding = { from: number; work: number; arriving: number };

/** A queue entry or a target, as a limit on how soon the work can be done. */
export interface Bound {
  kind: 'queue' | 'target';
  index: number;
  /** Requests or attempts per second at the very most. */
  capacity: number;
  soonest: number;
}

/** Under a quota, the rate has to leave room for the buckets, which the API sets and we cannot. */
function usableRate(model: Model, when: Snapshot, target: number): number {
  const { capacity } = when.target(target);
  const users = model.queues.flatMap(({ count }, queue) =>
    when.requests(queue).get(target) ? [{ queue, count }] : [],
  );
  const [only] = users;
  if (capacity.kind !== 'quota' || !only || users.length > 1) return when.capacity(target);
  const callsPerTask = when.requests(only.queue).get(target) ?? 1;
  const safe = safeQuotaRate({
    ...capacity,
    callsPerTask,
    queues: only.count,
    burst: smallBucket(entry(setupOf(model).queues, only.queue)),
  });
  return safe ? safe.rate * only.count * callsPerTask : when.capacity(target);
}

/** The highest rates that both 500/50/5 and the cold ramp of `queues` queues allow. With no constants they are warm. */
function fastestClimb(
  capacity: number,
  before: number,
  constants: GovernorConstants | null,
  queues: number,
): RampStep[] {
  if (!constants || !queues) return rampSchedule(capacity, rampCeiling(before));
  const { interval, startRate } = constants;
  const lag = Math.floor(RAMP_RULE.everySeconds / interval);
  const steps: RampStep[] = [];
  for (
    let enforced = startRate;
    (steps.at(-1)?.rate ?? 0) < capacity && steps.length < MOST_INTERVALS;
    enforced = grownRate(constants, enforced)
  ) {
    const allowed = rampCeiling(steps[steps.length - lag]?.rate ?? before);
    steps.push({ at: steps.length * interval, rate: Math.min(capacity, allowed, enforced * queues) });
  }
  return [...steps, { at: steps.length * interval, rate: capacity }];
}

/** Each queue and target on its own, climbing by 500/50/5 to its full capacity: no plan can beat the slowest. */
export function boundsOf(model: Model, outstanding: Outstanding[]): Bound[] {
  const snapshots = [
    ...new Set([0, ...model.changes.flatMap(({ kind, at }) => (kind === 'updateTarget' ? [at] : []))]),
  ].map((at) => new Snapshot(model, at));
  const last = new Snapshot(model, model.duration);
  const constants = governorConstants(model.plan, profilesToHold(model.plan.assumptions?.profile)[0]);
  const resumes = (queue: number, at: number): boolean =>
    model.changes.some((change) => change.kind === 'resume' && change.queue === queue && change.at === at);
  const queueCapacity = (queue: number): number =>
    entry(model.queues, queue).count *
    Math.max(...snapshots.map((when) => throughputOf(SERVICE_MAXIMUM, when.latency(when.queue(queue).target)).rate));
  const bound = (kind: Bound['kind'], index: number, weights: number[], most: number, before: number): Bound => {
    const total = (of: (queue: number) => number): number =>
      sum(weights.map((weight, queue) => (weight ? weight * of(queue) : 0)));
    const capacity = Math.min(most, total(queueCapacity));
    const work = total((queue) => entry(outstanding, queue).work);
    const from = Math.min(
      ...outstanding.map((left, queue) => (weights[queue] && left.work ? left.from : model.duration)),
    );
    const cold = model.queues.every(({ start }, queue) => !weights[queue] || start !== 'warm' || resumes(queue, from));
    const queues = total((queue) => entry(model.queues, queue).count);
    const steps = fastestClimb(
      capacity,
      from <= 2 * RAMP_RULE.everySeconds || !cold ? before : 0,
      cold ? constants : null,
      queues,
    );
    return {
      kind,
      index,
      capacity,
      soonest: work
        ? from +
          steppedDrain(
            work,
            steps,
            total((queue) => entry(outstanding, queue).arriving),
          ).seconds
        : 0,
    };
  };
  return [
    ...model.queues.map(({ before }, queue) =>
      bound(
        'queue',
        queue,
        model.queues.map((_, other) => +(other === queue)),
        Number.POSITIVE_INFINITY,
        before.dispatched,
      ),
    ),
    ...model.targets.map(({ before }, target) =>
      bound(
        'target',
        target,
        model.queues.map((_, queue) => last.requests(queue).get(target) ?? 0),
        Math.max(...snapshots.map((when) => usableRate(model, when, target))),
        before.requests,
      ),
    ),
  ];
}

/** Every attempt of the run, as if all of it were there from the first dispatch. */
export const wholeRun = (model: Model): Outstanding[] =>
  demandsOf(model).map(({ total }, queue) => ({ from: firstDispatch(model, queue), work: total, arriving: 0 }));

/** When a queue entry's first batch or burst falls due; 0 if it has a backlog, or neither. */
function firstBatch(model: Model, queue: number): number {
  const { sources, model: own } = entry(setupOf(model).queues, queue);
  const batches = sources.filter(({ fixedCount, impulses }) => fixedCount || impulses.length);
  return own.backlog || !batches.length ? 0 : Math.min(...batches.map(firstDueAt));
}

/** The backlog at each queue's last resume, with its traffic still arriving. */
function sinceResume({ trial: { model, runs } }: Attempt): Outstanding[] {
  const [{ recording }] = runs;
  return demandsOf(model).map(({ rate, work }, queue) => {
    const from = model.changes.findLast((change) => change.kind === 'resume' && change.queue === queue)?.at;
    const depth = from
      ? entry(recording.queues, queue).history.depth[Math.floor(from / recording.historyStep) - 1]
      : undefined;
    return {
      from: from ?? Math.max(firstDispatch(model, queue), firstBatch(model, queue)),
      work: depth ?? work,
      arriving: rate,
    };
  });
}

/** How soon a solved plan gets where it is going, beside the soonest that any plan could. */
export function timingOf(original: Plan, solved: Attempt): Timing | null {
  const { model, runs } = solved.trial;
  const { peakAt } = solved.candidate;
  const over = (milestone: Timing['milestone'], times: (number | null)[], bounds: number[]): Timing | undefined => {
    const known = times.filter((at) => at !== null);
    const soonestPossible = Math.max(0, ...bounds);
    if (known.length < times.length || !soonestPossible || !entry(known, 0)) return undefined;
    // A full bucket can beat the bound by a few tasks.
    return {
      milestone,
      at: entry(known, 0),
      earliest: Math.min(...known),
      latest: Math.max(...known),
      soonestPossible: Math.min(soonestPossible, ...known),
    };
  };
  const soonest = (outstanding: Outstanding[]): number[] => boundsOf(model, outstanding).map((bound) => bound.soonest);
  const lastDue = model.sources.map(({ segments, impulses, fixedCount, dueAt, scheduleDelay }) =>
    Math.max(dueAt, (impulses.at(-1)?.at ?? (fixedCount ? 0 : segments.at(-1)?.to) ?? 0) + scheduleDelay),
  );
  const peaks = demandsOf(model).map((_, queue) => {
    const own = model.sources.filter((source) => source.queue === queue && !source.fixedCount);
    const peak = sum(own.map(({ segments }) => segments.reduce((highest, { rate }) => Math.max(highest, rate), 0)));
    const start = Math.max(0, ...own.map(({ segments }) => segments[0]?.from ?? 0));
    return start + (rampSchedule(peak, rampCeiling(entry(model.queues, queue).before.created)).at(-1)?.at ?? 0);
  });
  const endless = lastDue.some((at) => at >= model.duration);
  return (
    (endless
      ? undefined
      : over(
          'finished',
          runs.map(({ result }) => result.finishedAt),
          [...soonest(wholeRun(model)), ...lastDue],
        )) ??
    (original.traffic?.some(({ kind }) => kind === 'trace') ? undefined : over('full-traffic', [peakAt], peaks)) ??
    over(
      'caught-up',
      runs.map(({ result }) => result.drainedAt),
      soonest(sinceResume(solved)),
    ) ??
    null
  );
}

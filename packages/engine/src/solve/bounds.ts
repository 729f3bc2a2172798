import { entry, maxOf, sum } from '../base/lists.ts';
import { steppedDrain } from '../formulas/drain.ts';
import { safeQuotaRate } from '../formulas/quota.ts';
import { type RampStep, rampSchedule } from '../formulas/ramp.ts';
import { throughputOf } from '../formulas/sizing.ts';
import { smallBucket } from '../judge/limit-edits.ts';
import { SERVICE_LIMITS } from '../limits.ts';
import type { Model } from '../model/model.ts';
import { governorConstants } from '../model/resolve.ts';
import { countUpTo, setupOf } from '../model/setup.ts';
import { maxDroppedOf } from '../plan/settings.ts';
import { grownRate } from '../policy/governor.ts';
import { type GovernorConstants, profilesToHold } from '../policy/profiles.ts';
import { RAMP_RULE, rampCeiling } from '../policy/ramp-rule.ts';
import { firstDispatch } from './limit-planner.ts';
import { demandsOf } from './load.ts';
import { Snapshot } from './snapshot.ts';

const SERVICE_MAXIMUM = {
  maxDispatchesPerSecond: SERVICE_LIMITS.dispatchesPerSecond,
  maxConcurrentDispatches: SERVICE_LIMITS.concurrentDispatches,
};

/** Past this, a ramp slowed by the user's own assumptions is taken as complete, which keeps the bound a bound. */
const MOST_INTERVALS = 2000;

/** What is left for a queue entry from some moment on, in attempts. */
export interface Outstanding {
  from: number;
  work: number;
  arriving: number;
  /** Set where the work is not done until it succeeds, so that attempts during an outage count for nothing. */
  mustSucceed?: boolean;
}

/** A queue entry, a target or the creations that handlers make in a queue entry, as a limit on how soon the work can be done. */
interface Bound {
  kind: 'queue' | 'target' | 'creations';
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

/** The lower of two schedules at every moment from 0 on. */
function lowerOf(first: RampStep[], second: RampStep[]): RampStep[] {
  const rateAt = (steps: RampStep[], at: number): number => steps[countUpTo(steps, at) - 1]?.rate ?? 0;
  const times = new Set([...first, ...second].map(({ at }) => Math.max(0, at)).sort((a, b) => a - b));
  return [...times].map((at) => ({ at, rate: Math.min(rateAt(first, at), rateAt(second, at)) }));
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
  const carries = (queue: number, when: Snapshot): number =>
    Math.min(
      entry(model.queues, queue).count * throughputOf(SERVICE_MAXIMUM, when.latency(when.queue(queue).target)).rate,
      ...[...when.requests(queue)].map(([target, each]) => when.capacity(target) / each),
    );
  const rerouted = model.changes.some(
    (change) =>
      change.kind === 'updateQueue' && change.settings.target !== entry(model.queues, change.queue).settings.target,
  );
  const isDown = (when: Snapshot, queue: number): boolean =>
    entry(outstanding, queue).mustSucceed === true && when.target(when.queue(queue).target).errorRate === 1;
  const capacities = model.queues.map((_, queue) => maxOf([...snapshots, last], (when) => carries(queue, when)));
  const queueCapacity = (queue: number): number => entry(capacities, queue);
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
    const climb = fastestClimb(
      capacity,
      from <= 2 * RAMP_RULE.everySeconds || !cold ? before : 0,
      cold ? constants : null,
      queues,
    );
    const ceilings = snapshots.map((when) => ({
      at: when.at - from,
      rate: total((queue) => (isDown(when, queue) ? 0 : carries(queue, when))),
    }));
    const steps = rerouted ? climb : lowerOf(climb, ceilings);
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
    ...[...new Set(model.targets.flatMap((_, target) => last.target(target).enqueues.map(({ queue }) => queue)))]
      .filter((child) => snapshots.length === 1 && !entry(model.plan.queues, child).interleaves)
      .map((child) =>
        bound(
          'creations',
          child,
          model.queues.map((_, queue) => last.creates(queue, child)),
          Number.POSITIVE_INFINITY,
          entry(model.queues, child).before.created,
        ),
      ),
  ];
}

/** Every attempt of the run, as if all of it were there from the first dispatch. */
export const allWork = (model: Model): Outstanding[] =>
  demandsOf(model).map(({ total }, queue) => ({
    from: firstDispatch(model, queue),
    work: total,
    arriving: 0,
    mustSucceed: maxDroppedOf(model.plan) === 0,
  }));

import { entry } from '../../base/lists.ts';
import { sizeInstances } from '../../formulas/sizing.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import { during, requestsTo, staircaseFor } from '../breaches.ts';
import { Snapshot } from '../snapshot.ts';
import type { Strategy } from '../strategy.ts';
import type { Trial } from '../trial.ts';
import { allowed, type Move } from './move.ts';

const UTILIZATIONS = [0.9, 0.75, 0.55, 0.35, 0.15];
const BRIEF = 10;

function awaitInstances(strategy: Strategy, trial: Trial, target: number, from: number): boolean {
  const { model, runs } = trial;
  const snapshot = new Snapshot(model, from);
  const { capacity } = snapshot.target(target);
  const near = (key: 'instances' | 'busy' | 'waiting'): number[] =>
    runs.flatMap(({ recording }) =>
      during(entry(recording.targets, target).history[key], recording.historyStep, from, from + 60, 0),
    );
  if (capacity.kind !== 'autoscaled' || Math.min(...near('instances')) >= capacity.maxInstances) return false;
  if (allowed(model, 'minInstances') && capacity.minInstances < capacity.maxInstances) {
    const needed = sizeInstances(Math.max(...near('busy')), capacity.concurrencyPerInstance).full;
    strategy.minInstances.set(target, Math.min(capacity.maxInstances, Math.max(needed, capacity.minInstances * 2, 1)));
    return true;
  }
  const oneInstance = capacity.concurrencyPerInstance / snapshot.latency(target);
  const own = strategy.staircases.find(({ forScaleOut, subject }) => forScaleOut && subject.indexes[0] === target);
  if (own) {
    own.first = own.others + (own.first - own.others) / 4;
    return own.first - own.others > oneInstance / 100;
  }
  const ready = Math.max(
    1,
    Math.min(...near('instances')),
    capacity.scaleOut * Math.max(0, capacity.maxWait - capacity.startup),
  );
  const staircase = staircaseFor(
    trial,
    requestsTo(model, target),
    from + 10,
    Math.min(RAMP_RULE.startRate, oneInstance * ready) / 2,
  );
  if (staircase)
    strategy.staircases.push({ ...staircase, first: staircase.first + staircase.others, forScaleOut: true });
  return staircase !== undefined;
}

/** An overload that is over at once comes from full buckets, which a lower rate does not shrink. */
function tameBursts({ sized, tamed }: Strategy, { model, runs }: Trial, target: number, from: number): boolean {
  if (runs.some(({ recording }) => (entry(recording.targets, target).overload?.to ?? 0) > from + BRIEF)) return false;
  const snapshot = new Snapshot(model, from);
  const senders = [...sized.keys()].filter((queue) => !tamed.has(queue) && snapshot.requests(queue).has(target));
  for (const queue of senders) tamed.add(queue);
  return senders.length > 0;
}

export const easeTargets: Move = (strategy, trial) =>
  trial.model.targets
    .map((_, target) => {
      const from = Math.min(
        ...trial.runs.map(
          ({ recording }) => entry(recording.targets, target).overload?.from ?? Number.POSITIVE_INFINITY,
        ),
      );
      const overloaded = Number.isFinite(from);
      if (!overloaded && !trial.doubted.includes(target)) return false;
      if (overloaded && awaitInstances(strategy, trial, target, from)) return true;
      if (overloaded && tameBursts(strategy, trial, target, from)) return true;
      const lower = UTILIZATIONS.find((share) => share < (strategy.utilization.get(target) ?? 1));
      if (lower) strategy.utilization.set(target, lower);
      return lower !== undefined;
    })
    .includes(true);

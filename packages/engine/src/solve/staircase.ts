import { entry, sum } from '../base/lists.ts';
import { typeableBelow } from '../formulas/rounding.ts';
import type { Model } from '../model/model.ts';
import { AUTOSCALER } from '../policy/autoscaler.ts';
import { RAMP_RULE } from '../policy/ramp-rule.ts';
import { type Demand, divideRate } from './load.ts';
import { Snapshot } from './snapshot.ts';
import type { Staircase, Subject } from './strategy.ts';

/** From 500/s, more than enough to reach any rate that a plan can hold. */
const MOST_STEPS = 40;

/** How much one attempt of a queue adds to a subject's count. */
export function weightOn({ kind, indexes }: Subject, snapshot: Snapshot, queue: number): number {
  if (kind === 'dispatches') return indexes.includes(queue) ? 1 : 0;
  return sum(
    indexes.map((index) =>
      kind === 'requests' ? (snapshot.requests(queue).get(index) ?? 0) : snapshot.creates(queue, index),
    ),
  );
}

/** An autoscaler adds its headroom once it has seen a minute of the new load. */
export const stepTime = ({ at, holds, forScaleOut }: Staircase, step: number): number =>
  at + step * (forScaleOut ? AUTOSCALER.shortWindow : RAMP_RULE.everySeconds) + sum(holds.slice(0, step));

/** A whole number where that costs under 1%, since a person types these. */
function roundRate(rate: number): number {
  const rounded = typeableBelow(rate);
  return rate - Math.floor(rounded) <= rate / 150 ? Math.floor(rounded) : rounded;
}

/**
 * Each step's time, and the rate of each of the staircase's queues: Infinity once it needs no limit of its own.
 * A step is 50% above the rounded step before it, so the schedule uses none of the rule's tolerance.
 * `most` gives the attempts per second that a queue entry could make without the staircase.
 */
export function stepsOf(
  staircase: Staircase,
  model: Model,
  demands: Demand[],
  most: (queue: number) => number,
): { at: number; rates: number[] }[] {
  const { subject, queues, others, needlessFrom = Number.POSITIVE_INFINITY } = staircase;
  const steps: { at: number; rates: number[] }[] = [];
  let level = staircase.first;
  for (let step = 0; step < MOST_STEPS; step++) {
    const at = stepTime(staircase, step);
    if (step > 0 && at >= needlessFrom) break;
    // The heavier of the loads at either end of the step, since a release may land within it.
    const ends = [new Snapshot(model, at), new Snapshot(model, stepTime(staircase, step + 1) - 1)];
    const claims = queues.map((queue) => ({
      ...entry(demands, queue),
      weight: Math.max(...ends.map((end) => weightOn(subject, end, queue))),
      most: most(queue),
    }));
    const shares = divideRate(Math.max(level - others, level / 100), claims);
    const rates = claims.map((claim, i) =>
      entry(shares, i) >= claim.most * (1 - 1e-6)
        ? Number.POSITIVE_INFINITY
        : roundRate(entry(shares, i) / entry(model.queues, entry(queues, i)).count),
    );
    if (!rates.some(Number.isFinite)) break;
    steps.push({ at, rates });
    if (staircase.flat) return steps;
    const carried = claims.map(
      (claim, i) => claim.weight * Math.min(claim.most, entry(rates, i) * entry(model.queues, entry(queues, i)).count),
    );
    level = (others + sum(carried)) * (1 + RAMP_RULE.growth);
  }
  return [...steps, { at: stepTime(staircase, steps.length), rates: queues.map(() => Number.POSITIVE_INFINITY) }];
}

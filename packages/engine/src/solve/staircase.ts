import { entry, highest, sum } from '../base/lists.ts';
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

/** From `at` on, the rate of each of a staircase's queues: Infinity once it needs no limit of its own. */
export interface Step {
  at: number;
  rates: number[];
}

/** A staircase, as far as it has been worked out. */
interface Climb {
  staircase: Staircase;
  steps: Step[];
  /** What each queue entry adds to the subject per attempt, on the last step. */
  weights: number[];
  done: boolean;
}

const nextAt = ({ staircase, steps }: Climb): number => stepTime(staircase, steps.length);

/** The lowest rate to which any of the staircases holds a queue at `at`. */
function rateAt(climbs: Climb[], queue: number, at: number): number {
  return Math.min(
    ...climbs.map(
      ({ staircase, steps }) =>
        steps.findLast((step) => step.at <= at)?.rates[staircase.queues.indexOf(queue)] ?? Number.POSITIVE_INFINITY,
    ),
  );
}

/**
 * The steps of each staircase. A step is 50% above what the rounded step before it carried, so the schedule uses none
 * of the rule's tolerance. They are worked out together, since one may hold a queue below what another allows it.
 * `most` gives the attempts per second that a queue entry could make without them.
 */
export function stepsOf(
  staircases: Staircase[],
  model: Model,
  demands: Demand[],
  most: (queue: number) => number,
): Step[][] {
  const climbs = staircases.map((staircase): Climb => ({ staircase, steps: [], weights: [], done: false }));
  const forTheRule = climbs.filter(({ staircase }) => !staircase.forScaleOut);
  const countOf = (queue: number): number => entry(model.queues, queue).count;

  const levelOf = (climb: Climb): number => {
    const { first, others, queues, forScaleOut } = climb.staircase;
    if (!climb.steps.length) return first;
    const midway = (entry(climb.steps, climb.steps.length - 1).at + nextAt(climb)) / 2;
    const rateOf = (queue: number): number => rateAt(forScaleOut ? [climb] : forTheRule, queue, midway);
    const carried = queues.map(
      (queue, i) => entry(climb.weights, i) * Math.min(most(queue), rateOf(queue) * countOf(queue)),
    );
    return Math.max(first, (others + sum(carried)) * (1 + RAMP_RULE.growth));
  };

  const addStep = (climb: Climb): void => {
    const { staircase, steps } = climb;
    const { subject, queues, others, needlessFrom = Number.POSITIVE_INFINITY } = staircase;
    const [at, level] = [nextAt(climb), levelOf(climb)];
    const last = steps.length === MOST_STEPS || (steps.length > 0 && at >= needlessFrom);
    // The heavier of the loads at either end of the step, since a release may land within it.
    const ends = [new Snapshot(model, at), new Snapshot(model, stepTime(staircase, steps.length + 1) - 1)];
    const claims = queues.map((queue) => ({
      ...entry(demands, queue),
      weight: Math.max(...ends.map((end) => weightOn(subject, end, queue))),
      most: most(queue),
    }));
    const shares = divideRate(Math.max(level - others, level / 100), claims);
    const rates = claims.map((claim, i) =>
      last || entry(shares, i) >= claim.most * (1 - 1e-6)
        ? Number.POSITIVE_INFINITY
        : roundRate(entry(shares, i) / countOf(entry(queues, i))),
    );
    steps.push({ at, rates });
    climb.weights = claims.map(({ weight }) => weight);
    climb.done = Boolean(staircase.flat) || !rates.some(Number.isFinite);
  };

  const earliest = (): Climb | undefined =>
    highest(
      climbs.filter(({ done }) => !done),
      (climb) => -nextAt(climb),
    );
  for (let climb = earliest(); climb; climb = earliest()) addStep(climb);
  return climbs.map(({ steps }) => steps);
}

import { entry, sum, sumOf } from '../base/lists.ts';
import { shareOut } from '../formulas/share.ts';
import type { Model } from '../model/model.ts';
import { setupOf } from '../model/setup.ts';
import { sourceTasks } from '../model/sources.ts';
import { usualAttempts } from '../policy/retry.ts';
import { Snapshot } from './snapshot.ts';

/** What a queue entry is asked to do, in attempts: a rate that keeps coming, and work that only has to get done. */
export interface Demand {
  rate: number;
  work: number;
  /** The rate to keep up with in the long run: `rate`, and the mean of bursts that recur. */
  mean: number;
  /** Every attempt of the run. */
  total: number;
}

/** Rounds of handlers creating tasks that are followed; a cycle is cut off there. */
const GENERATIONS = 4;

function ownDemand(model: Model, queue: number): Demand {
  const { backlog } = entry(model.queues, queue);
  const { sources } = entry(setupOf(model).queues, queue);
  const flowing = sources.filter(({ fixedCount }) => !fixedCount);
  const edges = flowing.flatMap(({ segments }) =>
    segments.flatMap(({ from, to, rate }) => [
      { at: from, rate },
      { at: to, rate: -rate },
    ]),
  );
  let [now, peak] = [0, 0];
  for (const { rate } of edges.sort((a, b) => a.at - b.at || a.rate - b.rate)) {
    now += rate;
    peak = Math.max(peak, now);
  }
  const batches = sum(
    sources.map((source) =>
      source.fixedCount ? sourceTasks(source) + source.cutOff : (source.impulses[0]?.tasks ?? 0),
    ),
  );
  const recurring = sumOf(sources, ({ impulses: [first, second] }) =>
    first && second ? first.tasks / (second.at - first.at) : 0,
  );
  return {
    rate: peak,
    mean: peak + recurring,
    work: backlog + batches,
    total: backlog + sum(sources.map((source) => sourceTasks(source) + source.cutOff)),
  };
}

export function demandsOf(model: Model): Demand[] {
  const snapshot = new Snapshot(model, 0);
  const own = model.queues.map((_, queue) => ownDemand(model, queue));
  const parents = model.queues.flatMap((_, queue) =>
    [...snapshot.requests(queue).keys()].some((target) => snapshot.target(target).enqueues.length) ? [queue] : [],
  );
  let tasks = own;
  for (let round = 0; round < GENERATIONS && parents.length; round++) {
    const earlier = tasks;
    tasks = own.map((demand, child) => {
      const inherited = (key: keyof Demand): number =>
        demand[key] + sum(parents.map((parent) => entry(earlier, parent)[key] * snapshot.creates(parent, child)));
      return { rate: inherited('rate'), mean: inherited('mean'), work: inherited('work'), total: inherited('total') };
    });
  }
  return tasks.map(({ rate, mean, work, total }, queue) => {
    const { settings } = entry(model.queues, queue);
    const attempts = usualAttempts(entry(model.targets, settings.target).settings.errorRate);
    return { rate: rate * attempts, mean: mean * attempts, work: work * attempts, total: total * attempts };
  });
}

/** A queue's claim on something shared. Each of its attempts uses `weight` of it, and it can make `most` a second. */
export interface Claim extends Demand {
  weight: number;
  most: number;
}

/** Room above a rate for chance arrivals and retries. */
export const HEADROOM = 1.25;

/**
 * Divides a budget per second into attempts per second. Traffic that keeps coming is served first, and the rest goes
 * to work in proportion, so that every queue finishes together and none leaves its share unused.
 */
export function divideRate(budget: number, claims: Claim[], headroom = HEADROOM): number[] {
  const fits = sumOf(claims, ({ rate, weight }) => rate * headroom * weight) < budget;
  const anyWork = claims.some(({ work }) => work > 0);
  return shareOut(
    budget,
    claims.map(({ rate, work, total, most, weight }) => {
      if (!anyWork) return { least: 0, pull: rate || 1e-3, most, weight };
      return fits
        ? { least: rate * headroom, pull: Math.max(work, total * 1e-3, 1), most, weight }
        : { least: 0, pull: Math.max(total, 1), most, weight };
    }),
  );
}

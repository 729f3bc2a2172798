import type { Model, QueueSettings, TargetSettings } from '../model/model.ts';
import { sourceTasks } from '../model/sources.ts';
import { meanLatency } from '../policy/latency.ts';

/** Reads an entry that the model's own indexes guarantee. */
export function entry<Item>(items: readonly Item[], index: number): Item {
  const item = items[index];
  if (item === undefined) throw new RangeError(`No entry ${index}`);
  return item;
}

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** The settings in force at one moment, and the load that one attempt of each queue puts on the rest. */
export class Snapshot {
  readonly queues: QueueSettings[];
  readonly targets: TargetSettings[];
  private readonly reach = new Map<number, Map<number, number>>();

  constructor(model: Model, at: number) {
    this.queues = model.queues.map(({ settings }) => settings);
    this.targets = model.targets.map(({ settings }) => settings);
    for (const change of model.changes) {
      if (change.at > at) break;
      if (change.kind === 'updateTarget') this.targets[change.target] = change.settings;
      if (change.kind === 'updateQueue') this.queues[change.queue] = change.settings;
    }
  }

  /** The mean time for which a request holds a slot of the target. */
  latency(target: number): number {
    const { latency, timeout } = entry(this.targets, target);
    return meanLatency(latency, timeout);
  }

  /** By target: the requests that one attempt causes. */
  requests(queue: number): Map<number, number> {
    return this.requestsFrom(entry(this.queues, queue).target);
  }

  /** The tasks that one attempt creates in another queue. */
  creates(queue: number, child: number): number {
    const perRequest = (target: number): number =>
      sum(entry(this.targets, target).enqueues.map((fan) => (fan.queue === child ? fan.perTask : 0)));
    return sum([...this.requests(queue)].map(([target, requests]) => requests * perRequest(target)));
  }

  private requestsFrom(target: number): Map<number, number> {
    const known = this.reach.get(target);
    if (known) return known;
    const requests = new Map([[target, 1]]);
    for (const call of entry(this.targets, target).calls) {
      for (const [callee, each] of this.requestsFrom(call.target))
        requests.set(callee, (requests.get(callee) ?? 0) + each * call.perRequest);
    }
    this.reach.set(target, requests);
    return requests;
  }
}

/** What a queue entry is asked to do, in attempts: a rate that keeps coming, and work that only has to get done. */
export interface Demand {
  rate: number;
  work: number;
  /** Every attempt of the run. */
  total: number;
}

/** Rounds of handlers creating tasks that are followed; a cycle is cut off there. */
const GENERATIONS = 4;
/** An outage is no guide to the usual share of failures. */
const MOST_FAILURES = 0.9;

function ownDemand(model: Model, queue: number): Demand {
  const { backlog } = entry(model.queues, queue);
  const sources = model.sources.filter((source) => source.queue === queue);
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
  return {
    rate: peak,
    work: backlog + batches,
    total: backlog + sum(sources.map((source) => sourceTasks(source) + source.cutOff)),
  };
}

export function demandsOf(model: Model): Demand[] {
  const snapshot = new Snapshot(model, 0);
  const own = model.queues.map((_, queue) => ownDemand(model, queue));
  const parents = model.queues.flatMap((_, queue) =>
    [...snapshot.requests(queue).keys()].some((target) => entry(snapshot.targets, target).enqueues.length)
      ? [queue]
      : [],
  );
  let tasks = own;
  for (let round = 0; round < GENERATIONS && parents.length; round++) {
    const earlier = tasks;
    tasks = own.map((demand, child) => {
      const inherited = (key: keyof Demand): number =>
        demand[key] + sum(parents.map((parent) => entry(earlier, parent)[key] * snapshot.creates(parent, child)));
      return { rate: inherited('rate'), work: inherited('work'), total: inherited('total') };
    });
  }
  return tasks.map(({ rate, work, total }, queue) => {
    const { errorRate } = entry(model.targets, entry(model.queues, queue).settings.target).settings;
    const attempts = errorRate > MOST_FAILURES ? 1 : 1 / (1 - errorRate);
    return { rate: rate * attempts, work: work * attempts, total: total * attempts };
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
export function shareOut(budget: number, claims: Claim[], headroom = HEADROOM): number[] {
  const fits = sum(claims.map(({ rate, weight }) => rate * headroom * weight)) < budget;
  const anyWork = claims.some(({ work }) => work > 0);
  const at = (scale: number): number[] =>
    claims.map(({ rate, work, total, most }) => {
      if (!anyWork) return Math.min(most, scale * (rate || 1e-3));
      return Math.min(
        most,
        fits ? rate * headroom + scale * Math.max(work, total * 1e-3, 1) : scale * Math.max(total, 1),
      );
    });
  let [low, high] = [1e-15, 1e12];
  for (let round = 0; round < 50; round++) {
    const scale = Math.sqrt(low * high);
    if (sum(at(scale).map((rate, i) => rate * entry(claims, i).weight)) > budget) high = scale;
    else low = scale;
  }
  return at(low).map((rate) => Number(rate.toPrecision(9)));
}

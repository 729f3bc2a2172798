import { seconds } from '../base/duration.ts';
import { entry, highest, sum, sumOf } from '../base/lists.ts';
import { SERVICE_LIMITS } from '../limits.ts';
import type { Model } from '../model/model.ts';
import type { Plan, PlanQueue, PlanTraffic } from '../plan/schema.ts';
import { maxRejectedShareOf } from '../plan/settings.ts';
import type { ProfileRun } from '../simulate/simulate.ts';
import { Snapshot } from './snapshot.ts';

/** Enough to tell 0.8% of refusals from 1%, and about what the exact driver does in the time of ten flow runs. */
const REQUESTS = 100_000;
const LONGEST = 600;
/** Flow gives the mean share refused, and the worst five minutes of a real run lie above it. */
const NEARLY = 0.75;
/** Below this part of the allowed share, flow's error cannot matter. */
const NEGLIGIBLE = 0.05;
/** Queues of one rate keep the phases that the seed gave them. Rates this far apart drift through all phases. */
const RATE_SPREAD = 0.2;
const MOST_RATES = 50;

function worstShare({ recording }: ProfileRun, target: number): number {
  const { worstRefusals } = entry(recording.targets, target);
  return worstRefusals ? worstRefusals.rejected / worstRefusals.requests : 0;
}

export const nearlyOverloads = ({ plan, targets }: Model, runs: ProfileRun[]): boolean =>
  runs.some((run) => targets.some((_, target) => worstShare(run, target) > maxRejectedShareOf(plan) * NEARLY));

/** A moment of ordinary load among those with refusals, up to a target's worst five minutes: neither a burst nor the tail. */
function troubledMoment({ recording }: ProfileRun, target: number): number {
  const { history, worstRefusals: { from = 0, to = 0 } = {} } = entry(recording.targets, target);
  const step = recording.historyStep;
  const points = history.requests
    .map((requests, i) => ({ at: (i + 0.5) * step, requests, rejected: entry(history.rejected, i) }))
    .filter(({ at, rejected }) => rejected > 0 && at > 2 * from - to - step && at < to + step)
    .sort((a, b) => a.requests - b.requests);
  return points[Math.floor(points.length * 0.75)]?.at ?? from;
}

interface FrozenLoad {
  queue: number;
  queues: PlanQueue[];
  traffic: PlanTraffic[];
  /** Attempts per second, over the whole group. */
  rate: number;
}

/** A queue entry as it was at one moment of a run, going on like that for good. */
function frozen(model: Model, run: ProfileRun, queue: number, snapshot: Snapshot): FrozenLoad {
  const { at } = snapshot;
  const { history, measured } = entry(run.recording.queues, queue);
  const { count } = measured;
  const now = (series: number[]): number => (series[Math.floor(at / run.recording.historyStep)] ?? 0) / count;
  const cause = measured.limitedBy.find(({ to }) => to > at)?.cause;
  const target = entry(model.targets, snapshot.queue(queue).target).id;
  const rate = now(history.dispatched);
  const limits = {
    maxDispatchesPerSecond: now(history.configured),
    maxConcurrentDispatches: Math.round(now(history.slots)),
  };
  const parts = rate > 0 ? Math.min(count, MOST_RATES) : 0;
  const queues = Array.from({ length: parts }, (_, i): PlanQueue => {
    const size = Math.floor(count / parts) + +(i < count % parts);
    const own = rate * (1 + RATE_SPREAD * ((i + 0.5) / parts - 0.5));
    const paced = { maxDispatchesPerSecond: Math.min(SERVICE_LIMITS.dispatchesPerSecond, own), maxBurstSize: 1 };
    return {
      id: `q${queue}-${i}-part`,
      count: size,
      target,
      start: 'warm',
      backlog: cause === 'demand' ? 0 : Math.ceil(2 * rate * size * LONGEST),
      rateLimits: cause === 'demand' || cause === 'concurrency' ? limits : { ...limits, ...paced },
    };
  });
  const traffic = queues.flatMap(({ id, count: size = 1 }): PlanTraffic[] =>
    cause === 'demand' ? [{ kind: 'steady', queue: id, rate: rate * size }] : [],
  );
  return { queue, queues, traffic, rate: rate * count };
}

/**
 * Flow's estimate of what a full target refuses by chance can be half the true figure. This is a plan small enough for
 * the exact driver, which holds the load of the target's worst moment steady. Undefined where nothing is left to chance.
 */
export function excerptFor(model: Model, runs: ProfileRun[], target: number): Plan | undefined {
  const { plan } = model;
  const run = highest(runs, (each) => worstShare(each, target));
  if (!run || worstShare(run, target) <= maxRejectedShareOf(plan) * NEGLIGIBLE) return undefined;
  const at = troubledMoment(run, target);
  const snapshot = new Snapshot(model, at);
  const senders = [...model.queues.keys()].filter((queue) => snapshot.requests(queue).has(target));
  // A group's history does not say what each of its parts did.
  if (
    snapshot.target(target).capacity.kind !== 'concurrency' ||
    senders.some((queue) => entry(model.queues, queue).lanes.length > 1)
  )
    return undefined;
  const loads = senders.map((queue) => frozen(model, run, queue, snapshot));
  const requests = sumOf(loads, ({ queue, rate }) => rate * sum([...snapshot.requests(queue).values()]));
  if (!requests) return undefined;
  const releases = (plan.events ?? [])
    .flatMap((event) => (event.kind === 'updateTarget' ? [event] : []))
    .filter((event) => seconds(event.at) <= at && at < seconds(event.until ?? model.duration))
    .sort((a, b) => seconds(a.at) - seconds(b.at));
  return {
    version: plan.version,
    seed: plan.seed,
    duration: Math.ceil(Math.min(LONGEST, Math.max(REQUESTS / requests, 10 * snapshot.latency(target)))),
    queues: loads.flatMap(({ queues }) => queues),
    // The tasks that handlers create are in the loads already.
    targets: plan.targets.map((each) => ({ ...each, enqueues: [] })),
    traffic: loads.flatMap(({ traffic }) => traffic),
    events: releases.map(({ kind, target, set }) => ({ kind, at: 0, target, set: { ...set, enqueues: [] } })),
    objectives: { maxRejectedShare: maxRejectedShareOf(plan) * NEARLY },
    assumptions: { profile: 'off' },
  };
}

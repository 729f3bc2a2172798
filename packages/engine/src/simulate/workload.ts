import type { Model, QueueSettings, TargetSettings } from '../model/model.ts';
import { segmentTasks, sourceTasks } from '../model/sources.ts';
import { meanLatency, shareSlowerThan } from '../policy/latency.ts';
import { backoff, givesUp } from '../policy/retry.ts';
import { completeRetryConfig, type RetryConfig } from '../policy/settings.ts';

/** A rough count of what a plan makes happen, without running it. */
interface Workload {
  /** Attempts, and the calls that their handlers make. */
  attempts: number;
  /** Tasks that arrive one at a time. */
  arrivals: number;
}

/** Enough for tasks to travel down any real chain of handlers. What still grows after that is a cycle. */
const ROUNDS = 24;
const LONGEST_LADDER = 200;
/** A queue that is refused slows down, so that at least this share of its attempts gets in. */
const LEAST_ADMITTED = 0.4;

interface Phase {
  settings: TargetSettings;
  seconds: number;
}

interface QueueLoad {
  tasks: number;
  /** The most attempts that the rate limits allow in the run. */
  ceiling: number;
  attemptsPerTask: number;
  target: number;
}

function phasesOf({ targets, changes, duration }: Model): Phase[][] {
  const phases = targets.map(({ settings }) => [{ settings, seconds: duration }]);
  for (const change of changes) {
    if (change.kind !== 'updateTarget') continue;
    const own = phases[change.target] ?? [];
    const last = own.at(-1);
    if (last) last.seconds -= duration - change.at;
    own.push({ settings: change.settings, seconds: duration - change.at });
  }
  return phases;
}

/** The attempts of a task that always fails, within `seconds`. */
function ladderLength(config: RetryConfig, latency: number, seconds: number): number {
  let age = latency;
  for (let attempts = 1; attempts < LONGEST_LADDER; attempts++) {
    if (givesUp(config, attempts, age)) return attempts;
    age += backoff(config, attempts) + latency;
    if (age > seconds) return attempts;
  }
  const cycle = backoff(config, LONGEST_LADDER) + latency;
  const allowed = Math.max(config.maxAttempts, config.maxRetryDuration / cycle);
  return Math.min(LONGEST_LADDER + (seconds - age) / cycle, allowed > 0 ? allowed : Number.POSITIVE_INFINITY);
}

function refusesAbove({ capacity, latency, timeout }: TargetSettings): number {
  if (capacity.kind === 'quota') return capacity.requests / capacity.per;
  if (capacity.kind === 'concurrency') return capacity.limit / meanLatency(latency, timeout);
  if (capacity.kind !== 'autoscaled') return Number.POSITIVE_INFINITY;
  return (capacity.maxInstances * capacity.concurrencyPerInstance) / meanLatency(latency, timeout);
}

function attemptsIn({ settings, seconds }: Phase, queue: QueueSettings, config: RetryConfig, rate: number): number {
  const limit = Math.min(settings.timeout, queue.dispatchDeadline);
  const admitted = Math.max(LEAST_ADMITTED, Math.min(1, refusesAbove(settings) / Math.max(rate, 1e-9)));
  const succeeds = admitted * (1 - settings.errorRate) * (1 - shareSlowerThan(settings.latency, limit));
  if (succeeds === 1 && !settings.poisonRate) return 1;
  const most = ladderLength(config, meanLatency(settings.latency, limit), seconds);
  return settings.poisonRate * most + (1 - settings.poisonRate) * Math.min(most, 1 / succeeds);
}

function loadsOf(model: Model, phases: Phase[][]): QueueLoad[] {
  const { duration } = model;
  return model.queues.map(({ settings, backlog, count }, index) => {
    const sources = model.sources.filter(({ queue }) => queue === index);
    const limits = model.changes
      .flatMap((change) => (change.kind === 'updateQueue' && change.queue === index ? [change.settings] : []))
      .concat(settings)
      .map(({ rateLimits }) => rateLimits);
    const rate = count * limits.reduce((most, limit) => Math.max(most, limit.maxDispatchesPerSecond), 0);
    const tasks = sources.reduce((sum, source) => sum + sourceTasks(source), backlog);
    const atOnce = backlog > 0 || sources.some(({ impulses }) => impulses.length > 0);
    const offered = atOnce ? rate : Math.min(rate, tasks / duration);
    const config = completeRetryConfig(sources[0]?.retryConfig, settings.retryConfig);
    return {
      tasks,
      ceiling: rate * duration + count * settings.rateLimits.maxBurstSize,
      attemptsPerTask: (phases[settings.target] ?? []).reduce(
        (sum, phase) => sum + (attemptsIn(phase, settings, config, offered) * phase.seconds) / duration,
        0,
      ),
      target: settings.target,
    };
  });
}

export function workloadOf(model: Model): Workload {
  const phases = phasesOf(model);
  const loads = loadsOf(model, phases);
  const add = (counts: number[], index: number, count: number): void => {
    counts[index] = (counts[index] ?? 0) + count;
  };
  let requests = model.targets.map(() => 0);
  let completed = requests;
  let total = 0;
  let growth = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const tasks = loads.map((load) => load.tasks);
    const [nextRequests, nextCompleted] = [requests.map(() => 0), requests.map(() => 0)];
    for (const [target, own] of phases.entries()) {
      for (const { settings, seconds } of own) {
        const share = seconds / model.duration;
        for (const call of settings.calls) {
          add(nextRequests, call.target, (requests[target] ?? 0) * share * call.perRequest);
          add(nextCompleted, call.target, (completed[target] ?? 0) * share * call.perRequest);
        }
        for (const { queue, perTask } of settings.enqueues)
          add(tasks, queue, (completed[target] ?? 0) * share * perTask);
      }
    }
    for (const [i, { target, ceiling, attemptsPerTask }] of loads.entries()) {
      add(nextRequests, target, Math.min(ceiling, (tasks[i] ?? 0) * attemptsPerTask));
      add(nextCompleted, target, Math.min(ceiling, tasks[i] ?? 0));
    }
    [requests, completed] = [nextRequests, nextCompleted];
    growth = requests.reduce((sum, count) => sum + count, 0) - total;
    total += growth;
    if (growth < 0.5) break;
  }
  return {
    attempts: growth < 0.5 ? total : loads.reduce((sum, { ceiling }) => sum + ceiling, total),
    arrivals: model.sources.flatMap(({ segments }) => segments).reduce((sum, part) => sum + segmentTasks(part), 0),
  };
}

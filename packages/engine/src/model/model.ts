import type { Problem } from '../base/problem.ts';
import type { Plan } from '../plan/schema.ts';
import type { InstanceLimits } from '../policy/autoscaler.ts';
import type { Latency } from '../policy/latency.ts';
import type { RateLimits, RetryConfig } from '../policy/settings.ts';
import type { Platform } from '../policy/status.ts';

/** A plan ready to run: defaults filled in, times in seconds, IDs turned into indexes of `queues` and `targets`. */
export interface Model {
  plan: Plan;
  duration: number;
  seed: number;
  queues: QueueModel[];
  targets: TargetModel[];
  sources: Source[];
  /** In the order in which they apply. Those at or after `duration` are left out. */
  changes: Change[];
  notes: Problem[];
}

export interface QueueSettings {
  target: number;
  dispatchDeadline: number;
  rateLimits: RateLimits;
  retryConfig: RetryConfig;
}

/** Queues of a group that every event treats alike. A group without partial events has one lane. */
export interface Lane {
  first: number;
  count: number;
}

export interface QueueModel {
  id: string;
  count: number;
  start: 'cold' | 'warm' | 'paused';
  backlog: number;
  settings: QueueSettings;
  lanes: Lane[];
  /** What the whole group is taken to have carried before time 0, per second. */
  before: { created: number; dispatched: number };
  /** Present where CreateTask fails; `sources` then hold only the tasks that were accepted. */
  producer?: { lost: number; extraCalls: RateSegment[] };
}

export type Capacity =
  | { kind: 'unlimited' }
  | { kind: 'concurrency'; limit: number }
  | { kind: 'pool'; workers: number }
  | { kind: 'quota'; requests: number; per: number; retryAfter: boolean }
  | ({ kind: 'autoscaled'; maxWait: number; overflowStatus: number } & InstanceLimits);

export interface TargetSettings {
  latency: Latency;
  /** Infinity when the handler has none. Counts from the moment that the handler starts, not from arrival. */
  timeout: number;
  errorRate: number;
  errorStatus: number;
  /** Drawn at a task's first attempt. A poison task fails with `errorStatus` for as long as this is above 0. */
  poisonRate: number;
  capacity: Capacity;
  /** Made together when the handler starts. Its latency covers their normal time; their wait for a slot adds to it. */
  calls: { target: number; perRequest: number; failStatus: number }[];
  /** Created whenever the handler completes its work, even for an attempt that timed out, unless `named`. */
  enqueues: { queue: number; perTask: number; named: boolean }[];
}

export interface TargetModel {
  id: string;
  platform: Platform;
  settings: TargetSettings;
  /** What it is taken to have carried before time 0: requests per second, and how many were in flight. */
  before: { requests: number; busy: number };
}

export interface RateSegment {
  from: number;
  to: number;
  rate: number;
}

export interface Source {
  queue: number;
  /** Its index in the plan's `traffic`. A split makes two sources. */
  traffic: number;
  arrivals: 'poisson' | 'even';
  /** True for a batch: chance may move its tasks in time, but not change their number. */
  fixedCount: boolean;
  /** In time order, not overlapping, within the run, each with a rate above 0. */
  segments: RateSegment[];
  /** Tasks created at one instant, in time order. */
  impulses: { at: number; tasks: number }[];
  /** Tasks of a batch that would be created after the run ends. */
  cutOff: number;
  /** A task is due at `max(created + scheduleDelay, dueAt)`. */
  scheduleDelay: number;
  dueAt: number;
  retryConfig?: Partial<RetryConfig>;
}

export type QueueChange = { at: number; event: number; queue: number; lane: number } & (
  | { kind: 'pause' | 'resume' | 'purge' | 'recreate' }
  | { kind: 'updateQueue'; settings: QueueSettings }
);

export interface TargetChange {
  kind: 'updateTarget';
  at: number;
  event: number;
  target: number;
  settings: TargetSettings;
}

/** `event` indexes the plan's events; `settings` are complete, as they stand after the change. */
export type Change = QueueChange | TargetChange;

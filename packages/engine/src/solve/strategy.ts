import { HEADROOM } from './load.ts';

/** Something that 500/50/5 judges, and that the rates of some queues drive. */
export interface Subject {
  /** Also how it is named to the user, as in `the requests to "mailer"`. */
  name: string;
  kind: 'creations' | 'dispatches' | 'requests';
  /** Queue entries or, for requests, one target. */
  indexes: number[];
}

/** Steps of `maxDispatchesPerSecond` that take a subject up by 50% every five minutes. */
export interface Staircase {
  subject: Subject;
  at: number;
  /** The subject's whole rate on the first step, and the part of it that comes from elsewhere. */
  first: number;
  others: number;
  queues: number[];
  /** Seconds added to each step's five minutes. */
  holds: number[];
  /** No step is needed from then on: the next one restores the full rate. */
  needlessFrom?: number;
  /** Set where the first step is the only one, because traffic comes in surges that it can carry. */
  flat?: boolean;
  /** Set where the steps are for an autoscaler rather than for the rule. */
  forScaleOut?: boolean;
}

/** What the search has decided so far. A candidate plan follows from this and the user's plan alone. */
export interface Strategy {
  duration: number;
  /** Sets of queue entries whose traffic is spread to keep to the rule. */
  paced: number[][];
  /** 0 is as fast as the rule allows; each level above starts lower and climbs more slowly, to keep waits short. */
  gentleness: number;
  /** Queue entries whose limits are set: within what they had, raised to carry their traffic, or as high as is safe. */
  sized: Map<number, 'within' | 'enough' | 'highest'>;
  /** By target: the share of its capacity to use. */
  utilization: Map<number, number>;
  /** Traffic that shares a target with a backlog is kept this multiple of its rate. */
  headroom: number;
  staircases: Staircase[];
  /** By queue entry: the last span in which its slots held it back, for its queues to take turns at any spare ones. */
  turns: Map<number, { from: number; to: number }>;
  /** By queue entry: the rate that the governor lets each queue reach while its slots hold it back. */
  topRates: Map<number, number>;
  /** Queue entries that get no more slots than their rate fills, because their buckets overload a target. */
  tamed: Set<number>;
  /** By queue entry: how many times its retries have been made more patient. */
  patience: Map<number, number>;
  /** By queue entry: the longest backoff, where the tail of retries is what misses the finish. */
  longestBackoff: Map<number, number>;
  counts: Map<number, number>;
  minInstances: Map<number, number>;
}

export const firstStrategy = (duration: number): Strategy => ({
  duration,
  paced: [],
  gentleness: 0,
  sized: new Map(),
  utilization: new Map(),
  headroom: HEADROOM,
  staircases: [],
  turns: new Map(),
  topRates: new Map(),
  tamed: new Set(),
  patience: new Map(),
  longestBackoff: new Map(),
  counts: new Map(),
  minInstances: new Map(),
});

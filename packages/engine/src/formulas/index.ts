export { operationsCost, PRICING, type Usage } from './cost.ts';
export { coldRampSchedule, coldRampTime, type Drain, drainTime, steppedDrain } from './drain.ts';
export {
  DEPTH_METRIC_CAP,
  LOG_CONDITIONS,
  logFilter,
  logStatus,
  METRICS,
  QUEUE_RESOURCE,
  type QueueSelector,
} from './monitoring.ts';
export { type Quota, type QuotaRate, safeQuotaRate, worstWindow } from './quota.ts';
export { type RampStep, rampSchedule } from './ramp.ts';
export { type AttemptRange, attemptsForGoal, type Backoff, type RetryGoal, retryPolicyForGoal } from './retry-goal.ts';
export {
  type RetryAttempt,
  type RetryOutcome,
  type RetryTimeline,
  retryOutcome,
  retryTimeline,
} from './retry-timeline.ts';
export { typeableAbove, typeableBelow } from './rounding.ts';
export { inFlightAt, type Load, type QueueSizing, sizeInstances, sizeQueues, throughputOf } from './sizing.ts';
export {
  GOOGLE_SPLIT,
  type JudgedSplitStep,
  judgeSplit,
  SPLIT_PRECISION,
  type SplitOptions,
  type SplitPlatform,
  type SplitStep,
  splitTable,
} from './split.ts';
export { analyzeTaskNames, HASH_PREFIX_SCHEME, hashPrefixedName, type TaskNameAnalysis } from './task-names.ts';

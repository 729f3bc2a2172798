export const EXPORT_LIMITS = {
  /** Far more than a person can carry out; each step holds its own readings. */
  runbookSteps: 2000,
  /** Steps on queues times the queues that each names: 100 steps on 10,000 queues. */
  queuesNamed: 1_000_000,
  /** A source that changes its rate more often is one step, whose schedule the k6 export holds. */
  stepsPerSource: 60,
  /** The queue entries whose readings one step lists. */
  queuesPerStep: 6,
  /** Series points, over all queue entries and targets, from which readings and thresholds are taken. */
  forecastPoints: 100_000,
} as const;

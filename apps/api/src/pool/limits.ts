import { availableParallelism } from 'node:os';

export const POOL_LIMITS = {
  /** At least three, so that a quick edit need not wait behind a long exact run and a solve. */
  workers: Math.max(3, Math.min(8, availableParallelism())),
  /** Jobs that may wait for a worker. */
  maxWaiting: 32,
  /** Seconds from a job's arrival. */
  deadline: 300,
  workerHeapMb: 2048,
};

import { resolvePlan } from '../model/resolve.ts';
import { type Setup, setupOf } from '../model/setup.ts';
import type { Plan } from '../plan/schema.ts';
import type { Finding } from '../result/schema.ts';
import { inOrder } from './order.ts';
import { enqueueCycles } from './rules/enqueue-cycle.ts';
import { interleavesTooMany } from './rules/interleaving.ts';
import { taskNames } from './rules/names.ts';
import { burstOverQuota, queueQuota } from './rules/quotas.ts';
import { poisonCost, retryLimitsConflict } from './rules/retries.ts';
import { deadlineUnderLatency } from './rules/timeouts.ts';
import { burstLost, queueNameHeld, routingWithCmek, routingWithoutPause } from './rules/updates.ts';

const QUEUE_RULES = [
  routingWithCmek,
  interleavesTooMany,
  deadlineUnderLatency,
  poisonCost,
  retryLimitsConflict,
  routingWithoutPause,
  burstLost,
  queueNameHeld,
  taskNames,
];

export const findingsOfSetup = (setup: Setup): Finding[] => [
  ...enqueueCycles(setup),
  ...setup.targets.flatMap((target) => burstOverQuota(setup, target)),
  ...QUEUE_RULES.flatMap((rule) => setup.queues.flatMap((queue) => rule(setup, queue))),
  ...queueQuota(setup),
];

/** What a validated plan's settings show without any run, such as 3 attempts that are really 13. */
export const configFindings = (plan: Plan): Finding[] => inOrder(findingsOfSetup(setupOf(resolvePlan(plan))));

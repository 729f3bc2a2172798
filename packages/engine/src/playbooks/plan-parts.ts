import { planDuration } from '../base/duration.ts';
import { formatCount, formatDuration, formatRate } from '../base/format.ts';
import { sizeQueues } from '../formulas/sizing.ts';
import { SERVICE_LIMITS } from '../limits.ts';
import type { PlanScenario, PlanTarget } from '../plan/schema.ts';
import { RAMP_RULE } from '../policy/ramp-rule.ts';
import { refuse } from './question.ts';

/** The share of a queue's limits that sizing plans to use. */
export const PLANNED_LOAD = 0.8;

/** How long a plan shows the state before a change. */
export const LEAD_IN = RAMP_RULE.everySeconds;

const SETTLING_SECONDS = 1200;
export const CAPACITY_WINDOW = 10;

export const CAPACITY_HINT = `From a load test. Held over any ${CAPACITY_WINDOW} s.`;

/** A round duration that shows how things settle after `seconds`. */
export const runPast = (seconds: number): string =>
  planDuration(Math.ceil((seconds + SETTLING_SECONDS) / LEAD_IN) * LEAD_IN);

/** A target that takes `rate` requests a second and refuses more. */
export const rateCapacity = (rate: number): PlanTarget['capacity'] => ({
  kind: 'quota',
  requests: Math.max(1, Math.floor(rate * CAPACITY_WINDOW)),
  per: planDuration(CAPACITY_WINDOW),
});

/** A queue's `count`, left out for a single queue. */
export const groupOf = (count: number): { count?: number } => (count > 1 ? { count } : {});

export const queuesFor = (rate: number): number => sizeQueues({ rate, latency: 0, utilization: PLANNED_LOAD }).queues;

/** Refuses the answer `key` where that many queues can never dispatch `rate`. */
export function requireQueues(key: string, count: number, rate: number): void {
  const most = count * SERVICE_LIMITS.dispatchesPerSecond;
  if (rate < most) return;
  refuse(
    key,
    `${formatCount(count, 'queue')} can dispatch ${formatRate(most)} at most, which leaves no room at ${formatRate(rate)}. Plan for ${formatCount(queuesFor(rate), 'queue')}.`,
  );
}

/** Refuses the answer `key` where tasks would be deleted before their turn. */
export function requireWithinRetention(key: string, seconds: number): void {
  if (seconds < SERVICE_LIMITS.retentionSeconds) return;
  refuse(
    key,
    `This would take ${formatDuration(seconds)}, and Cloud Tasks deletes a task after ${formatDuration(SERVICE_LIMITS.retentionSeconds)}. Plan it in smaller parts.`,
  );
}

export const stressesOn = (target: string): PlanScenario[] => [
  { name: 'Twice the latency', latencyFactor: 2 },
  { name: '5% errors', set: { [`targets[${target}].errorRate`]: 0.05 } },
];

export const nameRange = (names: string[]): string => [...new Set([names[0], names.at(-1)])].join(' to ');

import { planDuration, seconds } from '../base/duration.ts';
import { formatCount, formatDuration, formatNumber, formatRate } from '../base/format.ts';
import { entry, maxOf } from '../base/lists.ts';
import { paceTraffic } from '../formulas/pacing/pace-traffic.ts';
import { PACES } from '../formulas/pacing/room.ts';
import { SERVICE_LIMITS } from '../limits.ts';
import { resolvePlan } from '../model/resolve.ts';
import type { Plan } from '../plan/schema.ts';
import { Draft } from './draft.ts';
import { LimitPlanner } from './limit-planner.ts';
import { planLimits } from './queue-limits.ts';
import { planResumes } from './resumes.ts';
import { planRetries } from './retries.ts';
import type { PlanChange } from './solution.ts';
import { planSpareSlots } from './spare-slots.ts';
import type { Strategy } from './strategy.ts';

export interface Candidate {
  plan: Plan;
  changes: PlanChange[];
  /** When the traffic that was spread reaches its peak; 0 if none was. */
  peakAt: number;
}

function addCapacity(draft: Draft, { counts, minInstances }: Strategy): void {
  for (const [queue, value] of counts) {
    const { id, count = 1, start } = entry(draft.plan.queues, queue);
    const path = `queues[${queue}].count`;
    const warm = start === 'warm' ? ' The plan takes them all as warm, so bring the new ones into use beforehand.' : '';
    const reason = `One queue dispatches at most ${formatRate(SERVICE_LIMITS.dispatchesPerSecond)} and holds ${formatNumber(SERVICE_LIMITS.concurrentDispatches)} requests in flight.${warm}`;
    draft.change(
      { path, summary: `Give "${id}" ${formatNumber(value)} queues (was ${formatNumber(count)}).`, reason },
      { path, value },
    );
  }
  for (const [target, value] of minInstances) {
    const path = `targets[${target}].capacity.minInstances`;
    const summary = `Keep ${formatCount(value, 'instance')} of "${entry(draft.plan.targets, target).id}" running.`;
    draft.change({ path, summary, reason: 'Requests were refused while instances started.' }, { path, value });
  }
}

/** Returns when the last of the sources reaches its peak. */
function spreadTraffic(draft: Draft, queues: number[], gentleness: number): number {
  const paced = paceTraffic(resolvePlan(draft.plan), queues, entry(PACES, gentleness));
  const reason = gentleness
    ? 'A throttled queue follows a faster rise too late to keep waits within the objective.'
    : '500/50/5 lets creations start at 500/s, and rise by at most 50% every five minutes.';
  for (const { index, summary, traffic } of paced) {
    const path = `traffic[${index}]`;
    draft.change({ path, summary, reason }, { path, value: traffic });
  }
  return maxOf(paced, ({ peakAt }) => peakAt ?? 0);
}

/** The user's plan with a strategy carried out. */
export function candidateFor(plan: Plan, strategy: Strategy): Candidate {
  const draft = new Draft(plan);
  addCapacity(draft, strategy);
  const peakAt = maxOf(strategy.paced, (queues) => spreadTraffic(draft, queues, strategy.gentleness));
  const hadDuration = seconds(plan.duration);
  if (strategy.duration > hadDuration) {
    const summary = `Simulate ${formatDuration(strategy.duration)} (was ${formatDuration(hadDuration)}).`;
    draft.change(
      { path: 'duration', summary, reason: 'A run has to be long enough to show how it ends.' },
      { path: 'duration', value: planDuration(strategy.duration) },
    );
  }
  planResumes(draft, strategy.sized.keys());
  const model = resolvePlan(draft.plan);
  planRetries(draft, model, strategy);
  const planner = new LimitPlanner(model, strategy);
  planLimits(draft, model, planner, strategy);
  planSpareSlots(draft, model, planner, strategy);
  return { plan: draft.plan, changes: draft.changes, peakAt };
}

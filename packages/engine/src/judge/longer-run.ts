import { planDuration, seconds } from '../base/duration.ts';
import { formatDuration } from '../base/format.ts';
import { LIMITS } from '../limits.ts';
import type { PlanTraffic } from '../plan/schema.ts';
import type { Setup } from './setup.ts';
import type { Fix } from './wording.ts';

/** Traffic that a longer run would take past the limits on rate or on the number of steps. */
function outgrows(traffic: PlanTraffic, duration: number): boolean {
  if (traffic.kind !== 'ramp' && traffic.kind !== 'bursts') return false;
  if (traffic.kind === 'ramp' && traffic.growth > 0)
    return traffic.peakRate === undefined && traffic.until === undefined;
  return Math.min(duration, seconds(traffic.until ?? duration)) / seconds(traffic.every) > LIMITS.trafficSteps / 2;
}

/** Lengthens a run to a round time past `moment`, where the limits allow that. */
export function runPast({ plan, model }: Setup, moment: number): Fix | undefined {
  const wanted = Math.max(moment, model.duration) * 1.1 + 60;
  const unit = [86_400, 3600, 300].find((size) => wanted > 6 * size) ?? 60;
  const duration = Math.ceil(wanted / unit) * unit;
  const longest = Math.min(LIMITS.durationSeconds, LIMITS.subjectSeconds / (plan.queues.length + plan.targets.length));
  if (!(duration <= longest) || plan.traffic?.some((traffic) => outgrows(traffic, duration))) return undefined;
  return { label: `Run for ${formatDuration(duration)}`, edits: [{ path: 'duration', value: planDuration(duration) }] };
}

import { seconds } from '../../base/duration.ts';
import { entry, sumOf } from '../../base/lists.ts';
import { LIMITS } from '../../limits.ts';
import type { Model, Source } from '../../model/model.ts';
import { indexesOf } from '../../model/settings.ts';
import { firstTaskAt, sourcesOf } from '../../model/sources.ts';
import type { PlanTraffic } from '../../plan/schema.ts';
import { Curve } from './curve.ts';
import { reshape } from './reshape.ts';
import { PACES, type Pace, Room } from './room.ts';

/** A source of the plan, rewritten. */
export interface PacedSource {
  /** Its index in the plan's `traffic`. */
  index: number;
  traffic: PlanTraffic;
  summary: string;
  /** When it reaches its peak, where it has one. */
  peakAt?: number;
}

/** Paced traffic climbs for longer than the run may last, beside other traffic that goes on too. */
const LOOK_AHEAD = 86_400;

/** How far a source has to be followed to see all that the plan says of it, and `beyond` that. */
function horizonOf(traffic: PlanTraffic, duration: number, beyond = 0): number {
  if (traffic.kind === 'batch') return duration + beyond;
  const from = seconds(traffic.from ?? 0);
  const begun = Math.max(duration, from + 1);
  // These have no last step, so following them further would only make more of them.
  if (traffic.kind === 'bursts' || (traffic.kind === 'ramp' && !(traffic.peakRate && traffic.growth > 0))) return begun;
  const lastPoint = traffic.kind === 'trace' ? seconds(traffic.points.at(-1)?.[0] ?? 0) : 0;
  const horizon = Math.max(begun, lastPoint + 1, seconds(traffic.until ?? 0) + 1) + beyond;
  return traffic.kind === 'ramp' ? Math.min(horizon, from + LIMITS.trafficSteps * seconds(traffic.every)) : horizon;
}

/**
 * Spreads the traffic into some queue entries until it keeps to 500/50/5, oldest source first, each taking the room
 * that the earlier ones leave. Returns the sources that had to change.
 */
export function paceTraffic({ plan, queues }: Model, indexes: number[], pace: Pace = PACES[0]): PacedSource[] {
  const ids = indexesOf(plan);
  const members = new Set(indexes.map((index) => entry(queues, index).id));
  const duration = seconds(plan.duration);
  // Failing CreateTask calls reshape a model's sources, and it is the plan's own that are wanted here.
  const sourcesIn = (traffic: PlanTraffic, beyond?: number): Source[] =>
    sourcesOf({ ...plan, duration: horizonOf(traffic, duration, beyond), traffic: [traffic] }, ids);
  const curveOf = (traffic: PlanTraffic, { queue }: Source): Curve =>
    new Curve(sourcesIn(traffic, LOOK_AHEAD).find((source) => source.queue === queue)?.segments);
  const all = (plan.traffic ?? []).flatMap((traffic, index) => {
    const fed = traffic.kind === 'split' && traffic.oldQueue ? [traffic.queue, traffic.oldQueue] : [traffic.queue];
    return (fed.some((id) => members.has(id)) ? sourcesIn(traffic) : []).flatMap((source) => {
      const { id, start } = entry(queues, source.queue);
      const standing =
        traffic.queue !== id || (traffic.kind === 'steady' && firstTaskAt(source) === 0 && start === 'warm');
      return members.has(id) ? [{ index, traffic, source, standing }] : [];
    });
  });
  const before = sumOf(indexes, (queue) => entry(queues, queue).before.created);
  const curves = all.filter(({ standing }) => standing).map(({ traffic, source }) => curveOf(traffic, source));
  return all
    .filter(({ standing }) => !standing)
    .sort((a, b) => firstTaskAt(a.source) - firstTaskAt(b.source) || 0)
    .flatMap(({ index, traffic, source }) => {
      const reshaped = reshape(traffic, source, new Room(curves, before), pace, horizonOf(traffic, duration));
      const changed = reshaped && JSON.stringify(reshaped.traffic) !== JSON.stringify(traffic);
      curves.push(curveOf(reshaped?.traffic ?? traffic, source));
      return changed ? [{ index, ...reshaped }] : [];
    });
}

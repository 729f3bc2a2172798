import { seconds } from '../../base/duration.ts';
import { entry, sumOf } from '../../base/lists.ts';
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

/**
 * Spreads the traffic into some queue entries until it keeps to 500/50/5, oldest source first, each taking the room
 * that the earlier ones leave. Returns the sources that had to change.
 */
export function paceTraffic({ plan, queues }: Model, indexes: number[], pace: Pace = PACES[0]): PacedSource[] {
  const ids = indexesOf(plan);
  const members = new Set(indexes);
  // Failing CreateTask calls reshape a model's sources, and it is the plan's own that are wanted here.
  const sourcesIn = (traffic: PlanTraffic[] | undefined): Source[] =>
    sourcesOf({ ...plan, traffic }, ids).filter(({ queue }) => members.has(queue));
  const standing = (source: Source): boolean => {
    const traffic = entry(plan.traffic ?? [], source.traffic);
    const { id, start } = entry(queues, source.queue);
    if (traffic.kind === 'split') return traffic.queue !== id;
    return traffic.kind === 'steady' && firstTaskAt(source) === 0 && start === 'warm';
  };
  const sources = sourcesIn(plan.traffic);
  const before = sumOf(indexes, (queue) => entry(queues, queue).before.created);
  const curves = sources.filter(standing).map(({ segments }) => new Curve(segments));
  const waiting = sources.filter((source) => !standing(source)).sort((a, b) => firstTaskAt(a) - firstTaskAt(b) || 0);
  return waiting.flatMap((source) => {
    const traffic = entry(plan.traffic ?? [], source.traffic);
    const reshaped = reshape(traffic, source, new Room(curves, before), pace, seconds(plan.duration));
    const changed = reshaped && JSON.stringify(reshaped.traffic) !== JSON.stringify(traffic);
    const settled = changed ? sourcesIn([reshaped.traffic]).find(({ queue }) => queue === source.queue) : source;
    curves.push(new Curve(settled?.segments));
    return changed ? [{ index: source.traffic, ...reshaped }] : [];
  });
}

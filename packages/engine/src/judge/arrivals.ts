import { seconds } from '../base/duration.ts';
import { entry, sumOf } from '../base/lists.ts';
import type { Source } from '../model/model.ts';
import type { QueueSetup, Setup } from '../model/setup.ts';
import type { PlanTraffic } from '../plan/schema.ts';
import type { Span } from './run.ts';

export const trafficOf = ({ plan }: Setup, source: Source): PlanTraffic => entry(plan.traffic ?? [], source.traffic);

/** The tasks that a source creates in a span, on average. */
export const createdIn = ({ segments, impulses }: Source, { from, to }: Span): number =>
  sumOf(segments, (segment) => segment.rate * Math.max(0, Math.min(to, segment.to) - Math.max(from, segment.from))) +
  sumOf(impulses, ({ at, tasks }) => (at >= from && at < to ? tasks : 0));

export const rateAt = ({ segments }: Source, at: number): number =>
  segments.find(({ from, to }) => from <= at && at < to)?.rate ?? 0;

/** A source's tasks that have been created by a moment but are scheduled for later. */
export function notYetDue(source: Source, at: number): number {
  if (source.dueAt >= at) return createdIn(source, { from: 0, to: at });
  return source.scheduleDelay > 0 ? createdIn(source, { from: at - source.scheduleDelay, to: at }) : 0;
}

export const scheduledAhead = ({ sources }: QueueSetup, at: number): number =>
  sumOf(sources, (source) => notYetDue(source, at));

/** The span in which the design of a run's end is judged: its last fifth. */
export const lastFifth = (duration: number): Span => ({ from: duration * 0.8, to: duration });

/** The rate at which a source would go on after the run. A batch has an end, so it has none. */
export function ongoingRate(setup: Setup, source: Source): number {
  const traffic = trafficOf(setup, source);
  const { duration } = setup.model;
  if (traffic.kind === 'batch' || seconds(traffic.until ?? duration) < duration) return 0;
  if (traffic.kind === 'bursts')
    return seconds(traffic.from ?? 0) < duration ? traffic.tasks / seconds(traffic.every) : 0;
  const last = source.segments.at(-1);
  if (!last || last.to < duration) return 0;
  if (traffic.kind !== 'trace') return last.rate;
  // A recorded trace swings, so its last point says less than its recent mean.
  const span = lastFifth(duration);
  return Math.min(last.rate, createdIn(source, span) / (span.to - span.from));
}

import { formatNumber, formatRate } from '../../base/format.ts';
import { DEPTH_METRIC_CAP } from '../../formulas/monitoring.ts';
import { typeableAbove, typeableBelow } from '../../formulas/rounding.ts';
import type { Plan } from '../../plan/schema.ts';
import { type Forecast, MARGIN, upperBounds } from '../forecast.ts';
import { EXPORT_LIMITS } from '../limits.ts';
import { MEASURES, type Reading } from './schema.ts';

/** A step's time, and the time at which to check it. */
export interface Watch {
  at: number;
  checkAt: number;
}

export interface Expectation {
  readings: Reading[];
  stopIf: string[];
  notes: string[];
}

/** These queues, and then those in which their handlers create tasks. */
function withDownstream(plan: Plan, ids: string[]): Set<string> {
  const watched = new Set(ids);
  for (const id of watched) {
    if (watched.size > EXPORT_LIMITS.queuesPerStep) break;
    const target = plan.queues.find((queue) => queue.id === id)?.target;
    for (const { queue } of plan.targets.find(({ id: candidate }) => candidate === target)?.enqueues ?? [])
      watched.add(queue);
  }
  return watched;
}

function ofQueue(plan: Plan, forecast: Forecast, id: string, { at, checkAt }: Watch): Expectation {
  const index = plan.queues.findIndex((queue) => queue.id === id);
  const before = { ...(forecast.resolves(0, at) && forecast.at(index, at)), depth: forecast.depthAt(index, at) };
  const after = { ...forecast.at(index, checkAt, at), depth: forecast.depthAt(index, checkAt) };
  const expected = forecast.over(index, at, checkAt);
  const bounds = upperBounds({
    ...expected,
    depth: { ...expected.depth, high: Math.max(expected.depth.high, before.depth.high) },
  });
  const cap = (plan.queues[index]?.count ?? 1) * DEPTH_METRIC_CAP;
  const slowest = typeableBelow(after.attempts.low * (1 - MARGIN.share));
  return {
    readings: MEASURES.map((measure) => ({
      queue: id,
      measure,
      before: before[measure],
      after: after[measure],
      stopAbove:
        measure === 'failedShare' ? Math.min(1, typeableAbove(bounds[measure])) : typeableAbove(bounds[measure]),
    })),
    stopIf:
      slowest >= 1 ? [`Attempts in ${id} are under ${formatRate(slowest)} by then, and its depth is rising.`] : [],
    notes:
      bounds.depth > cap
        ? [`The depth metric of ${id} stops at ${formatNumber(cap)}: above that, go by the delay.`]
        : [],
  };
}

/** What the metrics of the queues that a step affects should read, and when to stop. */
export function expectationOf(plan: Plan, forecast: Forecast, queues: string[], watch: Watch): Expectation {
  const watched = [...withDownstream(plan, queues)];
  const each = watched.slice(0, EXPORT_LIMITS.queuesPerStep).map((id) => ofQueue(plan, forecast, id, watch));
  return {
    readings: each.flatMap(({ readings }) => readings),
    stopIf: ['Any reading is above its stop level for two minutes running.', ...each.flatMap(({ stopIf }) => stopIf)],
    notes: [
      ...each.flatMap(({ notes }) => notes),
      ...(watched.length > each.length
        ? [`Readings are for the first ${each.length} queue entries; the CSV export has all.`]
        : []),
    ],
  };
}

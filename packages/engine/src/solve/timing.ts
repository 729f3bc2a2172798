import { seconds } from '../base/duration.ts';
import { entry, sum } from '../base/lists.ts';
import { steppedDrain } from '../formulas/drain.ts';
import { rampSchedule } from '../formulas/ramp.ts';
import type { Model } from '../model/model.ts';
import { resolvePlan } from '../model/resolve.ts';
import { setupOf } from '../model/setup.ts';
import { firstDueAt } from '../model/sources.ts';
import type { Plan } from '../plan/schema.ts';
import { rampCeiling } from '../policy/ramp-rule.ts';
import { allWork, boundsOf, type Outstanding } from './bounds.ts';
import { firstDispatch } from './limit-planner.ts';
import { demandsOf } from './load.ts';
import type { Attempt } from './search.ts';
import type { Timing } from './solution.ts';

/** When a queue entry's first batch or burst falls due; 0 if it has a backlog, or neither. */
function firstBatch(model: Model, queue: number): number {
  const { sources, model: own } = entry(setupOf(model).queues, queue);
  const batches = sources.filter(({ fixedCount, impulses }) => fixedCount || impulses.length);
  return own.backlog || !batches.length ? 0 : Math.min(...batches.map(firstDueAt));
}

/** The backlog at each queue's last resume, with its traffic still arriving. */
function sinceResume({ trial: { model, runs } }: Attempt): Outstanding[] {
  const [{ recording }] = runs;
  return demandsOf(model).map(({ rate, work }, queue) => {
    const from = model.changes.findLast((change) => change.kind === 'resume' && change.queue === queue)?.at;
    const depth = from
      ? entry(recording.queues, queue).history.depth[Math.floor(from / recording.historyStep) - 1]
      : undefined;
    return {
      from: from ?? Math.max(firstDispatch(model, queue), firstBatch(model, queue)),
      work: depth ?? work,
      arriving: rate,
    };
  });
}

/** How soon a solved plan gets where it is going, beside the soonest that any plan could. */
export function timingOf(original: Plan, solved: Attempt): Timing | null {
  const { model, runs } = solved.trial;
  const { peakAt } = solved.candidate;
  const over = (milestone: Timing['milestone'], times: (number | null)[], bounds: number[]): Timing | undefined => {
    const known = times.filter((at) => at !== null);
    const soonestPossible = Math.max(0, ...bounds);
    if (known.length < times.length || !soonestPossible || !entry(known, 0)) return undefined;
    // A full bucket can beat the bound by a few tasks.
    return {
      milestone,
      at: entry(known, 0),
      earliest: Math.min(...known),
      latest: Math.max(...known),
      soonestPossible: Math.min(soonestPossible, entry(known, 0)),
    };
  };
  const soonest = (outstanding: Outstanding[]): number[] => boundsOf(model, outstanding).map((bound) => bound.soonest);
  const lastDue = model.sources.map(({ segments, impulses, fixedCount, dueAt, scheduleDelay }) =>
    Math.max(dueAt, (impulses.at(-1)?.at ?? (fixedCount ? 0 : segments.at(-1)?.to) ?? 0) + scheduleDelay),
  );
  const { queues: given } = resolvePlan(original);
  const firstStep = (queue: number): number => rampCeiling(entry(given, queue).before.created);
  const lastCreated = model.sources.map((source) => {
    const batch = original.traffic?.[source.traffic];
    const peak = batch?.kind === 'batch' && (batch.growth ? batch.peakRate : batch.rate);
    // Other traffic into the queue may have raised the rule's ceiling by the time that the batch starts.
    const alone = entry(setupOf(model).queues, source.queue).sources.length === 1;
    const steps = peak ? rampSchedule(peak, alone ? firstStep(source.queue) : peak) : undefined;
    return steps && batch?.kind === 'batch' ? seconds(batch.at ?? 0) + steppedDrain(batch.tasks, steps).seconds : 0;
  });
  const peaks = model.queues.map((_, queue) => {
    const own = model.sources.filter((source) => source.queue === queue && !source.fixedCount);
    const peak = sum(own.map(({ segments }) => segments.reduce((highest, { rate }) => Math.max(highest, rate), 0)));
    const start = Math.max(0, ...own.map(({ segments }) => segments[0]?.from ?? 0));
    return start + (rampSchedule(peak, firstStep(queue)).at(-1)?.at ?? 0);
  });
  const endless = lastDue.some((at) => at >= model.duration);
  // A queue that falls behind with every burst has no one moment at which it catches up.
  const recurs = model.sources.some(({ impulses }) => impulses.length > 1);
  return (
    (endless
      ? undefined
      : over(
          'finished',
          runs.map(({ result }) => result.finishedAt),
          [...soonest(allWork(model)), ...lastDue, ...lastCreated],
        )) ??
    (original.traffic?.some(({ kind }) => kind === 'trace') ? undefined : over('full-traffic', [peakAt], peaks)) ??
    (recurs
      ? undefined
      : over(
          'caught-up',
          runs.map(({ result }) => result.drainedAt),
          soonest(sinceResume(solved)),
        )) ??
    null
  );
}

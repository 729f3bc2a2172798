import { entry, sum } from '../base/lists.ts';
import { coldRampTime } from '../formulas/drain.ts';
import type { Model } from '../model/model.ts';
import { governorConstants } from '../model/resolve.ts';
import { RAMP_RULE, rampCeiling } from '../policy/ramp-rule.ts';
import type { RampRecord, Recording } from '../record/recording.ts';
import { Snapshot } from './snapshot.ts';
import { weightOn } from './staircase.ts';
import type { Staircase, Subject } from './strategy.ts';
import type { Trial } from './trial.ts';

const EVERY = RAMP_RULE.everySeconds;
/** A surge is laid to the last trigger this recent; a slower one is met where it shows. */
const TRIGGER_REACH = 3 * EVERY;
/** A queue whose load grows by less than this is not part of a surge. */
const STEADY = 1.05;

function recordsOf(model: Model, recording: Recording): { subject: Subject; record: RampRecord }[] {
  const ofQueues = (
    name: string,
    indexes: number[],
    of: Record<'creations' | 'dispatches', RampRecord>,
  ): ReturnType<typeof recordsOf> =>
    (['creations', 'dispatches'] as const).map((kind) => ({
      subject: { name: `the ${kind} of ${name}`, kind, indexes },
      record: of[kind],
    }));
  return [
    ...recording.families.flatMap((family) =>
      ofQueues(`the queues named "${family.prefix}" and a number`, family.queues, family),
    ),
    ...recording.queues.flatMap((queue, i) =>
      entry(model.plan.queues, i).interleaves ? [] : ofQueues(`"${queue.measured.id}"`, [i], queue),
    ),
    ...recording.targets.map((target, i) => ({ subject: requestsTo(model, i), record: target.requests })),
  ];
}

export const requestsTo = (model: Model, target: number): Subject => ({
  name: `the requests to "${entry(model.targets, target).id}"`,
  kind: 'requests',
  indexes: [target],
});

/** Each subject that breaks 500/50/5 under any profile, with when it first does. */
export function breachesOf({ model, runs }: Trial): { subject: Subject; from: number }[] {
  const first = new Map<string, { subject: Subject; from: number }>();
  for (const { subject, record } of runs.flatMap(({ recording }) => recordsOf(model, recording))) {
    const from = record.breaches[0]?.from;
    if (from !== undefined && from < (first.get(subject.name)?.from ?? Number.POSITIVE_INFINITY))
      first.set(subject.name, { subject, from });
  }
  return [...first.values()];
}

/** The values of a history series over a span, with `before` standing in for the time before the run. */
export function during(series: number[], step: number, from: number, to: number, before: number): number[] {
  const points = series.slice(Math.max(0, Math.ceil(from / step)), Math.max(0, Math.floor(to / step)));
  const nearest = from >= 0 && !points.length ? [series[Math.max(0, Math.floor(to / step) - 1)] ?? 0] : [];
  return [...(from < 0 ? [before] : []), ...points, ...nearest];
}

/** The moment that set off a surge seen at `seenAt`: a resume, tasks falling due, a source beginning, a release. */
function triggerOf(model: Model, queues: number[], seenAt: number): number {
  const changes = model.changes.filter(
    (change) =>
      change.kind === 'updateTarget' ||
      (queues.includes(change.queue) && change.kind !== 'updateQueue' && change.kind !== 'pause'),
  );
  const reroutes = model.changes.filter(
    (change) =>
      change.kind === 'updateQueue' && change.settings.target !== entry(model.queues, change.queue).settings.target,
  );
  const due = model.sources.flatMap(({ queue, segments, impulses, dueAt, scheduleDelay }) => {
    const starts = [
      ...segments.filter((segment, i) => segments[i - 1]?.to !== segment.from).map(({ from }) => from),
      ...impulses.map(({ at }) => at),
    ];
    return queues.includes(queue) ? starts.map((at) => Math.max(dueAt, at + scheduleDelay)) : [];
  });
  const latest = [...changes.map(({ at }) => at), ...reroutes.map(({ at }) => at), ...due].reduce(
    (last, at) => (at <= seenAt ? Math.max(last, at) : last),
    0,
  );
  return seenAt - latest <= TRIGGER_REACH ? Math.floor(latest) : Math.floor(seenAt / 60 - 1) * 60;
}

/** The staircase that should keep a subject within the rule through the surge seen at `seenAt`, if queues drive it. */
export function staircaseFor(
  { model, runs }: Trial,
  subject: Subject,
  seenAt: number,
  first?: number,
): Staircase | undefined {
  const seen = new Snapshot(model, seenAt);
  const drivers = model.queues.flatMap((_, queue) => (weightOn(subject, seen, queue) > 0 ? [queue] : []));
  const at = triggerOf(model, drivers, seenAt);
  const earlier = new Snapshot(model, at - 1);
  const dispatched = (queue: number, from: number, to: number): number[] =>
    runs.flatMap(({ recording }) =>
      during(
        entry(recording.queues, queue).history.dispatched,
        recording.historyStep,
        from,
        to,
        entry(model.queues, queue).before.dispatched,
      ),
    );
  const mean = (values: number[]): number => sum(values) / values.length;
  // The lowest profile's minute, since the steps have to hold under all of them.
  const carried = (queue: number, from: number): number =>
    weightOn(subject, earlier, queue) *
    Math.min(
      ...runs.map(({ recording }) =>
        mean(
          during(
            entry(recording.queues, queue).history.dispatched,
            recording.historyStep,
            from,
            from + 60,
            entry(model.queues, queue).before.dispatched,
          ),
        ),
      ),
    );
  const carriedThrough = (from: number): number =>
    Math.min(...[0, 1, 2, 3, 4].map((minute) => sum(drivers.map((queue) => carried(queue, from + 60 * minute)))));
  const load = (queue: number): number =>
    weightOn(subject, seen, queue) * Math.max(0, ...dispatched(queue, at, Math.max(seenAt, at) + EVERY));
  const queues = drivers.filter((queue) => load(queue) > STEADY * carried(queue, at - 60) + 1e-3);
  if (!queues.length) return undefined;
  const others = sum(drivers.filter((queue) => !queues.includes(queue)).map(load));
  const level = first ?? rampCeiling(Math.max(carriedThrough(at - EVERY), carriedThrough(at - 2 * EVERY)));

  const weight = sum(queues.map((queue) => weightOn(subject, seen, queue) * entry(model.queues, queue).count));
  const firstRate = (level - others) / weight;
  const rampTimes = runs.map(({ result, recording }) => {
    const enforced = Math.min(
      ...queues.map(
        (queue) =>
          (entry(recording.queues, queue).history.enforced[Math.floor(at / recording.historyStep)] ?? 0) /
          entry(model.queues, queue).count,
      ),
    );
    const constants = governorConstants(model.plan, result.profile);
    const fromCold = coldRampTime(constants, firstRate);
    return at === 0 && queues.some((queue) => entry(model.queues, queue).start !== 'warm')
      ? fromCold
      : fromCold - coldRampTime(constants, Math.min(firstRate, enforced));
  });
  return { subject, at, first: level, others, queues, holds: [Math.ceil(Math.max(...rampTimes) / 10) * 10] };
}

import { seconds } from '../base/duration.ts';
import { entry, joined } from '../base/lists.ts';
import { clockOf } from '../plan/clock.ts';
import type { Plan } from '../plan/schema.ts';
import { optionalSeconds } from '../plan/settings.ts';
import { type GovernorConstants, PROFILES, type Profile } from '../policy/profiles.ts';
import { carriedOver } from './carried-over.ts';
import { inferHistory } from './history.ts';
import type { Change, Model, QueueModel, Subject, TargetModel } from './model.ts';
import { notesOf } from './notes.ts';
import { applyCreateErrors } from './producer.ts';
import { type Indexes, indexesOf, queueSettings, targetSettings } from './settings.ts';
import { sourcesOf } from './sources.ts';
import { lanesOf, type Moment, timelineOf } from './timeline.ts';

function changeOf(moment: Moment, indexes: Indexes): Change {
  const { at, event } = moment;
  if (moment.kind === 'updateTarget')
    return { kind: moment.kind, at, event, target: moment.target, settings: targetSettings(moment.after, indexes) };
  const { queue, lane } = moment;
  if (moment.kind === 'updateQueue')
    return { kind: moment.kind, at, event, queue, lane, settings: queueSettings(moment.after, indexes) };
  return { kind: moment.kind, at, event, queue, lane };
}

function subject<Settings>(list: string, index: number, id: string, settings: Settings): Subject<Settings> {
  return { index, id, name: `"${id}"`, path: `${list}[${index}]`, settings, states: [{ at: 0, settings }] };
}

/** Gives each queue entry and target its own sources and changes. */
function join({ queues, targets, sources, changes }: Model): void {
  for (const source of sources) entry(queues, source.queue).sources.push(source);
  for (const change of changes) {
    if (change.kind === 'updateTarget') entry(targets, change.target).states.push(change);
    else entry(queues, change.queue).changes.push(change);
    if (change.kind === 'updateQueue') entry(queues, change.queue).states.push(change);
  }
}

/** Prepares a validated plan for any driver. Throws an InputError where its traffic or events pass a limit. */
export function resolvePlan(plan: Plan): Model {
  const indexes = indexesOf(plan);
  const duration = seconds(plan.duration);
  const lanes = lanesOf(plan);
  const sources = sourcesOf(plan, indexes);
  const model: Model = {
    plan,
    duration,
    seed: plan.seed ?? 1,
    clock: clockOf(plan),
    queues: plan.queues.map(
      (queue, i): QueueModel =>
        joined(subject('queues', i, queue.id, queueSettings(queue, indexes)), {
          written: queue,
          count: queue.count ?? 1,
          start: queue.start ?? 'cold',
          backlog: queue.backlog ?? 0,
          lanes: lanes[i] ?? [],
          sources: [],
          changes: [],
          before: { created: 0, dispatched: 0 },
        }),
    ),
    targets: plan.targets.map(
      (target, i): TargetModel =>
        joined(subject('targets', i, target.id, targetSettings(target, indexes)), {
          written: target,
          platform: target.platform ?? 'http',
          before: { requests: 0, busy: 0 },
        }),
    ),
    sources,
    carriedOver: [],
    changes: timelineOf(plan, lanes)
      .filter(({ at }) => at < duration)
      .map((moment) => changeOf(moment, indexes)),
    notes: notesOf(plan, sources),
  };
  join(model);
  inferHistory(model);
  model.carriedOver = carriedOver(model);
  applyCreateErrors(model);
  return model;
}

/** A profile's constants with the plan's own assumptions on top; null when throttling is off. */
export function governorConstants(
  { assumptions = {} }: Pick<Plan, 'assumptions'>,
  profile: Profile,
): GovernorConstants | null {
  if (profile === 'off') return null;
  const base = PROFILES[profile];
  return {
    startRate: assumptions.startRate ?? base.startRate,
    interval: optionalSeconds(assumptions.interval) ?? base.interval,
    maxStep: assumptions.maxStep ?? base.maxStep,
    idleAfter: optionalSeconds(assumptions.idleAfter) ?? base.idleAfter,
    spikeHeadroom: assumptions.spikeHeadroom === undefined ? base.spikeHeadroom : assumptions.spikeHeadroom,
    overloadShare: assumptions.overloadShare ?? base.overloadShare,
    errorShare: assumptions.errorShare ?? base.errorShare,
    cut: assumptions.cut ?? base.cut,
  };
}

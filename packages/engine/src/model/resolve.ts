import { seconds } from '../base/duration.ts';
import type { Plan } from '../plan/schema.ts';
import { optionalSeconds } from '../plan/settings.ts';
import { type GovernorConstants, PROFILES, type Profile } from '../policy/profiles.ts';
import { inferHistory } from './history.ts';
import type { Change, Model } from './model.ts';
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

/** Prepares a validated plan for any driver. Throws an InputError where its traffic or events pass a limit. */
export function resolvePlan(plan: Plan): Model {
  const indexes = indexesOf(plan);
  const duration = seconds(plan.duration);
  const lanes = lanesOf(plan);
  const model: Model = {
    plan,
    duration,
    seed: plan.seed ?? 1,
    queues: plan.queues.map((queue, i) => ({
      id: queue.id,
      count: queue.count ?? 1,
      start: queue.start ?? 'cold',
      backlog: queue.backlog ?? 0,
      settings: queueSettings(queue, indexes),
      lanes: lanes[i] ?? [],
      before: { created: 0, dispatched: 0 },
    })),
    targets: plan.targets.map((target) => ({
      id: target.id,
      platform: target.platform ?? 'http',
      settings: targetSettings(target, indexes),
      before: { requests: 0, busy: 0 },
    })),
    sources: sourcesOf(plan, indexes),
    changes: timelineOf(plan, lanes)
      .filter(({ at }) => at < duration)
      .map((moment) => changeOf(moment, indexes)),
    notes: notesOf(plan),
  };
  inferHistory(model);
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

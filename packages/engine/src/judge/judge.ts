import { formatNumber } from '../base/format.ts';
import type { Model } from '../model/model.ts';
import { DEFAULT_OBJECTIVES, optionalSeconds } from '../plan/settings.ts';
import type { Profile, ThrottledProfile } from '../policy/profiles.ts';
import type { Recording } from '../record/recording.ts';
import type { Finding, ProfileResult, Result } from '../result/schema.ts';

export function judge(
  model: Model,
  recording: Recording,
  run: { method: Result['method']; profile: Profile },
): ProfileResult {
  const { duration } = recording;
  const measured = recording.queues.map((queue) => queue.measured);
  const sum = (of: (queue: (typeof measured)[number]) => number): number =>
    measured.reduce((total, queue) => total + of(queue), 0);
  const totals = {
    created: sum((q) => q.totals.created),
    attempts: sum((q) => q.totals.attempts),
    succeeded: sum((q) => q.totals.succeeded),
    dropped: sum((q) => q.totals.dropped),
    remaining: sum((q) => q.totals.remaining),
  };
  const droppedBy = {
    retries: sum((q) => q.droppedBy.retries),
    retention: sum((q) => q.droppedBy.retention),
    purge: sum((q) => q.droppedBy.purge),
  };
  const finishedAt = totals.remaining ? null : Math.max(...measured.map((queue) => queue.finishedAt ?? 0));
  const limitedUntil = Math.max(
    ...measured.map((queue) => queue.limitedBy.findLast(({ cause }) => cause !== 'demand')?.to ?? 0),
  );
  const drainedAt = limitedUntil >= duration ? null : limitedUntil;
  const findings: Finding[] = [];
  const fail = (rule: string, subject: string, message: string, { from, to } = { from: 0, to: duration }): void => {
    findings.push({ rule, severity: 'error', subject, from, to, message });
  };
  const { objectives = {} } = model.plan;
  for (const { measured: queue, creations, dispatches, history } of recording.queues) {
    const breach = creations.breaches[0] ?? dispatches.breaches[0];
    if (breach) fail('ramp-queue', queue.id, `${queue.id} breaks 500/50/5.`, breach);
    if (queue.totals.remaining && queue.totals.attempts && !queue.totals.succeeded)
      fail('tasks-dropped', queue.id, `No task of ${queue.id} succeeds.`);
    const fifth = history.depth[Math.floor(history.depth.length * 0.8) - 1] ?? 0;
    if (queue.limitedBy.at(-1)?.cause !== 'demand' && history.created.at(-1) && queue.totals.remaining > fifth)
      fail('backlog-growing', queue.id, `The backlog of ${queue.id} keeps growing.`);
    if ((queue.firstDelay?.p99 ?? 0) > (optionalSeconds(objectives.maxDelayP99) ?? Number.POSITIVE_INFINITY))
      fail('objective-missed', queue.id, 'Tasks wait too long.');
  }
  for (const { measured: target, requests, overload } of recording.targets) {
    if (requests.breaches[0])
      fail('ramp-target', target.id, `Requests to ${target.id} break 500/50/5.`, requests.breaches[0]);
    if (overload)
      fail('target-overload', target.id, `${target.id} refuses ${formatNumber(target.rejected)} requests.`, overload);
  }
  const lost = droppedBy.retries + droppedBy.retention;
  if (lost > (objectives.maxDropped ?? DEFAULT_OBJECTIVES.maxDropped))
    fail('tasks-dropped', 'plan', `${formatNumber(lost)} tasks are dropped.`);
  for (const [limit, at] of [
    [objectives.finishBy, finishedAt],
    [objectives.drainBy, drainedAt],
  ] as const)
    if (limit !== undefined && (at === null || at > (optionalSeconds(limit) ?? 0)))
      fail('objective-missed', 'plan', `The work is not done by ${limit}.`);
  return {
    ...run,
    verdict: findings.length ? 'fail' : 'pass',
    summary: findings[0]?.message ?? `${formatNumber(totals.succeeded)} tasks succeed.`,
    duration,
    totals,
    droppedBy,
    finishedAt,
    drainedAt,
    step: recording.step,
    queues: measured.map((queue) => ({
      ...queue,
      highTps: null,
      bottleneck: { ceilings: [], at: 0, demand: 0, binds: false },
    })),
    targets: recording.targets.map((target) => target.measured),
    findings,
    cost: { operations: 0, operationsUsd: 0, targets: [], totalUsd: 0 },
    assumptions: [],
    notes: model.notes,
  };
}

export function combineProfiles(profiles: Record<ThrottledProfile, ProfileResult>): Result {
  const verdicts = Object.values(profiles).map(({ verdict }) => verdict);
  return {
    ...profiles.typical,
    verdict: verdicts.includes('fail') ? 'fail' : verdicts.includes('warn') ? 'warn' : 'pass',
    profiles,
  };
}

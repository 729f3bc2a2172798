import { formatCount, formatDuration, formatMoment, formatNumber, formatRate, formatShare } from '../../base/format.ts';
import { highest, sumOf } from '../../base/lists.ts';
import { type Feeder, feedersOf, routesChange } from '../../model/reach.ts';
import { settingsAt, targetOf, varies } from '../../model/setup.ts';
import { maxRejectedShareOf } from '../../plan/settings.ts';
import { meanLatency, shareSlowerThan } from '../../policy/latency.ts';
import { statusName, TOO_MANY_REQUESTS } from '../../policy/status.ts';
import type { Finding } from '../../result/schema.ts';
import { targetLimit } from '../ceilings.ts';
import { fitQuota, fitSlots, widestLimits } from '../limit-edits.ts';
import { countIn, meanIn, peakIn, type QueueRun, type Run, readAt, type Span, type TargetRun } from '../run.ts';
import { confirmFailures, during, type Fix, sentences, whole } from '../wording.ts';

const slotsOf = (feeders: Feeder[]): number =>
  sumOf(feeders, ({ queue, calls }) => queue.count * widestLimits(queue).maxConcurrentDispatches * Math.ceil(calls));

/** True when refusals began while the service could still have added instances. */
function scalesTooSlowly(run: Run, target: TargetRun, at: number): boolean {
  const { capacity } = settingsAt(target, at);
  return capacity.kind === 'autoscaled' && readAt(run, target.history.instances, at) < capacity.maxInstances * 0.99;
}

/** Limits under which a target is never sent more than it can take, at the smallest that it ever is. */
function protect(run: Run, target: TargetRun, feeders: Feeder<QueueRun>[]): Fix | undefined {
  const { capacity } = target.initial;
  const capacities = target.states.map(({ settings }) => settings.capacity);
  // A handler that outlives its deadline holds a slot that the queue no longer counts.
  const deadline = Math.min(...feeders.map(({ queue }) => queue.initial.dispatchDeadline));
  const outlives = target.states.some(
    ({ settings }) => settings.timeout > deadline && shareSlowerThan(settings.latency, deadline) > 0.001,
  );
  if ((outlives && capacity.kind !== 'quota') || routesChange(run)) return undefined;
  if (capacity.kind === 'quota') {
    // Requests that wait in a handler on the way leave it in bunches, whatever the queue's pace.
    const bunched = feeders.some(({ queue }) => targetOf(run, queue, 0).history.waiting.some(Boolean));
    return bunched || varies(target, (settings) => settings.capacity) ? undefined : fitQuota(run, feeders, capacity);
  }
  if (capacities.some(({ kind }) => kind === 'quota')) return undefined;
  const slots = Math.min(
    ...target.states.map(({ settings }) => targetLimit(settings)?.slots ?? Number.POSITIVE_INFINITY),
  );
  const fewer = fitSlots(run, feeders, slots);
  if (!capacities.some(({ kind }) => kind === 'autoscaled')) return fewer;
  return target.states.length > 1 || (!fewer && slotsOf(feeders) > slots)
    ? undefined
    : keepWarm(run, target, feeders, fewer);
}

/** Enough minimum instances for all that can be in flight, with `fewer` slots if even the maximum is too small. */
function keepWarm(run: Run, target: TargetRun, feeders: Feeder<QueueRun>[], fewer: Fix | undefined): Fix | undefined {
  const { capacity } = target.initial;
  if (capacity.kind !== 'autoscaled') return undefined;
  const { concurrencyPerInstance, minInstances, maxInstances } = capacity;
  const latency = meanLatency(target.initial.latency, target.initial.timeout);
  const inFlight = sumOf(feeders, ({ queue, calls }) => {
    const limits = widestLimits(queue);
    const fastest = queue.count * limits.maxDispatchesPerSecond;
    const waits =
      queue.model.backlog ||
      queue.changes.length ||
      queue.sources.some(({ impulses, dueAt }) => impulses.length || dueAt);
    const rate = waits ? fastest : Math.min(fastest, peakIn(run, queue.history.created, { from: 0, to: run.duration }));
    return calls * Math.min(queue.count * limits.maxConcurrentDispatches, rate * latency * 1.25 + 1);
  });
  const instances = Math.min(maxInstances, Math.ceil(inFlight / concurrencyPerInstance));
  if (instances <= minInstances) return fewer;
  const warm = `${formatCount(instances, 'instance')} of ${target.name} warm`;
  const edit = { path: `${target.path}.capacity.minInstances`, value: instances };
  return fewer && inFlight > maxInstances * concurrencyPerInstance
    ? { label: `${fewer.label}, and keep ${warm}`, edits: [...fewer.edits, edit] }
    : { label: `Keep ${warm}`, edits: [edit] };
}

function explain(
  run: Run,
  target: TargetRun,
  feeders: Feeder[],
  span: Span,
): Pick<Finding, 'arithmetic' | 'field'> & { advice: string } {
  const settings = settingsAt(target, Math.min(span.from + run.historyStep, span.to - 1e-6));
  const { capacity } = settings;
  const limit = targetLimit(settings);
  const sent = `It is sent up to ${formatRate(peakIn(run, target.history.requests, span))}`;
  if (!limit) return { advice: 'Scale it up or send less.', arithmetic: `${sent}.`, field: `${target.path}.capacity` };
  const field = `${target.path}.${limit.field}`;
  const takes = `It takes ${limit.arithmetic} = ${formatRate(limit.rate)}.`;
  if (capacity.kind === 'quota')
    return {
      advice: `Its quota is ${limit.size}, and a full bucket counts on top of the rate.`,
      arithmetic: `${takes} ${sent}.`,
      field,
    };
  if (capacity.kind === 'autoscaled' && scalesTooSlowly(run, target, span.from)) {
    return {
      advice: 'It does not start instances fast enough, so have them running beforehand.',
      arithmetic: `${sent}, with ${formatCount(Math.floor(readAt(run, target.history.instances, span.from)), 'instance')} of ${formatCount(capacity.concurrencyPerInstance, 'slot')} ready. An instance takes ${formatDuration(capacity.startup)} to start, ${formatNumber(capacity.scaleOut)} start a second, and a request waits at most ${formatDuration(capacity.maxWait)}.`,
      field: `${target.path}.capacity.minInstances`,
    };
  }
  const byChance =
    peakIn(run, target.history.requests, span) < limit.rate * 1.3 &&
    countIn(run, target.history.requests, span) < limit.rate * (span.to - span.from) * 0.9 &&
    !feeders.some(({ queue }) => run.queues[queue.index]?.cutAt.length);
  return {
    advice: `${byChance ? `Its ${limit.size} carry the mean load, but not the peaks that come by chance` : `It has only ${limit.size}`}: give it more, or lower the queue's concurrency so that tasks wait in the queue instead.`,
    arithmetic: `${takes} ${sent}, by queues that allow ${whole(slotsOf(feeders))} at once.`,
    field,
  };
}

export function targetOverload(run: Run, target: TargetRun): Finding[] {
  const { overload, worstRefusals } = target;
  if (!overload || !worstRefusals) return [];
  const feeders = feedersOf(run, target, overload.from);
  const { advice, arithmetic, field } = explain(run, target, feeders, overload);
  const { capacity } = settingsAt(target, overload.from);
  const direct = feeders.every(({ queue }) => settingsAt(queue, overload.from).target === target.index);
  const status = !direct ? undefined : capacity.kind === 'autoscaled' ? capacity.overflowStatus : TOO_MANY_REQUESTS;
  const allowed = maxRejectedShareOf(run.plan);
  const share = formatShare(worstRefusals.rejected / worstRefusals.requests);
  return [
    {
      rule: 'target-overload',
      severity: 'error',
      subject: target.id,
      ...overload,
      message: `${target.name} is overloaded ${during(overload)} and refuses ${formatCount(target.measured.rejected, 'request')}, at worst ${share} of those it is sent. ${advice}`,
      arithmetic: `${arithmetic} It refuses ${whole(worstRefusals.rejected)} of ${whole(worstRefusals.requests)} ${during(worstRefusals)}; the plan allows ${formatShare(allowed)}.`,
      confirm: confirmFailures(
        run,
        feeders.length === 1 ? feeders[0]?.queue : undefined,
        `Grouped by response_code, as many as ${share} of attempts end in ${(status && statusName(status)) ?? 'a code other than OK'}.`,
        status,
      ),
      field,
      fix: protect(run, target, feeders),
    },
  ];
}

/** A failure share this far above the usual one means that a target has not recovered. */
const STILL_FAILING = 0.1;
const SLOW_RECOVERY = 120;

/** Until when attempts keep failing from `from` on, with no lull longer than five minutes. */
function failingUntil(run: Run, queues: QueueRun[], from: number, usualShare: number): number {
  let until = from;
  const first = Math.ceil(from / run.historyStep) * run.historyStep;
  for (let at = first; at < run.duration && at - until <= Math.max(300, run.historyStep); at += run.historyStep) {
    const failed = sumOf(queues, ({ history }) => readAt(run, history.failed, at));
    const ended = failed + sumOf(queues, ({ history }) => readAt(run, history.succeeded, at));
    const expected = ended * usualShare * run.historyStep;
    if (
      failed * run.historyStep > expected + Math.max(4 * Math.sqrt(expected), 2) &&
      failed > ended * (usualShare + STILL_FAILING)
    )
      until = Math.min(run.duration, at + run.historyStep);
  }
  return until;
}

/** Failures that go on after the last temporary change of a target has been undone. */
export function lastingOverload(run: Run, target: TargetRun): Finding[] {
  const [, trigger] = target.states;
  const last = target.states.at(-1);
  if (!trigger || !last || last.at <= trigger.at || JSON.stringify(last.settings) !== JSON.stringify(target.initial))
    return [];
  const feeders = feedersOf(run, target, last.at);
  const queues = feeders.map(({ queue }) => queue);
  const count = (series: 'failed' | 'dispatched', span: Span): number =>
    sumOf(queues, ({ history }) => countIn(run, history[series], span));
  const before = { from: 0, to: Math.floor(trigger.at / run.historyStep) * run.historyStep };
  const usualShare = Math.max(
    target.initial.errorRate,
    count('failed', before) / Math.max(1, count('dispatched', before)),
  );
  const span = { from: last.at, to: failingUntil(run, queues, last.at, usualShare) };
  const slowest = Math.max(...target.states.map(({ settings }) => meanLatency(settings.latency, settings.timeout)));
  const strained = countIn(run, target.history.rejected, span) + peakIn(run, target.history.waiting, span) > 0;
  if (!strained || span.to - span.from < Math.max(SLOW_RECOVERY, 2 * run.historyStep, 2 * slowest)) return [];
  const limit = targetLimit(target.initial);
  // Traffic that would overload the target anyway is not the trigger's doing.
  if (limit && sumOf(feeders, ({ queue, calls }) => calls * meanIn(run, queue.history.created, span)) > limit.rate)
    return [];
  const ends =
    span.to >= run.duration - run.historyStep
      ? `are still failing when the run ends at ${formatMoment(run.duration)}`
      : `keep failing for another ${formatDuration(span.to - span.from)}`;
  const lead = highest(queues, ({ history }) => countIn(run, history.dispatched, span));
  return [
    {
      rule: 'lasting-overload',
      severity: 'warning',
      subject: target.id,
      ...span,
      message: sentences(
        `The trouble at ${target.name} ends at ${formatMoment(last.at)}, but attempts ${ends}.`,
        target.measured.duplicates
          ? 'It spends its time on requests that have already timed out, and their retries keep it full.'
          : 'The backlog and its retries now cause the overload.',
        "Pause the queue to break the loop, and keep its concurrency within the target's.",
      ),
      arithmetic: sentences(
        `After the trigger, ${whole(count('failed', span))} of ${formatCount(Math.round(count('dispatched', span)), 'attempt')} fail; before it, ${formatShare(usualShare)} did.`,
        limit && `The target has ${limit.size}, and the queues allow ${whole(slotsOf(feeders))} at once.`,
      ),
      confirm: confirmFailures(
        run,
        queues.length === 1 ? lead : undefined,
        'Codes other than OK stay high after the cause has been removed.',
      ),
      field: lead ? `${lead.path}.rateLimits.maxConcurrentDispatches` : target.path,
      fix:
        limit && queues.every(({ initial }) => slowest * 2 < initial.dispatchDeadline)
          ? (fitSlots(run, feeders, limit.slots) ?? protect(run, target, feeders))
          : undefined,
    },
  ];
}

import { planDuration } from '../../base/duration.ts';
import { formatCount, formatDuration, formatShare } from '../../base/format.ts';
import { entry, sumOf } from '../../base/lists.ts';
import { firstWhere } from '../../base/search.ts';
import { SERVICE_LIMITS } from '../../limits.ts';
import { feedersOf } from '../../model/reach.ts';
import { type QueueSetup, type Setup, settingsAt, targetOf } from '../../model/setup.ts';
import type { PlanEdit } from '../../plan/edit.ts';
import { meanLatency, shareSlowerThan } from '../../policy/latency.ts';
import { TIMED_OUT } from '../../policy/status.ts';
import type { Finding } from '../../result/schema.ts';
import { oddsOf } from '../attempts.ts';
import type { Run, Span, TargetRun } from '../run.ts';
import { confirmFailures, during, type Fix, sentences, tasks, whole, wholeRun } from '../wording.ts';

/** Timeouts are worth a warning from this share of attempts, and repeated work from this share of requests. */
const NOTABLE_TIMEOUTS = 0.01;
const NOTABLE_DUPLICATES = 0.001;
/** What a longer limit aims to leave. */
const RARE_TIMEOUTS = 1e-6;

export function shortestTimeout(setup: Setup, queue: QueueSetup, at: number): { description: string; field: string } {
  const target = targetOf(setup, queue, at);
  const { timeout } = settingsAt(target, at);
  const { dispatchDeadline } = settingsAt(queue, at);
  return timeout <= dispatchDeadline
    ? { description: `the ${formatDuration(timeout)} timeout of ${target.name}`, field: `${target.path}.timeout` }
    : {
        description: `the ${formatDuration(dispatchDeadline)} dispatch deadline`,
        field: `${queue.path}.dispatchDeadline`,
      };
}

const longestDeadline = (setup: Setup, queue: QueueSetup): number =>
  SERVICE_LIMITS.dispatchDeadlineSeconds[targetOf(setup, queue, 0).written.platform ?? 'http'];

/** Raises the deadline and the handler's timeout above its latency, where a deadline that long is allowed. */
export function allowMoreTime(setup: Setup, queue: QueueSetup): Fix | undefined {
  const target = targetOf(setup, queue, 0);
  const { latency, timeout } = target.initial;
  const { dispatchDeadline } = queue.initial;
  const changes =
    queue.states.some(
      ({ settings }) => settings.dispatchDeadline !== dispatchDeadline || settings.target !== target.index,
    ) || target.states.length > 1;
  const needed = firstWhere((limit) => shareSlowerThan(latency, limit) <= RARE_TIMEOUTS) * 1.1;
  const unit = needed > 120 ? 60 : 5;
  const limit = Math.min(longestDeadline(setup, queue), Math.ceil(needed / unit) * unit);
  if (changes || shareSlowerThan(latency, limit) >= NOTABLE_TIMEOUTS / 10) return undefined;
  const raised = [
    { what: 'the dispatch deadline', path: `${queue.path}.dispatchDeadline`, now: dispatchDeadline },
    { what: `the timeout of ${target.name}`, path: `${target.path}.timeout`, now: timeout },
  ].filter(({ now }) => now < limit);
  return {
    label: `Raise ${raised.map(({ what }) => what).join(' and ')} to ${formatDuration(limit)}`,
    edits: raised.map(({ path }) => ({ path, value: planDuration(limit) })),
  };
}

/** True where nothing but time limits can fail a queue's attempts, so that longer ones would end all failures. */
export function failsOnlyByTimeout(setup: Setup, queue: QueueSetup): boolean {
  const { errorRate, poisonRate, capacity, calls } = targetOf(setup, queue, 0).initial;
  return !errorRate && !poisonRate && !calls.length && capacity.kind === 'unlimited';
}

export function deadlineUnderLatency(setup: Setup, queue: QueueSetup): Finding[] {
  const { tooSlow, cutoff } = oddsOf(setup, queue, 0);
  if (tooSlow < NOTABLE_TIMEOUTS) return [];
  const target = targetOf(setup, queue, 0);
  const { latency, timeout } = settingsAt(target, 0);
  const { description, field } = shortestTimeout(setup, queue, 0);
  const longest = longestDeadline(setup, queue);
  const overrun = Math.min(timeout, meanLatency(latency)) - cutoff;
  return [
    {
      rule: 'deadline-under-latency',
      severity: 'warning',
      subject: queue.id,
      ...wholeRun(setup),
      message: sentences(
        `${tooSlow === 1 ? 'All' : `${formatShare(tooSlow)} of the`} attempts of ${queue.name} take longer than ${description}, and fail.`,
        timeout > cutoff &&
          `The handler is not stopped, so it runs on beside its retry${overrun > 0 ? ` for ${formatDuration(overrun)}` : ''}.`,
        shareSlowerThan(latency, longest) >= NOTABLE_TIMEOUTS &&
          `Even the longest deadline allowed, ${formatDuration(longest)}, is too short: split the work into smaller tasks.`,
      ),
      arithmetic: `${target.name} takes ${formatDuration(meanLatency(latency))} on average; ${formatShare(tooSlow)} of its requests take over ${formatDuration(cutoff)}.`,
      confirm: confirmFailures(
        setup,
        queue,
        `Attempts end as DEADLINE_EXCEEDED, with an attemptDuration of ${formatDuration(cutoff)}.`,
        TIMED_OUT,
      ),
      field,
      fix: allowMoreTime(setup, queue),
    },
  ];
}

/** Gives fixed names to every task that a target's handler creates, at the start and in its updates. */
export function nameChildren({ plan }: Setup, target: { id: string; path: string; index: number }): PlanEdit[] {
  const places = [
    { path: target.path, enqueues: entry(plan.targets, target.index).enqueues },
    ...(plan.events ?? []).flatMap((event, i) =>
      event.kind === 'updateTarget' && event.target === target.id
        ? [{ path: `events[${i}].set`, enqueues: event.set.enqueues }]
        : [],
    ),
  ];
  return places.flatMap(({ path, enqueues = [] }) =>
    enqueues.flatMap(({ named }, i) => (named ? [] : [{ path: `${path}.enqueues[${i}].named`, value: true }])),
  );
}

function timeoutSpan(run: Run, queues: Run['queues']): Span {
  const all = queues.flatMap(({ failedHistory }) => (failedHistory[TIMED_OUT] ? [failedHistory[TIMED_OUT]] : []));
  if (!all.length) return { from: 0, to: run.duration };
  const first = Math.min(...all.map((series) => Math.max(0, series.findIndex(Boolean))));
  const last = Math.max(...all.map((series) => series.findLastIndex(Boolean)));
  return { from: first * run.historyStep, to: Math.min(run.duration, Math.max(first + 1, last + 1) * run.historyStep) };
}

/** Work that was done although its attempt timed out, and the tasks that such work created a second time. */
export function duplicates(run: Run, target: TargetRun): Finding[] {
  const { duplicates: runs, requests } = target.measured;
  if (!runs) return [];
  const queues = feedersOf(run, target, run.duration).map(({ queue }) => queue);
  const span = timeoutSpan(run, queues);
  const sole = queues.length === 1 ? queues[0] : undefined;
  const children = sumOf(settingsAt(target, span.from).enqueues, ({ perTask, named }) => (named ? 0 : perTask));
  const common = {
    subject: target.id,
    ...span,
    confirm: confirmFailures(
      run,
      sole,
      "Each DEADLINE_EXCEEDED that the handler's own log shows as finished is one.",
      TIMED_OUT,
    ),
  };
  if (children > 0) {
    return [
      {
        rule: 'duplicate-tasks',
        severity: 'warning',
        ...common,
        message: `${target.name} creates about ${formatCount(Math.round(runs * children), 'duplicate task')} ${during(span)}, because a run that timed out and its retry both create theirs. With fixed names Cloud Tasks refuses the second copy, though any name of your own slows creation.`,
        arithmetic: `${formatCount(runs, 'timed-out run')} × ${formatCount(children, 'task')} each = ${tasks(runs * children)}.`,
        field: `${target.path}.enqueues`,
        fix: { label: `Give fixed names to the tasks that ${target.name} creates`, edits: nameChildren(run, target) },
      },
    ];
  }
  const tooSlow = sole && oddsOf(run, sole, 0).tooSlow > RARE_TIMEOUTS && failsOnlyByTimeout(run, sole);
  return [
    {
      rule: 'duplicate-work',
      severity: runs >= NOTABLE_DUPLICATES * requests ? 'warning' : 'info',
      ...common,
      message: `${target.name} finishes ${formatCount(runs, 'run')} ${during(span)} after the attempt has timed out, so a retry does the same work again. Make the handler safe to repeat.`,
      arithmetic: `${whole(runs)} of ${formatCount(requests, 'request')} = ${formatShare(runs / Math.max(runs, requests))}.`,
      field: sole && !target.initial.errorRate ? `${sole.path}.dispatchDeadline` : target.path,
      fix: tooSlow ? allowMoreTime(run, sole) : undefined,
    },
  ];
}

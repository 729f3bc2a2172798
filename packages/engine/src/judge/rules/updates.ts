import { planDuration } from '../../base/duration.ts';
import { formatDuration, formatMoment, formatRate } from '../../base/format.ts';
import { entry, firstOfEach } from '../../base/lists.ts';
import { LOG_CONDITIONS, METRICS } from '../../formulas/monitoring.ts';
import { SERVICE_LIMITS } from '../../limits.ts';
import type { QueueChange } from '../../model/model.ts';
import type { QueueSetup, Setup } from '../../model/setup.ts';
import { hasRoute, ROUTE_DELAY } from '../../plan/routing.ts';
import type { PlanEvent } from '../../plan/schema.ts';
import { derivedBurst } from '../../policy/settings.ts';
import type { Finding } from '../../result/schema.ts';
import { confirmCreations, type Fix, logsOf, wholeRun } from '../wording.ts';

type Update = Extract<PlanEvent, { kind: 'updateQueue' }>;

const eventOf = ({ plan }: Setup, { event }: QueueChange): PlanEvent => entry(plan.events ?? [], event);

const changesRoute = ({ set, clear = [] }: Update): boolean =>
  set?.target !== undefined || hasRoute(set) || clear.some((path) => /uriOverride|RoutingOverride/.test(path));

/** An event that reaches several parts of a group is still one finding. */
const oncePerField = (findings: Finding[]): Finding[] => firstOfEach(findings, ({ field }) => field);

function pauseAround(update: Update, { at, event }: QueueChange): Fix {
  const on = { queue: update.queue, ...(update.part && { part: update.part }) };
  return {
    label: 'Pause, update, wait a minute, then resume',
    // Events at one instant apply in list order, so the pause takes the update's place.
    edits: [
      { path: `events[${event}]`, value: { kind: 'pause', at: update.at, ...on } },
      { path: 'events[]', value: update },
      { path: 'events[]', value: { kind: 'resume', at: planDuration(at + ROUTE_DELAY), ...on } },
    ],
  };
}

export function routingWithoutPause(setup: Setup, queue: QueueSetup): Finding[] {
  const paused = queue.model.lanes.map(() => queue.model.start === 'paused');
  const resumes = queue.model.lanes.map((): QueueChange[] => []);
  for (const change of queue.changes.toReversed()) if (change.kind === 'resume') resumes[change.lane]?.push(change);
  const findings = queue.changes.flatMap((change): Finding[] => {
    const { at, lane, kind } = change;
    if (kind === 'pause' || kind === 'resume' || kind === 'recreate') paused[lane] = kind === 'pause';
    if (kind === 'resume') resumes[lane]?.pop();
    const update = eventOf(setup, change);
    if (update.kind !== 'updateQueue' || !changesRoute(update)) return [];
    const resume = resumes[lane]?.at(-1);
    const early = resume && resume.at < at + ROUTE_DELAY - 1e-9 ? resume : undefined;
    if (paused[lane] && !early) return [];
    const simple = update.until === undefined && !early;
    const fault =
      early && paused[lane]
        ? {
            what: `${queue.name} is resumed only ${formatDuration(early.at - at)} after its route changes at ${formatMoment(at)}.`,
            fix: {
              label: `Resume at ${formatMoment(at + ROUTE_DELAY)}`,
              edits: [{ path: `events[${early.event}].at`, value: planDuration(at + ROUTE_DELAY) }],
            },
          }
        : {
            what: `The route of ${queue.name} changes at ${formatMoment(at)} while it is running.`,
            fix: simple ? pauseAround(update, change) : undefined,
          };
    return [
      {
        rule: 'routing-without-pause',
        severity: 'warning',
        subject: queue.id,
        from: at,
        to: Math.min(setup.model.duration, at + ROUTE_DELAY),
        message: `${fault.what} A new route takes up to a minute to apply, and until then tasks may still go to the old one.`,
        arithmetic: `The old route may be used until ${formatMoment(at)} + ${ROUTE_DELAY} s = ${formatMoment(at + ROUTE_DELAY)}. The simulation switches at once.`,
        confirm: {
          logFilter: logsOf(setup, queue, LOG_CONDITIONS.responses),
          reading: "Attempts go on in the minute after the update, and the old target's own log shows some of them.",
        },
        field: `events[${change.event}]`,
        fix: fault.fix,
      },
    ];
  });
  return oncePerField(findings);
}

/** The service refuses this outright, so the plan cannot be carried out. */
export function routingWithCmek(setup: Setup, queue: QueueSetup): Finding[] {
  if (!setup.plan.cmek) return [];
  const update = queue.changes.find((change) => {
    const event = eventOf(setup, change);
    return event.kind === 'updateQueue' && hasRoute(event.set);
  });
  const fromStart = hasRoute(queue.written);
  if (!fromStart && !update) return [];
  const overrides = ['httpTarget.uriOverride', 'appEngineRoutingOverride'].map((path) => ({
    path: `${queue.path}.${path}`,
  }));
  const from = fromStart ? 0 : (update?.at ?? 0);
  return [
    {
      rule: 'routing-with-cmek',
      severity: 'error',
      subject: queue.id,
      ...wholeRun(setup),
      from,
      message: `${queue.name} uses queue-level routing from ${formatMoment(from)}, which Cloud Tasks refuses in a project with customer-managed keys. It will neither apply the route nor create tasks in a queue that has one, so put the route in each task.`,
      arithmetic: 'The plan sets both cmek and a routing override; Google documents that they exclude each other.',
      confirm: confirmCreations('every call fails; so does UpdateQueue.'),
      field: fromStart
        ? overrides[queue.written.httpTarget?.uriOverride ? 0 : 1]?.path
        : `events[${update?.event}].set`,
      fix: update ? undefined : { label: 'Remove the routing override', edits: overrides },
    },
  ];
}

/** A bucket size that was chosen, until an update through the API derives it anew. */
export function burstLost(setup: Setup, queue: QueueSetup): Finding[] {
  const limits = queue.model.lanes.map(() => queue.initial.rateLimits);
  const reported = queue.written.imported?.rate === undefined ? undefined : queue.written.imported.burst;
  const findings = queue.changes.flatMap((change): Finding[] => {
    const update = eventOf(setup, change);
    if (change.kind !== 'updateQueue' || update.kind !== 'updateQueue') return [];
    const before = entry(limits, change.lane);
    const after = change.settings.rateLimits;
    limits[change.lane] = after;
    const was = before.maxBurstSize;
    // What the API reported may be its own derivation, which differs a little from ours.
    const derived =
      was === derivedBurst(before.maxDispatchesPerSecond) ||
      (was === reported && was >= derivedBurst(0) && was <= 2 * derivedBurst(before.maxDispatchesPerSecond));
    if (derived || was === after.maxBurstSize || update.set?.rateLimits?.maxBurstSize) return [];
    return [
      {
        rule: 'burst-lost',
        severity: 'warning',
        subject: queue.id,
        ...wholeRun(setup),
        from: change.at,
        message: `The update of ${queue.name} at ${formatMoment(change.at)} changes its burst size from ${was} to ${after.maxBurstSize}. Any update through gcloud, Terraform or the v2 API derives the burst anew; to keep yours, make the change in queue.yaml.`,
        arithmetic: `The burst derived from ${formatRate(after.maxDispatchesPerSecond)} is a fifth of the rate and at least ${derivedBurst(0)}: ${after.maxBurstSize}.`,
        confirm: {
          metric: METRICS.requests,
          reading:
            'After the call with api_method="UpdateQueue", "gcloud tasks queues describe" shows the new maxBurstSize.',
        },
        field: `events[${change.event}]`,
      },
    ];
  });
  return oncePerField(findings);
}

export function queueNameHeld(setup: Setup, queue: QueueSetup): Finding[] {
  const held = SERVICE_LIMITS.queueNameReuseSeconds;
  const findings = queue.changes
    .filter(({ kind }) => kind === 'recreate')
    .map(
      ({ at, event }): Finding => ({
        rule: 'queue-name-held',
        severity: 'warning',
        subject: queue.id,
        ...wholeRun(setup),
        from: at,
        message: `${queue.name} is deleted and created again at ${formatMoment(at)}, but Cloud Tasks holds a deleted queue's name for ${formatDuration(held)}. The new queue needs another name, and starts cold; a purge keeps both the name and the warmth.`,
        arithmetic: `The name is free from ${formatMoment(at + held)}; an earlier edition of Google's limits says 7 days. The simulation lets the new queue start at once.`,
        confirm: { metric: METRICS.requests, reading: 'With api_method="CreateQueue": the call fails.' },
        field: `events[${event}]`,
        fix: { label: 'Purge the queue instead', edits: [{ path: `events[${event}].kind`, value: 'purge' }] },
      }),
    );
  return oncePerField(findings);
}

import { planDuration, seconds } from '../../base/duration.ts';
import { formatCount, formatDuration, formatNumber, formatRate } from '../../base/format.ts';
import { SERVICE_LIMITS } from '../../limits.ts';
import type { Lane } from '../../model/model.ts';
import type { Moment } from '../../model/timeline.ts';
import { ROUTE_DELAY } from '../../plan/routing.ts';
import type { Plan, PlanQueue } from '../../plan/schema.ts';
import { rateLimitsOf, retryConfigOf } from '../../plan/settings.ts';
import { DEFAULT_DISPATCH_DEADLINE } from '../../policy/settings.ts';
import {
  chained,
  forEachQueue,
  onEveryQueue,
  type QueueSet,
  queueSet,
  runsInParallel,
} from '../commands/queue-commands.ts';
import { changeFlags, clearedBy, routeDiffers, startFlags } from '../commands/queue-flags.ts';
import { listed, oneLine } from '../plain-text.ts';
import { AUTH_OVERRIDES, hasToken, lostBurst, QUEUE_YAML_PAUSES } from '../warnings.ts';
import { reroutes } from './as-operated.ts';
import { routeNotes } from './route-notes.ts';
import type { Draft } from './schema.ts';
import { checkSize } from './size.ts';

type QueueMoment = Extract<Moment, { queue: number }>;
type Update = Extract<Moment, { kind: 'updateQueue' }>;

/** The queues of one entry that one command serves. */
interface Subject {
  plan: Plan;
  queue: PlanQueue;
  set: QueueSet;
  label: string;
}

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);
const deadlineOf = (queue: PlanQueue): number => seconds(queue.dispatchDeadline ?? DEFAULT_DISPATCH_DEADLINE);

export const planNote = (plan: Plan, { event, restores }: Pick<Moment, 'event' | 'restores'>): string[] => {
  const note = oneLine(plan.events?.[event]?.note ?? '');
  return note ? [restores ? `End of: ${note}` : note] : [];
};

export function queueLabel({ id, count = 1 }: PlanQueue, names: string[]): string {
  if (names.length === 1) return names.join();
  return names.length === count
    ? `${id} (${formatCount(count, 'queue')})`
    : `${formatNumber(names.length)} queues of ${id}`;
}

/** A record for each entry, so that an undo touches no queue but its step's. */
export const backupFile = ({ id }: PlanQueue): string => `before-${id}.yaml`;

function changeSummary({ before, after }: Update, { set }: Subject): string {
  const [was, now] = [rateLimitsOf(before), rateLimitsOf(after)];
  const each = set.names.length > 1 ? ' each' : '';
  const changes = [
    was.maxDispatchesPerSecond !== now.maxDispatchesPerSecond &&
      `rate from ${formatRate(was.maxDispatchesPerSecond)} to ${formatRate(now.maxDispatchesPerSecond)}${each}`,
    was.maxConcurrentDispatches !== now.maxConcurrentDispatches &&
      `concurrency from ${formatNumber(was.maxConcurrentDispatches)} to ${formatNumber(now.maxConcurrentDispatches)}${each}`,
    !same(retryConfigOf(before), retryConfigOf(after)) && 'retry settings',
    before.target !== after.target ? `route to ${after.target}` : routeDiffers(before, after) && 'route',
    deadlineOf(before) !== deadlineOf(after) && 'dispatch deadline',
  ];
  return (
    listed(
      changes.filter((change) => change !== false),
      changes.length,
    ) || 'settings'
  );
}

function updateNotes({ before, after }: Update, { plan }: Subject): string[] {
  const routed = routeDiffers(before, after);
  const burst = lostBurst(after);
  const discarded = !burst && lostBurst(before);
  return [
    ...(routed ? routeNotes(plan, before, after) : []),
    ...(!routed && hasToken(after) && !same(before.httpTarget, after.httpTarget) ? [AUTH_OVERRIDES] : []),
    ...(!routed && before.target !== after.target
      ? [
          `The plan moves the tasks to ${after.target} but gives no route. Add httpTarget.uriOverride or appEngineRoutingOverride to the event to get the command.`,
        ]
      : []),
    ...(burst
      ? [
          `gcloud cannot set the burst size (${burst}). Deploy a queue.yaml with bucket_size instead. ${QUEUE_YAML_PAUSES}`,
        ]
      : []),
    ...(discarded
      ? [
          `Any update makes the API derive the burst size anew: ${rateLimitsOf(before).maxBurstSize} becomes about ${rateLimitsOf(after).maxBurstSize}.`,
        ]
      : []),
    ...(deadlineOf(before) === deadlineOf(after)
      ? []
      : [
          `In the producer, give new tasks a dispatch deadline of ${planDuration(deadlineOf(after))}. Tasks that are already queued keep theirs.`,
        ]),
  ];
}

/** Going back clears what the plan did not state at first, where the real queue may have had a value of its own. */
function unstatedNotes(from: PlanQueue, to: PlanQueue, { queue }: Subject): string[] {
  const known = new Set(clearedBy(startFlags(queue)));
  const unstated = new Set(clearedBy(startFlags(queue, true)));
  const guessed = clearedBy(changeFlags(from, to)).filter((name) => unstated.has(name) && !known.has(name));
  return guessed.length
    ? [`This clears ${guessed.join(', ')}. If ${backupFile(queue)} shows a value of the queue's own, set that instead.`]
    : [];
}

function updateStep(moment: Update, subject: Subject): Omit<Draft, 'at'> {
  const { before, after } = moment;
  const update = (from: PlanQueue, to: PlanQueue): string | undefined => {
    const flags = changeFlags(from, to);
    return flags.length ? onEveryQueue(subject.set, 'update', flags) : undefined;
  };
  const command = update(before, after);
  const notes = [...updateNotes(moment, subject), ...(moment.restores ? unstatedNotes(before, after, subject) : [])];
  const back = reroutes(moment)
    ? 'With the queue paused, put the route back; resume a minute later.'
    : 'Put the settings back.';
  return {
    kind: 'queue',
    title: `${moment.restores ? 'Restore' : 'Update'} ${subject.label}: ${changeSummary(moment, subject)}`,
    command,
    notes: command || notes.length ? notes : ['The queue already has these settings, so there is nothing to run.'],
    undo: {
      text: [back, ...unstatedNotes(after, before, subject)].join(' '),
      command: update(after, before),
    },
  };
}

const purgeNote = (asks: boolean): string =>
  `This deletes every task for good. For up to a minute afterwards, some may still be dispatched. ${asks ? 'On a terminal, gcloud asks once for each queue.' : 'It starts at once: gcloud does not ask.'}`;
const NO_UNDO = { text: 'None: the tasks are gone, and only the producer can create them again.' };

function stepOf(moment: QueueMoment, subject: Subject): Omit<Draft, 'at'> {
  const { set, label } = subject;
  switch (moment.kind) {
    case 'updateQueue':
      return updateStep(moment, subject);
    case 'pause':
      return {
        kind: 'queue',
        title: `Pause ${label}`,
        command: onEveryQueue(set, 'pause'),
        notes: ['A paused queue still accepts tasks, and attempts in flight finish.'],
        undo: { text: 'Resume. The queue restarts cold.', command: onEveryQueue(set, 'resume') },
      };
    case 'resume':
      return {
        kind: 'queue',
        title: `Resume ${label}`,
        command: onEveryQueue(set, 'resume'),
        notes: ['A resumed queue is cold, and climbs to its rate over minutes.'],
        undo: { text: 'Pause again.', command: onEveryQueue(set, 'pause') },
      };
    case 'purge':
      return {
        kind: 'queue',
        title: `Purge ${label}`,
        command: onEveryQueue(set, 'purge'),
        notes: [purgeNote(!runsInParallel(set))],
        undo: NO_UNDO,
      };
    case 'recreate':
      return {
        kind: 'queue',
        title: `Empty and restart ${label}`,
        command: forEachQueue(set, (gcloud) => chained([gcloud('pause'), gcloud('purge'), gcloud('resume')])),
        notes: [
          `The plan deletes the queue and creates it again. Do not: a deleted queue's name cannot be used for ${formatDuration(SERVICE_LIMITS.queueNameReuseSeconds)}. These commands leave it empty and cold all the same.`,
          purgeNote(true),
        ],
        undo: NO_UNDO,
      };
  }
}

/** Joins what happens to several parts of a group at one instant, wherever one command serves them. */
function batches(moments: QueueMoment[]): QueueMoment[][] {
  const all: QueueMoment[][] = [];
  let open = new Map<string, QueueMoment[]>();
  let current = '';
  for (const moment of moments) {
    const isUpdate = moment.kind === 'updateQueue';
    const occasion = [moment.at, moment.kind, moment.queue, isUpdate && moment.event].join();
    if (occasion !== current) [current, open] = [occasion, new Map()];
    const command = isUpdate
      ? [changeFlags(moment.before, moment.after), changeFlags(moment.after, moment.before)].join('\n')
      : '';
    const batch = open.get(command) ?? [];
    if (!batch.length) all.push(batch);
    batch.push(moment);
    open.set(command, batch);
  }
  return all;
}

function routeChecks({ set, label }: Subject, at: number, resumesAt: number | undefined): Draft[] {
  return [
    {
      kind: 'wait',
      at,
      title: `Wait a minute for the route of ${label}`,
      command: `sleep ${ROUTE_DELAY}`,
      notes: ['A queue that resumes sooner may still send tasks by the old route.'],
    },
    {
      kind: 'verify',
      at: resumesAt ?? at + ROUTE_DELAY,
      title: `Check the route of ${label}`,
      command: forEachQueue(set, (gcloud) => [gcloud('describe')]),
      stopIf: ['httpTarget or appEngineRoutingOverride is not as you set it.'],
      undo: { text: 'If it is not, pause the queue and update it again.', command: onEveryQueue(set, 'pause') },
    },
  ];
}

/** A step for every event on a queue and for every `until`. The plan must already pause around changes of route. */
export function queueSteps(plan: Plan, lanes: Lane[][], timeline: Moment[]): Draft[] {
  const moments = timeline.filter((moment) => 'queue' in moment);
  // The end of an update comes first in its instant, but a change of route needs its pause before it.
  const rerouted = new Set(moments.filter(reroutes).map(({ queue }) => queue));
  const early = ({ kind, queue }: QueueMoment): number => Number(kind === 'pause' && rerouted.has(queue));
  moments.sort((a, b) => a.at - b.at || early(b) - early(a));
  const sets = plan.queues.map((queue) => queueSet(plan, queue));
  const all = batches(moments);
  checkSize(
    all.length,
    moments.reduce((sum, { queue, lane }) => sum + (lanes[queue]?.[lane]?.count ?? 0), 0),
  );
  return all.flatMap((batch) => {
    const [moment] = batch;
    const queue = plan.queues[moment?.queue ?? -1];
    const whole = sets[moment?.queue ?? -1];
    if (!moment || !queue || !whole) return [];
    const names = [...new Set(batch.map(({ lane }) => lane))].flatMap((lane) => {
      const { first = 0, count = 0 } = lanes[moment.queue]?.[lane] ?? {};
      return whole.names.slice(first, first + count);
    });
    const subject = { plan, queue, set: { ...whole, names }, label: queueLabel(queue, names) };
    const step = stepOf(moment, subject);
    const notes = [...new Set(batch.flatMap((each) => planNote(plan, each))), ...(step.notes ?? [])];
    const draft = { ...step, at: moment.at, notes, queues: [queue.id] };
    if (!reroutes(moment)) return [draft];
    const resume = moments.find(
      (later) =>
        later.kind === 'resume' && later.queue === moment.queue && later.lane === moment.lane && later.at > moment.at,
    );
    return [draft, ...routeChecks(subject, moment.at, resume?.at)];
  });
}

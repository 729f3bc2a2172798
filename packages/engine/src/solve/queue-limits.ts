import { planDuration, seconds } from '../base/duration.ts';
import { formatCount, formatDuration, formatMoment, formatNumber, formatRate } from '../base/format.ts';
import { maxOf } from '../base/lists.ts';
import { smallBucket } from '../judge/limit-edits.ts';
import { sentences } from '../judge/wording.ts';
import type { Model } from '../model/model.ts';
import { type QueueSetup, setupOf } from '../model/setup.ts';
import { applyEdits } from '../plan/edit.ts';
import type { PlanEvent } from '../plan/schema.ts';
import type { Draft } from './draft.ts';
import type { LimitPlanner, Setting } from './limit-planner.ts';
import type { Strategy } from './strategy.ts';

type Update = Extract<PlanEvent, { kind: 'updateQueue' }>;

const setsLimits = (event: PlanEvent): event is Update =>
  event.kind === 'updateQueue' &&
  Boolean(event.set?.rateLimits ?? event.clear?.some((path) => path.startsWith('rateLimits')));

/** What is left of a user's update without its limits, which the schedule replaces. */
function withoutLimits(event: Update): PlanEvent[] {
  const clear = event.clear?.filter((path) => !path.startsWith('rateLimits'));
  const rest = applyEdits(event, [
    { path: 'set.rateLimits' },
    { path: 'clear', value: clear?.length ? clear : undefined },
  ]);
  return rest.set || rest.clear ? [rest] : [];
}

function eventsOf(id: string, schedule: Setting[], configured: Setting): PlanEvent[] {
  let running = configured;
  return schedule.flatMap((setting, i): PlanEvent[] => {
    const when = { at: planDuration(setting.at), queue: id };
    const wasPaused = schedule[i - 1]?.slots === 0;
    if (setting.slots === 0) return wasPaused ? [] : [{ kind: 'pause', ...when }];
    const rateLimits = {
      ...(setting.rate !== running.rate && { maxDispatchesPerSecond: setting.rate }),
      ...(setting.slots !== running.slots && { maxConcurrentDispatches: setting.slots }),
    };
    running = setting;
    const update: PlanEvent[] = Object.keys(rateLimits).length
      ? [{ kind: 'updateQueue', ...when, set: { rateLimits } }]
      : [];
    return wasPaused ? [...update, { kind: 'resume', ...when }] : update;
  });
}

function stairsReason({ staircases }: Strategy, queue: number): string {
  const own = staircases.filter(({ queues }) => queues.includes(queue));
  const names = (forScaleOut: boolean): string => {
    const subjects = own.flatMap((stairs) => (Boolean(stairs.forScaleOut) === forScaleOut ? stairs.subject.name : []));
    return new Intl.ListFormat('en').format(new Set(subjects));
  };
  const hold = Math.max(0, ...own.map(({ holds }) => holds[0] ?? 0));
  return [
    names(false) && `500/50/5 lets ${names(false)} rise by at most 50% every five minutes.`,
    names(true) && `Instances need time to start, so ${names(true)} climb in steps.`,
    hold > 0 && `The first step is ${formatDuration(hold)} longer, because a throttled queue takes time to reach it.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Where the steps lead, as in `down to 33/s and then to 500/s at T+50:40`. */
function courseOf(first: Setting, schedule: Setting[]): string {
  const running = schedule.filter(({ slots }) => slots > 0);
  const last = running.at(-1) ?? first;
  const lowest = Math.min(...running.map(({ rate }) => rate));
  const dip = lowest < Math.min(first.rate, last.rate) ? `down to ${formatRate(lowest)} and then ` : '';
  const slots = last.slots === first.slots ? '' : ` and ${formatCount(last.slots, 'slot')}`;
  return `${dip}to ${formatRate(last.rate)}${slots} at ${formatMoment(schedule.at(-1)?.at ?? 0)}`;
}

/** Sets one queue entry's first limits, and returns the events that step them. */
function planQueue(
  draft: Draft,
  planner: LimitPlanner,
  strategy: Strategy,
  queue: QueueSetup,
  hadSteps: boolean,
): PlanEvent[] {
  const { index, id, name, count } = queue;
  const { maxDispatchesPerSecond: hadRate, maxConcurrentDispatches: hadSlots } = queue.initial.rateLimits;
  const schedule = planner.schedule(index);
  const running = schedule.filter(({ slots }) => slots > 0);
  const [first = { at: 0, rate: hadRate, slots: hadSlots }] = running;
  const events = eventsOf(id, schedule, first);
  const limits = [
    first.rate !== hadRate && `${formatRate(first.rate)} (was ${formatRate(hadRate)})`,
    first.slots !== hadSlots && `${formatCount(first.slots, 'slot')} (was ${formatNumber(hadSlots)})`,
  ].filter(Boolean);
  if (!limits.length && !events.length && !hadSteps) return [];
  const each = count > 1 ? `each of the ${formatNumber(count)} queues of ${name}` : name;
  const steps = events.length ? `in ${formatCount(events.length, 'step')} ${courseOf(first, schedule)}` : '';
  const summary = limits.length
    ? `Set ${each} to ${limits.join(' and ')}${steps && `, then go ${steps}`}.`
    : steps
      ? `Take ${each} ${steps}.`
      : `Drop the rate steps of ${each}.`;
  const fastest = maxOf(running, ({ rate }) => rate);
  const raised = fastest > hadRate || schedule.some(({ slots }) => slots > hadSlots);
  const lowered = fastest < hadRate || schedule.some(({ slots }) => slots < hadSlots) || events.length > 0;
  const reason = sentences(planner.reason(index, lowered, raised), stairsReason(strategy, index));
  const path = `${queue.path}.rateLimits`;
  draft.change(
    { path, summary, reason: reason || 'The limits hold without them.' },
    ...(first.rate === hadRate ? [] : [{ path: `${path}.maxDispatchesPerSecond`, value: first.rate }]),
    ...(first.slots === hadSlots ? [] : [{ path: `${path}.maxConcurrentDispatches`, value: first.slots }]),
    { path: `${path}.maxBurstSize`, value: events.length ? undefined : smallBucket(queue) },
  );
  return events;
}

/** Sets the limits of every sized queue, and puts the events that step them in place of the user's own. */
export function planLimits(draft: Draft, model: Model, planner: LimitPlanner, strategy: Strategy): void {
  const sized = setupOf(model).queues.filter(({ index }) => strategy.sized.has(index));
  const ids = new Set(sized.map(({ id }) => id));
  const given = draft.plan.events ?? [];
  const stepped = new Set(given.filter(setsLimits).flatMap(({ queue }) => (ids.has(queue) ? queue : [])));
  const steps = sized.flatMap((queue) => planQueue(draft, planner, strategy, queue, stepped.has(queue.id)));
  if (!steps.length && !stepped.size) return;
  const others = given.flatMap((event) =>
    setsLimits(event) && stepped.has(event.queue) ? withoutLimits(event) : event,
  );
  // Sorting is stable, so an update comes before a resume at the same instant.
  const events = [...steps, ...others].sort((a, b) => seconds(a.at) - seconds(b.at));
  draft.plan = applyEdits(draft.plan, [{ path: 'events', value: events.length ? events : undefined }]);
}

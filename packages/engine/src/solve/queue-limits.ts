import { planDuration, seconds } from '../base/duration.ts';
import { formatCount, formatDuration, formatMoment, formatNumber, formatRate } from '../base/format.ts';
import { entry, kept } from '../base/lists.ts';
import { smallBucket } from '../judge/limit-edits.ts';
import type { Model } from '../model/model.ts';
import { setupOf } from '../model/setup.ts';
import { applyEdits } from '../plan/edit.ts';
import type { PlanEvent } from '../plan/schema.ts';
import type { Draft } from './draft.ts';
import { LimitPlanner, type Setting } from './limit-planner.ts';
import type { Strategy } from './strategy.ts';

/** The user's events without this queue's own rate steps, which the schedule replaces. */
function withoutSteps(events: PlanEvent[], id: string): PlanEvent[] {
  return events.flatMap((event) => {
    if (event.kind !== 'updateQueue' || event.queue !== id) return [event];
    const clear = event.clear?.filter((path) => !path.startsWith('rateLimits'));
    const rest = applyEdits(event, [
      { path: 'set.rateLimits' },
      { path: 'clear', value: clear?.length ? clear : undefined },
    ]);
    return rest.set || rest.clear ? [rest] : [];
  });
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

/** Sets the limits of every sized queue, and the events that step them. */
export function planLimits(draft: Draft, model: Model, strategy: Strategy): void {
  const planner = new LimitPlanner(model, strategy);
  for (const queue of [...strategy.sized.keys()].sort((a, b) => a - b)) {
    const { id, count, settings } = entry(model.queues, queue);
    const { maxDispatchesPerSecond: hadRate, maxConcurrentDispatches: hadSlots } = settings.rateLimits;
    const schedule = planner.schedule(queue);
    const first = schedule.find(({ slots }) => slots > 0) ?? { at: 0, rate: hadRate, slots: hadSlots };
    const events = eventsOf(id, schedule, first);
    const rates = schedule.filter(({ slots }) => slots > 0).map(({ rate }) => rate);
    const raised = Math.max(...rates) > hadRate || schedule.some(({ slots }) => slots > hadSlots);
    const reason = [
      planner.reason(
        queue,
        Math.max(...rates) < hadRate || schedule.some(({ slots }) => slots < hadSlots) || events.length > 0,
        raised,
      ),
      stairsReason(strategy, queue),
    ]
      .filter(Boolean)
      .join(' ');
    const kept = withoutSteps(draft.plan.events ?? [], id);
    const dropsSteps = JSON.stringify(kept) !== JSON.stringify(draft.plan.events ?? []);
    const each = count > 1 ? `each of the ${formatNumber(count)} queues of "${id}"` : `"${id}"`;
    const path = `queues[${queue}].rateLimits`;
    const parts = [
      first.rate !== hadRate && `${formatRate(first.rate)} (was ${formatRate(hadRate)})`,
      first.slots !== hadSlots && `${formatCount(first.slots, 'slot')} (was ${formatNumber(hadSlots)})`,
    ].filter(Boolean);
    const lastRate = rates.at(-1) ?? first.rate;
    const end = `${formatRate(lastRate)} at ${formatMoment(schedule.at(-1)?.at ?? 0)}`;
    const then = events.length ? `in ${formatCount(events.length, 'step')} to ${end}` : '';
    if (!parts.length && !then && !dropsSteps) continue;
    const summary = parts.length
      ? `Set ${each} to ${parts.join(' and ')}${then && `, then go ${then}`}.`
      : then
        ? `Take ${each} ${then}.`
        : `Drop the rate steps of ${each}.`;
    // Sorting is stable, so an update comes before a resume at the same instant.
    const merged = [...events, ...kept].sort((a, b) => seconds(a.at) - seconds(b.at));
    draft.change(
      { path, summary, reason: reason || 'The limits hold without them.' },
      ...(first.rate === hadRate ? [] : [{ path: `${path}.maxDispatchesPerSecond`, value: first.rate }]),
      ...(first.slots === hadSlots ? [] : [{ path: `${path}.maxConcurrentDispatches`, value: first.slots }]),
      {
        path: `${path}.maxBurstSize`,
        value: events.length ? undefined : smallBucket(entry(setupOf(model).queues, queue)),
      },
      ...(events.length || dropsSteps ? [{ path: 'events', value: merged.length ? merged : undefined }] : []),
    );
  }
}

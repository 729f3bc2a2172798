import { planDuration, seconds } from '../base/duration.ts';
import { formatCount, formatDuration, formatMoment, formatNumber, formatRate } from '../base/format.ts';
import { typeableAbove } from '../formulas/rounding.ts';
import { SERVICE_LIMITS } from '../limits.ts';
import type { Model } from '../model/model.ts';
import { applyEdits } from '../plan/edit.ts';
import type { PlanEvent } from '../plan/schema.ts';
import { type Allowance, allowancesOf, keptBurst } from './allowance.ts';
import type { Draft } from './draft.ts';
import { type Demand, demandsOf, entry, HEADROOM, Snapshot } from './load.ts';
import { stepsOf } from './staircase.ts';
import type { Strategy } from './strategy.ts';

/** One queue's limits from a moment on. No slots means paused. */
interface Setting {
  at: number;
  rate: number;
  slots: number;
}

/** Slots over the mean in flight, so that a spread of latencies does not make concurrency the limit. */
const SPARE_SLOTS = 1.5;
/** A rate this far over what the slots carry never binds, yet is reached, which gives the queue its bucket back. */
const SPARE_RATE = 1.05;

const roundUp = (value: number): number => {
  const unit = 10 ** Math.floor(Math.log10(value)) / (value < 10 ? 1 : 2);
  return typeableAbove(Math.ceil(value / unit - 1e-9) * unit);
};

/** The first moment at which a queue entry can dispatch. Until then its limits can simply be its configuration. */
export function firstDispatch(model: Model, queue: number): number {
  const { backlog, start } = entry(model.queues, queue);
  const fed = model.targets.some(({ settings }) => settings.enqueues.some((fan) => fan.queue === queue));
  const due = model.sources.flatMap(({ queue: into, segments, impulses, dueAt, scheduleDelay }) => {
    const created = Math.min(segments[0]?.from ?? model.duration, impulses[0]?.at ?? model.duration);
    return into === queue ? [Math.max(dueAt, created + scheduleDelay)] : [];
  });
  const resumed =
    model.changes.find((change) => change.kind === 'resume' && change.queue === queue)?.at ?? model.duration;
  return Math.max(start === 'paused' ? resumed : 0, backlog || fed ? 0 : Math.min(model.duration, ...due));
}

/** Works out each sized queue's limits over time: what it wants, within its targets' capacity and its staircases. */
class LimitPlanner {
  private readonly demands: Demand[];
  private readonly phases: { at: number; snapshot: Snapshot; allowances: Allowance[] }[];
  private readonly steps: ReturnType<typeof stepsOf>[];

  constructor(
    private readonly model: Model,
    private readonly strategy: Strategy,
  ) {
    this.demands = demandsOf(model);
    const rerouted = model.changes.filter(
      (change) =>
        change.kind === 'updateTarget' ||
        (change.kind === 'updateQueue' && entry(model.queues, change.queue).settings.target !== change.settings.target),
    );
    this.phases = [...new Set([0, ...rerouted.map(({ at }) => at)])].map((at) => {
      const snapshot = new Snapshot(model, at);
      return { at, snapshot, allowances: allowancesOf(model, snapshot, this.demands, strategy) };
    });
    const throughput = (queue: number): number =>
      Math.max(...this.phases.map(({ at }) => this.unstepped(queue, at).throughput));
    this.steps = strategy.staircases.map((staircase) =>
      stepsOf(staircase, model, this.demands, (queue) => entry(model.queues, queue).count * throughput(queue)),
    );
  }

  schedule(queue: number): Setting[] {
    const stairs = this.strategy.staircases.flatMap(({ queues }, i) => {
      const member = queues.indexOf(queue);
      return member < 0 ? [] : [entry(this.steps, i).map(({ at, rates }) => ({ at, rate: entry(rates, member) }))];
    });
    const start = firstDispatch(this.model, queue);
    const times = [...this.phases, ...stairs.flat()]
      .map(({ at }) => at)
      .filter((at) => at > start && at < this.model.duration);
    const settings = [start, ...new Set(times.sort((a, b) => a - b))].map((at): Setting => {
      const { rate, slots, throughput } = this.unstepped(queue, at);
      const stepped = stairs.map((steps) => steps.findLast((step) => step.at <= at)?.rate ?? rate);
      const top = stairs.length && slots > 0 ? Math.min(rate, typeableAbove(throughput * SPARE_RATE)) : rate;
      return { at: at === start && slots > 0 ? 0 : at, rate: Math.min(top, ...stepped), slots };
    });
    return settings.filter(({ rate, slots }, i) => rate !== settings[i - 1]?.rate || slots !== settings[i - 1]?.slots);
  }

  reason(queue: number, lowered: boolean, raised: boolean): string {
    const capacity = [...new Set(this.phases.flatMap(({ allowances }) => entry(allowances, queue).reasons))];
    const { rate } = entry(this.demands, queue);
    const unknown = entry(this.model.plan.targets, entry(this.model.queues, queue).settings.target);
    const need =
      this.strategy.sized.get(queue) === 'enough'
        ? `Its traffic needs ${formatRate(rate)}, retries included, plus room for chance.`
        : 'Its own limits were holding it back.';
    const caution = unknown.capacity
      ? []
      : [`The plan gives no capacity for ${unknown.id}: check that it can take this.`];
    return [...(raised ? [need, ...caution] : []), ...(lowered || raised ? capacity : [])].join(' ');
  }

  /** An injector that is being stepped up need go no faster than the queues that it fills can empty. */
  private injectorRate(queue: number, at: number, snapshot: Snapshot): number {
    const children = this.strategy.staircases.flatMap(({ subject, queues }) =>
      subject.kind === 'creations' && queues.includes(queue) ? subject.indexes : [],
    );
    const rates = children
      .filter((child) => child !== queue)
      .map(
        (child) =>
          (entry(this.model.queues, child).count * this.unstepped(child, at, false).throughput) /
          snapshot.creates(queue, child),
      );
    return typeableAbove(Math.min(...rates) / entry(this.model.queues, queue).count);
  }

  private unstepped(
    queue: number,
    at: number,
    followsChildren = true,
  ): { rate: number; slots: number; throughput: number } {
    const { snapshot, allowances } = this.phases.findLast((phase) => phase.at <= at) ?? entry(this.phases, 0);
    const { count, settings } = entry(this.model.queues, queue);
    const allowance = entry(allowances, queue);
    const latencyIn = (when: Snapshot): number => when.latency(entry(when.queues, queue).target);
    const own = [
      settings,
      ...this.model.changes.flatMap((change) =>
        change.kind === 'updateQueue' && change.queue === queue ? [change.settings] : [],
      ),
    ].map(({ rateLimits }) => rateLimits);
    const mode = this.strategy.sized.get(queue) ?? 'within';
    const wanted = {
      within: 0,
      enough: (entry(this.demands, queue).rate * HEADROOM) / count,
      highest: SERVICE_LIMITS.dispatchesPerSecond,
    }[mode];
    const raise = (had: number[], needed: number, most: number): number =>
      needed > Math.max(...had) ? Math.min(most, roundUp(needed)) : Math.max(...had);
    const latency = latencyIn(snapshot);
    const useful = Math.min(wanted, (allowance.slots / latency) * SPARE_RATE);
    const rate = Math.min(
      allowance.rate,
      followsChildren ? this.injectorRate(queue, at, snapshot) : Number.POSITIVE_INFINITY,
      raise(
        own.map((limits) => limits.maxDispatchesPerSecond),
        useful,
        SERVICE_LIMITS.dispatchesPerSecond,
      ),
    );
    const inFlight = Math.min(wanted, rate) * Math.max(...this.phases.map((phase) => latencyIn(phase.snapshot)));
    const slots = Math.min(
      allowance.slots,
      Math.ceil(
        raise(
          own.map((limits) => limits.maxConcurrentDispatches),
          inFlight * SPARE_SLOTS,
          SERVICE_LIMITS.concurrentDispatches,
        ),
      ),
    );
    return { rate, slots, throughput: Math.min(rate, slots / latency) };
  }
}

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
  const names = (forScaleOut: boolean): string =>
    [
      ...new Set(own.flatMap((stairs) => ((stairs.forScaleOut ?? false) === forScaleOut ? [stairs.subject.name] : []))),
    ].join(' and ');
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
    const each = count > 1 ? `each of the ${formatNumber(count)} ${id} queues` : id;
    const path = `queues[${queue}].rateLimits`;
    const parts = [
      first.rate !== hadRate && `${formatRate(first.rate)} (was ${formatRate(hadRate)})`,
      first.slots !== hadSlots && `${formatNumber(first.slots)} concurrent (was ${formatNumber(hadSlots)})`,
    ].filter(Boolean);
    const lastRate = rates.at(-1) ?? first.rate;
    const then = events.length
      ? `${formatCount(events.length, 'step')} that end${events.length > 1 ? '' : 's'} at ${formatRate(lastRate)} at ${formatMoment(schedule.at(-1)?.at ?? 0)}`
      : '';
    if (!parts.length && !then && !dropsSteps) continue;
    const summary = parts.length
      ? `Set ${each} to ${parts.join(' and ')}${then && `, then take ${then}`}.`
      : then
        ? `Take ${each} through ${then}.`
        : `Drop the rate steps of ${each}.`;
    // Sorting is stable, so an update comes before a resume at the same instant.
    const merged = [...events, ...kept].sort((a, b) => seconds(a.at) - seconds(b.at));
    draft.change(
      { path, summary, reason: reason || 'The limits hold without them.' },
      ...(first.rate === hadRate ? [] : [{ path: `${path}.maxDispatchesPerSecond`, value: first.rate }]),
      ...(first.slots === hadSlots ? [] : [{ path: `${path}.maxConcurrentDispatches`, value: first.slots }]),
      { path: `${path}.maxBurstSize`, value: events.length ? undefined : keptBurst(model, queue) },
      ...(events.length || dropsSteps ? [{ path: 'events', value: merged.length ? merged : undefined }] : []),
    );
  }
}

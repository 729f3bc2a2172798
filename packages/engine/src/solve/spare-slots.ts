import { planDuration, seconds } from '../base/duration.ts';
import { formatCount, formatMoment, formatNumber } from '../base/format.ts';
import { entry, kept, maxOf, sumOf } from '../base/lists.ts';
import { coldRampSchedule, steppedDrain } from '../formulas/drain.ts';
import { typeableAbove } from '../formulas/rounding.ts';
import { SERVICE_LIMITS } from '../limits.ts';
import type { Model } from '../model/model.ts';
import { governorConstants } from '../model/resolve.ts';
import type { PlanEvent, PlanQueueSettings } from '../plan/schema.ts';
import { maxRejectedShareOf } from '../plan/settings.ts';
import { profilesToHold } from '../policy/profiles.ts';
import { RAMP_RULE } from '../policy/ramp-rule.ts';
import { WASTE } from './allowance.ts';
import type { Draft } from './draft.ts';
import { firstDispatch, type LimitPlanner } from './limit-planner.ts';
import { Snapshot } from './snapshot.ts';
import type { Strategy } from './strategy.ts';
import { bestRota, meanExtra, type Turn, turnsOf } from './turns.ts';

/** More would not be worth typing for the time that they save. */
const MOST_TURNS = 6;
const SHORTEST_TURN = 30;
/** A turn begins this many latencies after the one before, whose requests are still in flight until then. */
const HANDOVER = 3;
/** Standard deviations by which a queue may take longer than expected before the next wave begins. */
const WAVE_DEVIATIONS = 3;

/** A queue entry whose target has `left` slots over when each of its queues has `each`. */
interface Group {
  queue: number;
  id: string;
  count: number;
  each: number;
  left: number;
  latency: number;
  /** The slots that one queue can fill at the highest rate. */
  most: number;
}

/** Limits under which `slots` are what holds a queue back. */
const limitsFor = (slots: number, latency: number, rate: number): Pick<PlanQueueSettings, 'rateLimits'> => {
  const needed = Math.min(SERVICE_LIMITS.dispatchesPerSecond, typeableAbove((slots / latency) * 1.1));
  return { rateLimits: { ...(needed > rate && { maxDispatchesPerSecond: needed }), maxConcurrentDispatches: slots } };
};

const sizesUpTo = (most: number): number[] => Array.from({ length: most }, (_, i) => i + 1);

function addEvents(draft: Draft, events: PlanEvent[], summary: string, reason: string, replaced?: PlanEvent): void {
  const all = [...(draft.plan.events ?? []).filter((event) => event !== replaced), ...events];
  const value = all.sort((a, b) => seconds(a.at) - seconds(b.at));
  draft.change({ path: 'events', summary, reason }, { path: 'events', value });
}

/** Passes the slots that are left round the group, between `from` and the time that it would otherwise catch up. */
function lendInTurn(draft: Draft, group: Group, rate: number, arriving: number, from: number, to: number): void {
  const { id, count, each, left, latency, most } = group;
  // One slot less for all leaves enough to go round in two or three turns.
  const rotas = [each, each - 1].flatMap((base) => {
    const spare = left + (each - base) * count;
    return sizesUpTo(base > 0 && most > each ? Math.min(spare, count - 1) : 0)
      .filter((size) => size * MOST_TURNS >= count)
      .map((size) => ({ base, turns: turnsOf(count, spare, size, most - base) }));
  });
  const rota = bestRota(rotas, ({ base, turns }) => base + meanExtra(turns));
  const mean = rota ? rota.base + meanExtra(rota.turns) : 0;
  const taken = (arriving * latency) / count;
  if (!rota || mean < each * (1 + WASTE) || each <= taken) return;
  const length = ((to - from) * (each - taken)) / (mean - taken);
  const handover = Math.ceil(HANDOVER * latency);
  if (length < rota.turns.length * Math.max(SHORTEST_TURN, 10 * handover)) return;
  const lengthOf = ({ extra }: Turn): number => (length * meanExtra(rota.turns)) / extra;
  let end = from;
  const lent = rota.turns.flatMap((turn): PlanEvent[] => {
    const start = Math.round(end) + handover;
    end += lengthOf(turn);
    const span = { at: planDuration(start), until: planDuration(Math.round(end)) };
    const set = limitsFor(rota.base + turn.extra, latency, rate);
    return start < Math.round(end) ? [{ kind: 'updateQueue', ...span, queue: id, part: turn.part, set }] : [];
  });
  const whole = { at: planDuration(from), until: planDuration(Math.round(end) + handover), queue: id };
  const lowered: PlanEvent[] =
    rota.base < each ? [{ kind: 'updateQueue', ...whole, set: limitsFor(rota.base, latency, rate) }] : [];
  const { part, extra } = entry(rota.turns, 0);
  addEvents(
    draft,
    [...lowered, ...lent],
    `From ${formatMoment(from)} to ${formatMoment(Math.round(end))}, give the queues of "${id}" more slots in ${formatCount(lent.length, 'turn')}: first ${formatNumber(rota.base + extra)} each to ${formatNumber(part.count)} of them and ${formatNumber(rota.base)} to the rest.`,
    `The slots do not divide among ${formatNumber(count)} queues: ${formatNumber(left)} would stay idle.`,
  );
}

/** With more queues than slots, only some can run at once. Each wave is resumed when the one before it is empty. */
function resumeInWaves(draft: Draft, model: Model, group: Group, rate: number, tasks: number): void {
  const { queue, id, count, left, latency, most } = group;
  const own = (draft.plan.events ?? []).filter(
    (event) => (event.kind === 'pause' || event.kind === 'resume') && event.queue === id,
  );
  const paused = entry(model.queues, queue).start === 'paused';
  // The user's own pauses have their reasons, and waves would undo them.
  if (own.length > +paused) return;
  const lengths = new Map<number, number>();
  const lengthOf = ({ extra }: Turn): number =>
    kept(lengths, extra, () => {
      const expected = maxOf(profilesToHold(model.plan.assumptions?.profile), (profile) => {
        const ramp = coldRampSchedule(governorConstants(model.plan, profile), extra / latency);
        return steppedDrain(tasks, ramp).seconds;
      });
      return expected * (1 + WAVE_DEVIATIONS / Math.sqrt(tasks));
    });
  const rotas = sizesUpTo(left)
    .filter((size) => size * MOST_TURNS >= left)
    .map((size) => ({ turns: turnsOf(count, left, size, most) }));
  const rota = bestRota(rotas, ({ turns }) => 1 / sumOf(turns, lengthOf));
  if (!rota) return;
  const running = entry(rota.turns, 0).part.count;
  const rest = { first: running, count: count - running };
  let start = Math.max(seconds(own[0]?.at ?? 0), firstDispatch(model, queue));
  const events = rota.turns.flatMap((turn, i): PlanEvent[] => {
    const when = { at: planDuration(i || paused ? start : 0), queue: id };
    start += Math.ceil(lengthOf(turn) / 10) * 10;
    const set = limitsFor(turn.extra, latency, rate);
    const widened: PlanEvent[] = turn.extra > 1 ? [{ kind: 'updateQueue', ...when, part: turn.part, set }] : [];
    const opened: PlanEvent =
      i || paused ? { kind: 'resume', ...when, part: turn.part } : { kind: 'pause', ...when, part: rest };
    return [...widened, opened];
  });
  addEvents(
    draft,
    events,
    `Run the queues of "${id}" in ${formatCount(rota.turns.length, 'wave')}, ${formatNumber(running)} at a time, and keep the others paused until theirs.`,
    `${formatNumber(count)} queues need a slot each, and there are only ${formatNumber(left)}. Check that a wave is empty before you resume the next.`,
    own[0],
  );
}

/** Puts to use the slots of a target that do not divide among a group's queues. */
export function planSpareSlots(draft: Draft, model: Model, planner: LimitPlanner, strategy: Strategy): void {
  const snapshot = new Snapshot(model, model.duration);
  for (const queue of strategy.sized.keys()) {
    const { id, count } = entry(model.queues, queue);
    const held = strategy.turns.get(queue);
    const schedule = planner.schedule(queue);
    const { at, rate } = entry(schedule, schedule.length - 1);
    // The last step of a staircase is already as large as the rule allows.
    const from = Math.max(held?.from ?? firstDispatch(model, queue), at && at + RAMP_RULE.everySeconds);
    const spare = planner.spare(queue, from);
    if (!spare || count === 1 || spare.left >= count) continue;
    const { target } = snapshot.queue(queue);
    const latency = snapshot.latency(target);
    const most = Math.min(
      SERVICE_LIMITS.concurrentDispatches,
      Math.floor(SERVICE_LIMITS.dispatchesPerSecond * latency),
    );
    const group = { queue, id, count, latency, most, ...spare };
    const { mean, work } = entry(planner.demands, queue);
    const utilization = strategy.utilization.get(target) ?? 1;
    if (!spare.each) resumeInWaves(draft, model, group, rate, work / count / utilization);
    // A slow request can outlast the end of its turn, and get another refused.
    else if (held && maxRejectedShareOf(model.plan) !== 0) lendInTurn(draft, group, rate, mean, from, held.to);
  }
}

import { seconds } from '../../base/duration.ts';
import { formatDuration, formatNumber } from '../../base/format.ts';
import { SPLIT_PRECISION } from '../../formulas/split.ts';
import type { Lane } from '../../model/model.ts';
import { lanesOf, type Moment, timelineOf } from '../../model/timeline.ts';
import { ROUTE_DELAY } from '../../plan/routing.ts';
import type { Plan, PlanEvent, PlanQueue } from '../../plan/schema.ts';
import { routeDiffers } from '../commands/queue-flags.ts';
import { listed } from '../plain-text.ts';
import { platformOf, settablePercent, splitsOf } from '../splits.ts';

export const reroutes = (moment: Moment): boolean =>
  moment.kind === 'updateQueue' &&
  (moment.before.target !== moment.after.target || routeDiffers(moment.before, moment.after));

/** A time during which a lane is paused, with the notes of the events at its ends. */
interface Pause {
  from: number;
  to: number;
  notes?: [pause?: string, resume?: string];
}

function plannedPauses(plan: Plan, queue: PlanQueue, moments: Moment[]): Pause[] {
  const pauses: Pause[] = queue.start === 'paused' ? [{ from: -1, to: Number.POSITIVE_INFINITY }] : [];
  for (const { kind, at, event } of moments) {
    const open = pauses.at(-1)?.to === Number.POSITIVE_INFINITY ? pauses.at(-1) : undefined;
    const note = plan.events?.[event]?.note;
    if (kind === 'pause' && !open) pauses.push({ from: at, to: Number.POSITIVE_INFINITY, notes: [note] });
    if ((kind === 'resume' || kind === 'recreate') && open)
      Object.assign(open, { to: at, notes: [open.notes?.[0], note] });
  }
  return pauses;
}

function merged(pauses: Pause[]): Pause[] {
  const union: Pause[] = [];
  for (const pause of pauses.toSorted((a, b) => a.from - b.from)) {
    const last = union.at(-1);
    if (!last || pause.from > last.to) union.push({ ...pause });
    else if (pause.to > last.to)
      Object.assign(last, { to: pause.to, notes: [last.notes?.[0], pause.notes?.[1] ?? last.notes?.[1]] });
  }
  return union;
}

function eventsOf({ from, to, notes = [] }: Pause, queue: PlanQueue, part: Lane): PlanEvent[] {
  return [
    ...(from < 0 ? [] : [{ kind: 'pause' as const, at: from, queue: queue.id, part, note: notes[0] }]),
    ...(Number.isFinite(to) ? [{ kind: 'resume' as const, at: to, queue: queue.id, part, note: notes[1] }] : []),
  ];
}

/** Keeps a queue paused from each change of its route until a minute later, as Google's guide says to. */
function withRoutingPauses(plan: Plan): { plan: Plan; paused: string[] } {
  const lanes = lanesOf(plan);
  const timeline = timelineOf(plan, lanes).filter(({ at }) => at < seconds(plan.duration));
  const rerouted = new Set(timeline.flatMap((moment) => ('queue' in moment && reroutes(moment) ? [moment.queue] : [])));
  const ids = new Set<string>();
  const paused = new Set<string>();
  const added = plan.queues.flatMap((queue, index) => {
    if (!rerouted.has(index)) return [];
    ids.add(queue.id);
    const own = timeline.filter((moment) => 'queue' in moment && moment.queue === index);
    return (lanes[index] ?? []).flatMap((part, lane) => {
      const moments = own.filter((moment) => 'lane' in moment && moment.lane === lane);
      const planned = plannedPauses(plan, queue, moments);
      const needed = moments.filter(reroutes).map(({ at }) => ({ from: at, to: at + ROUTE_DELAY }));
      if (needed.some(({ from, to }) => !planned.some((pause) => pause.from <= from && pause.to >= to)))
        paused.add(queue.id);
      return merged([...planned, ...needed]).flatMap((pause) => eventsOf(pause, queue, part));
    });
  });
  if (!ids.size) return { plan, paused: [] };
  const kept = (plan.events ?? []).filter(
    (event) => !((event.kind === 'pause' || event.kind === 'resume') && ids.has(event.queue)),
  );
  const ofKind = (kind: string): PlanEvent[] => added.filter((event) => event.kind === kind);
  const events = [...ofKind('pause'), ...kept, ...ofKind('resume')];
  // Otherwise a change in the last minute would leave its queue paused for good.
  const duration = Math.max(seconds(plan.duration), (timeline.findLast(reroutes)?.at ?? 0) + ROUTE_DELAY + 1);
  return { plan: { ...plan, events, duration }, paused: [...paused] };
}

/** In a run, what ends at an instant ends before anything begins; the runbook pauses before a route is restored. */
export function withPausesFirst(plan: Plan): Plan {
  const restorations = new Set(
    timelineOf(plan).flatMap((moment) =>
      moment.restores && 'queue' in moment && reroutes(moment) ? [`${plan.queues[moment.queue]?.id} ${moment.at}`] : [],
    ),
  );
  const events = plan.events?.map((event) =>
    event.kind === 'pause' && restorations.has(`${event.queue} ${event.at}`)
      ? { ...event, at: Math.max(0, seconds(event.at) - 0.001) }
      : event,
  );
  return { ...plan, events };
}

function roundingWarnings(plan: Plan): string[] {
  return splitsOf(plan).flatMap((split) => {
    const changes = split.steps.flatMap(([, percent]) => {
      const settable = settablePercent(split, percent);
      return settable === percent ? [] : [`${Number(percent.toFixed(4))}% to ${formatNumber(settable)}%`];
    });
    const precision = SPLIT_PRECISION[platformOf(split)];
    return changes.length
      ? [
          `${split.queue}: the platform splits traffic in steps of ${precision}%, so the runbook rounds down ${listed(changes)}. Its verdict and readings are for the rounded steps.`,
        ]
      : [];
  });
}

/**
 * The plan as an operator can really carry it out: with percentages that the platform accepts, and a pause around
 * each change of route. The runbook simulates this one, so that its readings are those of its own commands.
 */
export function asOperated(written: Plan): { plan: Plan; warnings: string[] } {
  const { plan, paused } = withRoutingPauses(written);
  const traffic = plan.traffic?.map((source): typeof source =>
    source.kind === 'split'
      ? { ...source, steps: source.steps.map(([at, percent]) => [at, settablePercent(source, percent)]) }
      : source,
  );
  const pauseWarning = `${listed(paused)}: the plan changes the route without staying paused for ${formatDuration(ROUTE_DELAY)} after it, so the runbook adds that pause. Its verdict and readings include the pause and the cold start that follows.`;
  return {
    plan: { ...plan, traffic },
    warnings: [...(paused.length ? [pauseWarning] : []), ...roundingWarnings(written)],
  };
}

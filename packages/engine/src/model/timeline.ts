import { planDuration, seconds } from '../base/duration.ts';
import { formatNumber } from '../base/format.ts';
import { InputError } from '../base/problem.ts';
import { LIMITS } from '../limits.ts';
import { applyEdits, isRecord, type PlanEdit, valueAt } from '../plan/edit.ts';
import type { Plan, PlanEvent, PlanQueue, PlanTarget } from '../plan/schema.ts';
import { retryConfigOf } from '../plan/settings.ts';
import type { Lane } from './model.ts';

type Update = Extract<PlanEvent, { kind: 'updateQueue' | 'updateTarget' }>;

/** One thing that happens: an event, or the end of one that has an `until`. Updates carry the whole new state. */
export type Moment = { at: number; event: number; restores: boolean } & (
  | { kind: 'pause' | 'resume' | 'purge' | 'recreate'; queue: number; lane: number }
  | { kind: 'updateQueue'; queue: number; lane: number; before: PlanQueue; after: PlanQueue }
  | { kind: 'updateTarget'; target: number; before: PlanTarget; after: PlanTarget }
);

const BURST = 'rateLimits.maxBurstSize';

/** Splits each group wherever an event's `part` begins or ends. */
export function lanesOf(plan: Plan): Lane[][] {
  const edges = new Map(plan.queues.map(({ id, count = 1 }) => [id, new Set([0, count])]));
  for (const event of plan.events ?? []) {
    if ('part' in event && event.part)
      edges
        .get(event.queue)
        ?.add(event.part.first)
        .add(event.part.first + event.part.count);
  }
  return [...edges.values()].map((set) => {
    const sorted = [...set].sort((a, b) => a - b);
    return sorted.slice(1).map((end, i) => ({ first: sorted[i] ?? 0, count: end - (sorted[i] ?? 0) }));
  });
}

/** As gcloud does, an update replaces a URI or routing override whole; so it does any block with a `kind`. */
const REPLACED_WHOLE = new Set(['uriOverride', 'appEngineRoutingOverride']);

function leaves(block: object, prefix = ''): PlanEdit[] {
  return Object.entries(block).flatMap(([key, value]: [string, unknown]) => {
    if (value === undefined) return [];
    return isRecord(value) && !('kind' in value) && !REPLACED_WHOLE.has(key)
      ? leaves(value, `${prefix}${key}.`)
      : [{ path: prefix + key, value }];
  });
}

/** One queue lane's or target's settings as updates come and go. Each leaf holds the latest value still in force. */
class Overlay<Settings> {
  private readonly layers = new Map<string, { event: number; value: unknown }[]>();

  constructor(public current: Settings) {}

  apply(event: number, update: Update): PlanEdit[] {
    const edits = this.editsOf(update);
    for (const { path, value } of edits) {
      const stack = this.layers.get(path) ?? [{ event: -1, value: valueAt(this.current, path) }];
      this.layers.set(path, update.until === undefined ? [{ event, value }] : [...stack, { event, value }]);
    }
    return edits;
  }

  lift(event: number, update: Update): PlanEdit[] {
    return this.editsOf(update).map(({ path }) => {
      const stack = (this.layers.get(path) ?? []).filter((layer) => layer.event !== event);
      this.layers.set(path, stack);
      return { path, value: stack.at(-1)?.value };
    });
  }

  private editsOf(update: Update): PlanEdit[] {
    return [...('clear' in update ? (update.clear ?? []) : []).map((path) => ({ path })), ...leaves(update.set ?? {})];
  }
}

/** Any update through the API that does not set the burst derives it anew. The deadline is no queue setting. */
function updatedQueue(queue: PlanQueue, edits: PlanEdit[]): PlanQueue {
  const reachesApi = edits.some(({ path }) => path !== 'dispatchDeadline');
  return applyEdits(queue, reachesApi ? [{ path: BURST }, { path: 'imported' }, ...edits] : edits);
}

function checkBackoffs(queue: PlanQueue, event: number): void {
  const { minBackoff, maxBackoff } = retryConfigOf(queue);
  if (minBackoff <= maxBackoff) return;
  throw new InputError({
    path: `events[${event}].set.retryConfig`,
    message: `This leaves minBackoff (${planDuration(minBackoff)}) longer than maxBackoff (${planDuration(maxBackoff)}). Set both.`,
  });
}

/** Every event in the order in which it applies. At one instant, what ends is undone before what begins. */
export function timelineOf(plan: Plan, lanes: Lane[][] = lanesOf(plan)): Moment[] {
  const instants = (plan.events ?? []).flatMap((source, event) => {
    const begins = { at: seconds(source.at), event, restores: false, source };
    return 'until' in source && source.until !== undefined
      ? [begins, { ...begins, at: seconds(source.until), restores: true }]
      : [begins];
  });
  instants.sort((a, b) => a.at - b.at || Number(b.restores) - Number(a.restores) || a.event - b.event);
  const queues = new Map(
    plan.queues.map((queue, index) => [
      queue.id,
      { index, overlays: (lanes[index] ?? []).map(({ first }) => ({ first, overlay: new Overlay(queue) })) },
    ]),
  );
  const targets = new Map(plan.targets.map((target, index) => [target.id, { index, overlay: new Overlay(target) }]));
  const moments: Moment[] = [];
  for (const { source, ...when } of instants) {
    const editsFor = <Settings>(overlay: Overlay<Settings>, update: Update): PlanEdit[] =>
      when.restores ? overlay.lift(when.event, update) : overlay.apply(when.event, update);
    if (source.kind === 'createErrors') continue;
    if (source.kind === 'updateTarget') {
      const target = targets.get(source.target);
      if (!target) continue;
      const before = target.overlay.current;
      target.overlay.current = applyEdits(before, editsFor(target.overlay, source));
      moments.push({ ...when, kind: source.kind, target: target.index, before, after: target.overlay.current });
      continue;
    }
    const { index: queue = 0, overlays = [] } = queues.get(source.queue) ?? {};
    for (const [lane, { first, overlay }] of overlays.entries()) {
      if (source.part && (first < source.part.first || first >= source.part.first + source.part.count)) continue;
      if (source.kind !== 'updateQueue') {
        moments.push({ ...when, kind: source.kind, queue, lane });
        continue;
      }
      const before = overlay.current;
      overlay.current = updatedQueue(before, editsFor(overlay, source));
      checkBackoffs(overlay.current, when.event);
      moments.push({ ...when, kind: source.kind, queue, lane, before, after: overlay.current });
    }
    if (moments.length > LIMITS.laneChanges) {
      throw new InputError({
        path: 'events',
        message: `These events make over ${formatNumber(LIMITS.laneChanges)} separate changes. Use fewer, larger parts.`,
      });
    }
  }
  return moments;
}

import type { Model, QueueChange, QueueModel, QueueSettings, Source, TargetSettings } from '../model/model.ts';
import type { Plan, PlanQueue, PlanTarget } from '../plan/schema.ts';

/** Settings from one moment on. `event` indexes the plan's events, and is absent for those at the start. */
export interface State<Settings> {
  at: number;
  event?: number;
  settings: Settings;
}

interface Subject<Settings> {
  index: number;
  id: string;
  /** The ID as messages show it. */
  name: string;
  /** Its place in the plan, as in `queues[0]`. */
  path: string;
  /** Those at the start, then the same after each update. */
  initial: Settings;
  states: State<Settings>[];
}

export interface QueueSetup extends Subject<QueueSettings> {
  count: number;
  model: QueueModel;
  written: PlanQueue;
  sources: Source[];
  changes: QueueChange[];
}

export interface TargetSetup extends Subject<TargetSettings> {
  written: PlanTarget;
}

/** A model arranged by queue and by target. It is all that findings need before anything has run. */
export interface Setup<Queue extends QueueSetup = QueueSetup, Target extends TargetSetup = TargetSetup> {
  model: Model;
  plan: Plan;
  queues: Queue[];
  targets: Target[];
}

/** The entry at an index that the model guarantees. */
export function entry<Item>(items: readonly Item[], index: number): Item {
  const item = items[index];
  if (item === undefined) throw new RangeError(`No entry ${index} among ${items.length}.`);
  return item;
}

export const sumOf = <Item>(items: readonly Item[], value: (item: Item) => number): number =>
  items.reduce((sum, item) => sum + value(item), 0);

/** The first of the items with the highest score. */
export function highest<Item>(items: readonly Item[], score: (item: Item) => number): Item | undefined {
  let best: { item: Item; score: number } | undefined;
  for (const item of items) {
    const own = score(item);
    if (!best || own > best.score) best = { item, score: own };
  }
  return best?.item;
}

export function firstOfEach<Item>(items: readonly Item[], key: (item: Item) => unknown): Item[] {
  const seen = new Set<unknown>();
  return items.filter((item) => !seen.has(key(item)) && seen.add(key(item)));
}

function subject<Settings>(list: string, index: number, id: string, settings: Settings): Subject<Settings> {
  return { index, id, name: `"${id}"`, path: `${list}[${index}]`, initial: settings, states: [{ at: 0, settings }] };
}

export function setupOf(model: Model): Setup {
  const { plan } = model;
  const queues = model.queues.map(
    (queue, i): QueueSetup => ({
      ...subject('queues', i, queue.id, queue.settings),
      count: queue.count,
      model: queue,
      written: entry(plan.queues, i),
      sources: [],
      changes: [],
    }),
  );
  const targets = model.targets.map(
    (target, i): TargetSetup => ({
      ...subject('targets', i, target.id, target.settings),
      written: entry(plan.targets, i),
    }),
  );
  for (const source of model.sources) entry(queues, source.queue).sources.push(source);
  for (const change of model.changes) {
    if (change.kind === 'updateTarget') entry(targets, change.target).states.push(change);
    else entry(queues, change.queue).changes.push(change);
    if (change.kind === 'updateQueue') entry(queues, change.queue).states.push(change);
  }
  return { model, plan, queues, targets };
}

/** In a group whose parts differ, this is the part that was updated last. */
export const settingsAt = <Settings>({ states, initial }: Subject<Settings>, at: number): Settings =>
  states.findLast((state) => state.at <= at)?.settings ?? initial;

/** True when updates change a part of a queue's or target's settings during the run. */
export function varies<Settings>(
  { states, initial }: Subject<Settings>,
  part: (settings: Settings) => unknown,
): boolean {
  const first = JSON.stringify(part(initial));
  return states.some(({ settings }) => JSON.stringify(part(settings)) !== first);
}

/** True when which queue reaches which target is not the same throughout. */
export const routesChange = ({ queues, targets }: Setup): boolean =>
  queues.some((queue) => varies(queue, ({ target }) => target)) ||
  targets.some((target) => varies(target, ({ calls }) => calls));

export const targetOf = <Target extends TargetSetup>(
  { targets }: { targets: Target[] },
  queue: QueueSetup,
  at: number,
): Target => entry(targets, settingsAt(queue, at).target);

/** The requests that one attempt of a queue causes, by target: one to its own, and whatever that one calls. */
export function reachOf(setup: Setup, queue: QueueSetup, at: number): Map<number, number> {
  const known = new Map<number, Map<number, number>>();
  const from = (index: number): Map<number, number> => {
    const found = known.get(index);
    if (found) return found;
    const reach = new Map([[index, 1]]);
    for (const { target, perRequest } of settingsAt(entry(setup.targets, index), at).calls) {
      if (perRequest === 0) continue;
      for (const [callee, calls] of from(target)) reach.set(callee, (reach.get(callee) ?? 0) + perRequest * calls);
    }
    known.set(index, reach);
    return reach;
  };
  return from(settingsAt(queue, at).target);
}

export interface Feeder<Queue extends QueueSetup = QueueSetup> {
  queue: Queue;
  /** Requests to the target per attempt. */
  calls: number;
}

/** The queues whose attempts reach a target, directly or through calls. */
export function feedersOf<Queue extends QueueSetup>(
  setup: Setup<Queue>,
  target: TargetSetup,
  at: number,
): Feeder<Queue>[] {
  return setup.queues.flatMap((queue) => {
    const calls = reachOf(setup, queue, at).get(target.index);
    return calls ? [{ queue, calls }] : [];
  });
}

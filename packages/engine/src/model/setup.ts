import { entry, kept } from '../base/lists.ts';
import { firstWhere } from '../base/search.ts';
import type { Plan, PlanQueue, PlanTarget } from '../plan/schema.ts';
import type { Model, QueueChange, QueueModel, QueueSettings, Source, TargetSettings } from './model.ts';

/** Settings from one moment on. `event` indexes the plan's events, and is absent for those at the start. */
interface State<Settings> {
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

/** A model arranged by queue and by target. It is all that can be known before anything has run. */
export interface Setup<Queue extends QueueSetup = QueueSetup, Target extends TargetSetup = TargetSetup> {
  model: Model;
  plan: Plan;
  queues: Queue[];
  targets: Target[];
}

function subject<Settings>(list: string, index: number, id: string, settings: Settings): Subject<Settings> {
  return { index, id, name: `"${id}"`, path: `${list}[${index}]`, initial: settings, states: [{ at: 0, settings }] };
}

function arrange(model: Model): Setup {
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

const setups = new WeakMap<Model, Setup>();

export const setupOf = (model: Model): Setup => kept(setups, model, () => arrange(model));

/** In a group whose parts differ, this is the part that was updated last. */
export const settingsAt = <Settings>({ states, initial }: Subject<Settings>, at: number): Settings =>
  states.length === 1 ? initial : (states[countUpTo(states, at) - 1]?.settings ?? initial);

/** How many of some moments, in time order, have come by `at`. */
export const countUpTo = (moments: readonly { at: number }[], at: number): number =>
  firstWhere((n) => n > moments.length || entry(moments, n - 1).at > at) - 1;

/** True when updates change a part of a queue's or target's settings during the run. */
export function varies<Settings>(
  { states, initial }: Subject<Settings>,
  part: (settings: Settings) => unknown,
): boolean {
  const first = JSON.stringify(part(initial));
  return states.some(({ settings }) => JSON.stringify(part(settings)) !== first);
}

export const targetOf = <Target extends TargetSetup>(
  { targets }: { targets: Target[] },
  queue: QueueSetup,
  at: number,
): Target => entry(targets, settingsAt(queue, at).target);

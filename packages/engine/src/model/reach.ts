import { entry, kept, sumOf } from '../base/lists.ts';
import type { Model } from './model.ts';
import { countUpTo, type QueueSetup, type Setup, settingsAt, type TargetSetup, varies } from './setup.ts';

/** Requests per attempt, by the index of the target that gets them. */
type Reach = ReadonlyMap<number, number>;

/** The moments at which some target's calls change, and what has been worked out for the times between them. */
interface Known {
  changes: { at: number }[];
  reaches: Map<number, Reach>;
  rerouted: boolean;
}

const known = new WeakMap<Model, Known>();

function callChanges({ targets }: Setup): Known['changes'] {
  const changes = targets.flatMap(({ states }) =>
    states.filter(
      ({ settings }, i) => i > 0 && JSON.stringify(settings.calls) !== JSON.stringify(states[i - 1]?.settings.calls),
    ),
  );
  return changes.sort((a, b) => a.at - b.at);
}

const knownOf = (setup: Setup): Known =>
  kept(known, setup.model, () => ({
    changes: callChanges(setup),
    reaches: new Map(),
    rerouted: setup.queues.some((queue) => varies(queue, ({ target }) => target)),
  }));

/** True when which queue reaches which target is not the same throughout. */
export const routesChange = (setup: Setup): boolean => knownOf(setup).rerouted || knownOf(setup).changes.length > 0;

function follow({ targets }: Setup, first: number, at: number): Reach {
  const callsOf = (index: number): { target: number; perRequest: number }[] =>
    settingsAt(entry(targets, index), at).calls.filter(({ perRequest }) => perRequest > 0);
  const calleesFirst = new Set<number>();
  const visit = (index: number): void => {
    if (calleesFirst.has(index)) return;
    for (const { target } of callsOf(index)) visit(target);
    calleesFirst.add(index);
  };
  visit(first);
  const reach = new Map([[first, 1]]);
  for (const index of [...calleesFirst].reverse()) {
    for (const { target, perRequest } of callsOf(index))
      reach.set(target, (reach.get(target) ?? 0) + perRequest * (reach.get(index) ?? 0));
  }
  return reach;
}

/** The requests that one attempt of a queue causes, by target: one to its own, and whatever that one calls. */
export function reachOf(setup: Setup, queue: QueueSetup, at: number): Reach {
  const { changes, reaches } = knownOf(setup);
  const { target } = settingsAt(queue, at);
  return kept(reaches, countUpTo(changes, at) * setup.targets.length + target, () => follow(setup, target, at));
}

/** The targets that a queue reaches at any time. */
export function everReached(setup: Setup, queue: QueueSetup): Set<number> {
  const reached = new Set(queue.states.map(({ settings }) => settings.target));
  for (const index of reached) {
    for (const { settings } of entry(setup.targets, index).states)
      for (const { target, perRequest } of settings.calls) if (perRequest > 0) reached.add(target);
  }
  return reached;
}

/** The tasks that one attempt of a queue creates in the queue entry with index `child`. */
export const childrenOf = (setup: Setup, queue: QueueSetup, child: number, at: number): number =>
  sumOf([...reachOf(setup, queue, at)], ([target, requests]) =>
    sumOf(settingsAt(entry(setup.targets, target), at).enqueues, (each) =>
      each.queue === child ? requests * each.perTask : 0,
    ),
  );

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
  const feeders: Feeder<Queue>[] = [];
  for (const queue of setup.queues) {
    const calls = reachOf(setup, queue, at).get(target.index);
    if (calls) feeders.push({ queue, calls });
  }
  return feeders;
}

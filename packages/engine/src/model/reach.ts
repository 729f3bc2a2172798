import { entry, kept, sumOf } from '../base/lists.ts';
import type { Enqueue, Network, QueueModel, TargetModel } from './model.ts';
import { countUpTo, settingsAt, varies } from './states.ts';

/** Requests per attempt, by the index of the target that gets them. */
type Reach = ReadonlyMap<number, number>;

/** The moments at which some target's calls change, and what has been worked out for the times between them. */
interface Known {
  changes: { at: number }[];
  reaches: Map<number, Reach>;
  rerouted: boolean;
}

const known = new WeakMap<TargetModel[], Known>();

function callChanges({ targets }: Network): Known['changes'] {
  const changes = targets.flatMap(({ states }) =>
    states.filter(
      ({ settings }, i) => i > 0 && JSON.stringify(settings.calls) !== JSON.stringify(states[i - 1]?.settings.calls),
    ),
  );
  return changes.sort((a, b) => a.at - b.at);
}

const knownOf = (network: Network): Known =>
  kept(known, network.targets, () => ({
    changes: callChanges(network),
    reaches: new Map(),
    rerouted: network.queues.some((queue) => varies(queue, ({ target }) => target)),
  }));

function follow({ targets }: Network, first: number, at: number): Reach {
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
export function reachOf(network: Network, queue: QueueModel, at: number): Reach {
  const { changes, reaches } = knownOf(network);
  const { target } = settingsAt(queue, at);
  return kept(reaches, countUpTo(changes, at) * network.targets.length + target, () => follow(network, target, at));
}

/** The targets that a queue itself sends to at any time, its first one first. */
export const routesOf = ({ states }: QueueModel): number[] => [
  ...new Set(states.map(({ settings }) => settings.target)),
];

/** Every target that each target ever sends work to, by a call or through a queue. */
export function successorsOf({ queues, targets }: Network): Set<number>[] {
  const routes = queues.map(routesOf);
  return targets.map(
    ({ states }) =>
      new Set(
        states.flatMap(({ settings: { calls, enqueues } }) => [
          ...calls.map(({ target }) => target),
          ...enqueues.flatMap(({ queue }) => entry(routes, queue)),
        ]),
      ),
  );
}

/** The targets that a queue reaches at any time. */
export function everReached(network: Network, queue: QueueModel): Set<number> {
  const reached = new Set(routesOf(queue));
  for (const index of reached) {
    for (const { settings } of entry(network.targets, index).states)
      for (const { target, perRequest } of settings.calls) if (perRequest > 0) reached.add(target);
  }
  return reached;
}

/** The tasks that handlers create, at any time. */
export const enqueuesOf = ({ targets }: Network): Enqueue[] =>
  targets.flatMap(({ states }) => states.flatMap(({ settings }) => settings.enqueues));

/** The indexes of the queues that get them. */
export const fedQueues = (network: Network): Set<number> => new Set(enqueuesOf(network).map(({ queue }) => queue));

/** The tasks that one attempt of a queue creates in the queue entry with index `child`. */
export const childrenOf = (network: Network, queue: QueueModel, child: number, at: number): number =>
  sumOf([...reachOf(network, queue, at)], ([target, requests]) =>
    sumOf(settingsAt(entry(network.targets, target), at).enqueues, (each) =>
      each.queue === child ? requests * each.perTask : 0,
    ),
  );

export interface Feeder<Queue extends QueueModel = QueueModel> {
  queue: Queue;
  /** Requests to the target per attempt. */
  calls: number;
}

/** The queues whose attempts reach a target, directly or through calls. */
export function feedersOf<Queue extends QueueModel>(
  network: Network<Queue>,
  target: TargetModel,
  at: number,
): Feeder<Queue>[] {
  const feeders: Feeder<Queue>[] = [];
  for (const queue of network.queues) {
    const calls = reachOf(network, queue, at).get(target.index);
    if (calls) feeders.push({ queue, calls });
  }
  return feeders;
}

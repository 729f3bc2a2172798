import { entry, kept } from '../base/lists.ts';
import { inflowsOf } from './carried-over.ts';
import type { Change, Inflow, Model, QueueModel, TargetModel } from './model.ts';
import { routesOf, successorsOf } from './reach.ts';

/** Queue entries and targets that nothing outside them ever affects, with what happens to them. Indexes are the model's. */
export interface Island {
  queues: QueueModel[];
  targets: TargetModel[];
  inflows: Inflow[];
  changes: Change[];
}

/** By target, the others that it is ever joined to: by a call, by tasks that it creates, or by a queue that changes route. */
function neighboursOf(model: Model): number[][] {
  const neighbours = model.targets.map((): number[] => []);
  const join = (one: number, other: number): void => {
    entry(neighbours, one).push(other);
    entry(neighbours, other).push(one);
  };
  for (const queue of model.queues) for (const target of routesOf(queue).slice(1)) join(queue.settings.target, target);
  for (const [target, successors] of successorsOf(model).entries()) for (const next of successors) join(target, next);
  return neighbours;
}

/** Every queue entry and target is on exactly one. Each list keeps the model's order. */
export function islandsOf(model: Model): Island[] {
  const neighbours = neighboursOf(model);
  const byTarget = new Map<number, Island>();
  const ofTarget = (first: number): Island =>
    kept(byTarget, first, () => {
      const island: Island = { queues: [], targets: [], inflows: [], changes: [] };
      const reached = new Set([first]);
      for (const target of reached) {
        byTarget.set(target, island);
        for (const next of entry(neighbours, target)) reached.add(next);
      }
      return island;
    });
  const ofQueue = (index: number): Island => ofTarget(entry(model.queues, index).settings.target);
  for (const target of model.targets) ofTarget(target.index).targets.push(target);
  for (const queue of model.queues) ofQueue(queue.index).queues.push(queue);
  for (const inflow of inflowsOf(model)) ofQueue(inflow.queue).inflows.push(inflow);
  for (const change of model.changes)
    (change.kind === 'updateTarget' ? ofTarget(change.target) : ofQueue(change.queue)).changes.push(change);
  return [...new Set(byTarget.values())];
}

import type { Model } from '../model/model.ts';
import { successorsOf } from '../model/reach.ts';

/** For each target whose handler goes on with a chain, the first target of the loop that it lies on. */
export function chainLoops(model: Model): Map<number, number> {
  const chaining = model.targets.filter(({ states }) =>
    states.some(({ settings }) => settings.enqueues.some(({ chainLength }) => Number.isFinite(chainLength))),
  );
  const successors = chaining.length > 0 ? successorsOf(model) : [];
  const reach = chaining.map(({ index }) => {
    const reached = new Set([index]);
    for (const target of reached) for (const next of successors[target]!) reached.add(next);
    return reached;
  });
  return new Map(
    chaining.map(({ index }, i) => [
      index,
      chaining.find((other, j) => reach[i]!.has(other.index) && reach[j]!.has(index))!.index,
    ]),
  );
}

/** The targets in an order in which, cycles aside, work only moves forward, so that it can do so within one step. */
export function playingOrder(model: Model): number[] {
  const successors = successorsOf(model);
  const seen = new Set<number>();
  const finished: number[] = [];
  const visit = (target: number): void => {
    if (seen.has(target)) return;
    seen.add(target);
    for (const next of successors[target]!) visit(next);
    finished.push(target);
  };
  for (const { settings } of model.queues) visit(settings.target);
  for (const target of successors.keys()) visit(target);
  return finished.reverse();
}

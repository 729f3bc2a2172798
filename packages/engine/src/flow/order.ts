import type { Model } from '../model/model.ts';

/** Every target that each target ever sends work to, by a call or through a queue. */
function successorsOf({ queues, targets, changes }: Model): Set<number>[] {
  const reached = queues.map(({ settings }) => new Set([settings.target]));
  const settings = targets.map((target) => [target.settings]);
  for (const change of changes) {
    if (change.kind === 'updateQueue') reached[change.queue]!.add(change.settings.target);
    if (change.kind === 'updateTarget') settings[change.target]!.push(change.settings);
  }
  return settings.map(
    (all) =>
      new Set(
        all.flatMap(({ calls, enqueues }) => [
          ...calls.map(({ target }) => target),
          ...enqueues.flatMap(({ queue }) => [...reached[queue]!]),
        ]),
      ),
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

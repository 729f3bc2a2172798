import { entry } from '../../base/lists.ts';
import { sizeQueues } from '../../formulas/sizing.ts';
import { LIMITS } from '../../limits.ts';
import type { Model } from '../../model/model.ts';
import { everReached } from '../../model/reach.ts';
import { setupOf } from '../../model/setup.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import { demandsOf, HEADROOM } from '../load.ts';
import { Snapshot } from '../snapshot.ts';
import type { Strategy } from '../strategy.ts';
import { allowed, fails, limitedBy, type Move, queueIndexes, resultsOf } from './move.ts';

function targetsOf(model: Model, queue: number): Set<number> {
  const setup = setupOf(model);
  return everReached(setup, entry(setup.queues, queue));
}

/** Takes a queue's limits in hand, and those of every queue that shares a limited target with it. */
export function size(strategy: Strategy, model: Model, queue: number, mode: 'within' | 'enough' | 'highest'): boolean {
  const order = [undefined, 'within', 'enough', 'highest'];
  if (order.indexOf(strategy.sized.get(queue)) >= order.indexOf(mode)) return false;
  strategy.sized.set(queue, mode);
  const limited = [...targetsOf(model, queue)].filter(
    (target) => entry(model.targets, target).settings.capacity.kind !== 'unlimited',
  );
  for (const other of limited.length ? model.queues.keys() : []) {
    if (strategy.sized.has(other)) continue;
    const reached = targetsOf(model, other);
    if (limited.some((target) => reached.has(target))) strategy.sized.set(other, 'within');
  }
  return true;
}

export const addQueues: Move = (strategy, { model }) => {
  if (!allowed(model, 'queueCount')) return false;
  const snapshot = new Snapshot(model, 0);
  const before = strategy.counts.size;
  for (const [queue, { rate, work }] of demandsOf(model).entries()) {
    const { count, backlog, lanes, settings } = entry(model.queues, queue);
    // New queues cannot take over tasks that are already in the old ones.
    if (backlog > 0 || lanes.length > 1 || strategy.counts.has(queue)) continue;
    const capacity = Math.min(
      ...[...snapshot.requests(queue)].map(([target, each]) => snapshot.capacity(target) / each),
    );
    // A ramp's last step is half of all that came before it, per five minutes.
    const topOfRamp = work / (2 * RAMP_RULE.everySeconds);
    const needed = sizeQueues({
      rate: Math.min(capacity, rate * HEADROOM + topOfRamp),
      latency: snapshot.latency(settings.target),
    }).queues;
    if (needed > count) strategy.counts.set(queue, Math.min(needed, Math.floor(LIMITS.queues / model.queues.length)));
  }
  return strategy.counts.size > before;
};

export const sizeLimits: Move = (strategy, trial) => {
  const { model, runs } = trial;
  const demands = demandsOf(model);
  const strained = model.targets.flatMap((_, target) =>
    runs.some(({ recording }) => {
      const { overload, measured, history } = entry(recording.targets, target);
      return overload || (measured.duplicates > 0 && history.waiting.some((waiting) => waiting >= 1));
    })
      ? [target]
      : [],
  );
  return queueIndexes(trial)
    .map((queue) => {
      const waitsOnItself = limitedBy(trial, queue, 'rate-limit', 'concurrency');
      const stepped = strategy.staircases.some(({ queues }) => queues.includes(queue));
      const piledUp = entry(demands, queue).work > 0 || limitedBy(trial, queue, 'paused');
      const neverResumed = resultsOf(trial, queue).some(
        (result) => result.limitedBy.at(-1)?.cause === 'paused' && result.totals.remaining > 0,
      );
      if ((waitsOnItself && !stepped) || neverResumed)
        return size(strategy, model, queue, piledUp ? 'highest' : 'enough');
      return (
        [...targetsOf(model, queue)].some((target) => strained.includes(target)) &&
        size(strategy, model, queue, piledUp ? 'highest' : 'enough')
      );
    })
    .includes(true);
};

export const raiseLimits: Move = (strategy, trial) =>
  fails(trial, 'backlog-growing', 'objective-missed') &&
  queueIndexes(trial)
    .map(
      (queue) => limitedBy(trial, queue, 'rate-limit', 'concurrency') && size(strategy, trial.model, queue, 'highest'),
    )
    .includes(true);

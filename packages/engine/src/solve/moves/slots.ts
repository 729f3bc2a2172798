import { entry } from '../../base/lists.ts';
import { typeableBelow } from '../../formulas/rounding.ts';
import type { Strategy } from '../strategy.ts';
import type { Trial } from '../trial.ts';
import type { Move } from './move.ts';

/** Each sized queue entry that its slots held back under the main profile, with the last span in which they did. */
function heldBySlots(
  { sized }: Strategy,
  { runs: [{ result }] }: Trial,
): { queue: number; from: number; to: number }[] {
  return [...sized.keys()].flatMap((queue) => {
    const held = entry(result.queues, queue).limitedBy.findLast(({ cause }) => cause === 'concurrency');
    return held ? [{ queue, from: held.from, to: held.to }] : [];
  });
}

/**
 * A queue that its slots hold back stops climbing short of its configured rate, and so never gets its bucket: each
 * freed slot then idles until the next token. Configuring the rate that it did reach gives the bucket back.
 */
export const regainBuckets: Move = (strategy, trial) => {
  if (strategy.topRates.size) return false;
  const [{ recording }] = trial.runs;
  for (const { queue, from, to } of heldBySlots(strategy, trial)) {
    const { enforced, configured } = entry(recording.queues, queue).history;
    const point = Math.floor((from + 3 * to) / 4 / recording.historyStep);
    const reached = enforced[point] ?? 0;
    if (reached > 0 && reached < (configured[point] ?? 0) * 0.999)
      strategy.topRates.set(queue, typeableBelow(reached / entry(trial.model.queues, queue).count));
  }
  return strategy.topRates.size > 0;
};

/** Lets the queues of each group take turns at the slots that do not divide among them. */
export const takeTurns: Move = (strategy, trial) => {
  if (strategy.turns.size) return false;
  for (const { queue, ...span } of heldBySlots(strategy, trial)) {
    if (entry(trial.model.queues, queue).count > 1) strategy.turns.set(queue, span);
  }
  return strategy.turns.size > 0;
};

import { seconds } from '../../base/duration.ts';
import { PACES } from '../../formulas/pacing/room.ts';
import { LIMITS } from '../../limits.ts';
import { breachesOf } from '../breaches.ts';
import { type Move, queueIndexes, resultsOf } from './move.ts';

export const spreadTraffic: Move = (strategy, trial) => {
  const fresh = breachesOf(trial).filter(
    ({ subject }) =>
      subject.kind === 'creations' && !strategy.paced.some((queues) => queues.join() === subject.indexes.join()),
  );
  // Single entries go first, so that a family is left only what they do not settle.
  const singles = fresh.filter(({ subject }) => subject.indexes.length === 1);
  strategy.paced.push(...(singles.length ? singles : fresh).map(({ subject }) => subject.indexes));
  return fresh.length > 0;
};

export const riseMoreGently: Move = (strategy, trial) => {
  const limit = seconds(trial.model.plan.objectives?.maxDelayP99 ?? LIMITS.durationSeconds);
  const late = queueIndexes(trial).filter((queue) =>
    resultsOf(trial, queue).some(({ firstDelay }) => (firstDelay?.p99 ?? 0) > limit),
  );
  // Creating a batch more slowly would only move its wait into the producer.
  const fed = late.filter((queue) =>
    trial.model.sources.some((source) => source.queue === queue && source.segments.length > 0 && !source.fixedCount),
  );
  if (!fed.length || strategy.gentleness === PACES.length - 1) return false;
  strategy.gentleness++;
  strategy.paced.push(
    ...fed.filter((queue) => !strategy.paced.some((queues) => queues.includes(queue))).map((queue) => [queue]),
  );
  // Steps made for the faster rise no longer fit.
  strategy.staircases = [];
  return true;
};

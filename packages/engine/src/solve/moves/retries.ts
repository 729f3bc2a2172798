import { seconds } from '../../base/duration.ts';
import { entry } from '../../base/lists.ts';
import type { QueueResult } from '../../result/schema.ts';
import type { Trial } from '../trial.ts';
import { fails, type Move, queueIndexes, resultsOf } from './move.ts';

const MOST_PATIENCE = 3;

/** Warnings that a queue's tasks were spared only by luck or by an assumption, and that more attempts would cure. */
const nearlyLoses = ({ runs, model }: Trial, queue: number): boolean =>
  runs.some(({ result }) =>
    result.findings.some(
      ({ rule, subject, fix }) =>
        fix && subject === model.queues[queue]?.id && ['drops-expected', 'outage-outlasts-retries'].includes(rule),
    ),
  );

export const addAttempts: Move = (strategy, trial) =>
  queueIndexes(trial)
    .map((queue) => {
      const times = strategy.patience.get(queue) ?? 0;
      const { poisonRate } = entry(trial.model.targets, entry(trial.model.queues, queue).settings.target).settings;
      // More attempts only put off the loss of a poison task.
      const runsOut = ({ droppedBy, totals }: QueueResult): boolean =>
        totals.succeeded > 0 && droppedBy.retries > totals.created * poisonRate * 1.2;
      const curable =
        nearlyLoses(trial, queue) || (fails(trial, 'tasks-dropped') && resultsOf(trial, queue).some(runsOut));
      if (curable && times < MOST_PATIENCE) strategy.patience.set(queue, times + 1);
      return curable && times < MOST_PATIENCE;
    })
    .includes(true);

export const shortenRetryTail: Move = (strategy, trial) => {
  const finishBy = trial.model.plan.objectives?.finishBy;
  if (finishBy === undefined || !fails(trial, 'objective-missed')) return false;
  return queueIndexes(trial)
    .map((queue) => {
      const results = resultsOf(trial, queue);
      const caughtUp = Math.max(
        ...results.map((result) => result.limitedBy.findLast(({ cause }) => cause !== 'demand')?.to ?? 0),
      );
      const late = results.some(
        ({ finishedAt, totals }) =>
          totals.attempts > totals.created && (finishedAt ?? Number.POSITIVE_INFINITY) > seconds(finishBy),
      );
      const current =
        strategy.longestBackoff.get(queue) ?? entry(trial.model.queues, queue).settings.retryConfig.maxBackoff;
      const shorter = [300, 60, 10, 1].find((wait) => wait < current && wait * 10 <= seconds(finishBy) - caughtUp);
      if (late && shorter) strategy.longestBackoff.set(queue, shorter);
      return late && shorter !== undefined;
    })
    .includes(true);
};

import { apiDuration } from '../base/duration.ts';
import { formatDuration, formatNumber, formatShare } from '../base/format.ts';
import { retryPolicyForGoal } from '../formulas/retry-goal.ts';
import type { Model } from '../model/model.ts';
import type { PlanQueueSettings } from '../plan/schema.ts';
import type { Draft } from './draft.ts';
import { demandsOf, entry, Snapshot } from './load.ts';
import type { Strategy } from './strategy.ts';

/** An attempt fails this often or more during an outage. */
const OUTAGE_SHARE = 0.5;
/** Attempts are added until the chance that any task uses them all is about this. */
const ACCEPTABLE_RISK = 0.01;

/** The longest stretch for which most of a queue's attempts fail, and the share that fails at other times. */
function failuresOf(model: Model, queue: number): { outage: number; usualShare: number } {
  const times = [...new Set([0, ...model.changes.map(({ at }) => at)])];
  let [outage, usualShare] = [0, 0];
  let since: number | undefined;
  for (const at of times) {
    const snapshot = new Snapshot(model, at);
    const share =
      1 -
      [...snapshot.requests(queue)].reduce(
        (succeeds, [target, requests]) => succeeds * (1 - entry(snapshot.targets, target).errorRate) ** requests,
        1,
      );
    if (share >= OUTAGE_SHARE) {
      since ??= at;
      continue;
    }
    outage = Math.max(outage, at - (since ?? at));
    usualShare = Math.max(usualShare, share);
    since = undefined;
  }
  return { outage, usualShare };
}

function morePatient(
  model: Model,
  queue: number,
  patience: number,
): { retryConfig: PlanQueueSettings['retryConfig']; summary: string; reason: string } {
  const { outage, usualShare } = failuresOf(model, queue);
  const { id, settings } = entry(model.queues, queue);
  const tasks = Math.max(1, entry(demandsOf(model), queue).total);
  const byChance = usualShare > 0 ? Math.ceil(Math.log(ACCEPTABLE_RISK / tasks) / Math.log(usualShare)) : 0;
  const factor = 2 ** (patience - 1);
  if (!outage) {
    const maxAttempts = Math.max(byChance, settings.retryConfig.maxAttempts + 2) * factor;
    const reason =
      usualShare > 0
        ? `When ${formatShare(usualShare)} of attempts fail, some of ${formatNumber(tasks)} tasks are unlucky many times in a row.`
        : 'Tasks ran out of attempts before they could succeed.';
    return {
      retryConfig: { maxAttempts },
      summary: `Give tasks of ${id} ${maxAttempts} attempts (was ${settings.retryConfig.maxAttempts}).`,
      reason,
    };
  }
  const { config, fewest } = retryPolicyForGoal({ outage: outage * factor, giveUpBy: outage * factor * 4 + 60 });
  const maxAttempts = fewest + Math.max(1, byChance);
  return {
    retryConfig: {
      maxAttempts,
      maxRetryDuration: '0s',
      minBackoff: apiDuration(config.minBackoff),
      maxBackoff: apiDuration(config.maxBackoff),
      maxDoublings: config.maxDoublings,
    },
    summary: `Give tasks of ${id} ${maxAttempts} attempts, ${formatDuration(config.minBackoff)} to ${formatDuration(config.maxBackoff)} apart.`,
    reason: `A task that first fails as the outage begins must still have attempts left ${formatDuration(outage)} later.`,
  };
}

/** Sets retry settings on a queue, and on the sources whose own settings would override them. */
function setRetries(
  draft: Draft,
  model: Model,
  queue: number,
  { retryConfig = {}, summary, reason }: ReturnType<typeof morePatient>,
): void {
  const path = `queues[${queue}].retryConfig`;
  const overriding = model.sources
    .filter((source) => source.queue === queue && source.retryConfig)
    .map(({ traffic }) => `traffic[${traffic}].retryConfig`);
  const edits = [path, ...overriding].flatMap((block) =>
    Object.entries(retryConfig).map(([key, value]) => ({ path: `${block}.${key}`, value })),
  );
  draft.change({ path, summary, reason }, ...edits);
}

export function planRetries(draft: Draft, model: Model, { patience, longestBackoff }: Strategy): void {
  for (const [queue, times] of patience) setRetries(draft, model, queue, morePatient(model, queue, times));
  for (const [queue, longest] of longestBackoff) {
    const { id, settings } = entry(model.queues, queue);
    setRetries(draft, model, queue, {
      retryConfig: {
        minBackoff: apiDuration(Math.min(longest, settings.retryConfig.minBackoff)),
        maxBackoff: apiDuration(longest),
      },
      summary: `Let tasks of ${id} wait at most ${formatDuration(longest)} between attempts.`,
      reason: 'The last few retries, not the backlog, were what finished late.',
    });
  }
}

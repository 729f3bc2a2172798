import { formatCount, formatDuration, formatMoment } from '../../base/format.ts';
import { entry, highest, kept } from '../../base/lists.ts';
import { LOG_CONDITIONS, METRICS } from '../../formulas/monitoring.ts';
import { type RetryOutcome, retryOutcome } from '../../formulas/retry-timeline.ts';
import { SERVICE_LIMITS } from '../../limits.ts';
import { everReached } from '../../model/reach.ts';
import { settingsAt, targetOf, varies } from '../../model/setup.ts';
import { maxDroppedOf } from '../../plan/settings.ts';
import { completeRetryConfig, type RetryConfig } from '../../policy/settings.ts';
import type { Finding } from '../../result/schema.ts';
import { oddsOf } from '../attempts.ts';
import { widestLimits } from '../limit-edits.ts';
import {
  attemptsAgainstChance,
  describePolicy,
  type Outage,
  outagesOf,
  policyToOutlive,
  writtenPolicy,
} from '../outages.ts';
import { countIn, type QueueRun, type Run, readAt, secondsUnder } from '../run.ts';
import { type Fix, logsOf, tasks, whole } from '../wording.ts';

interface Policy {
  config: RetryConfig;
  /** The queue or the traffic that holds these settings. */
  path: string;
}

/** The settings of the tasks that give up soonest, which may be some traffic's own. */
export function shortestPolicy(queue: QueueRun, at: number): Policy {
  const ofQueue = { config: settingsAt(queue, at).retryConfig, path: queue.path };
  if (queue.sources.every(({ retryConfig }) => !retryConfig)) return ofQueue;
  const own = queue.sources.map(({ retryConfig, traffic }) =>
    retryConfig ? { config: completeRetryConfig(retryConfig, ofQueue.config), path: `traffic[${traffic}]` } : ofQueue,
  );
  return (
    highest(queue.model.backlog ? [ofQueue, ...own] : own, ({ config }) => -retryOutcome(config).endsAt) ?? ofQueue
  );
}

/** Enough attempts to outlive every outage, and then to make running out of them by chance most unlikely. */
export function retryLonger(run: Run, queue: QueueRun, policy: Policy): Fix | undefined {
  const { failure, poison } = oddsOf(run, queue, run.duration);
  const { totals, droppedBy } = queue.measured;
  const shared =
    queue.sources.some(({ retryConfig }) => retryConfig) && (queue.sources.length > 1 || queue.model.backlog);
  const refused = [...everReached(run, queue)].some((index) => entry(run.targets, index).measured.rejected > 0);
  if (
    poison ||
    failure > 0.9 ||
    droppedBy.retention ||
    shared ||
    refused ||
    varies(queue, ({ retryConfig }) => retryConfig)
  )
    return undefined;
  const spare = attemptsAgainstChance(failure, totals.created);
  const path = `${policy.path}.retryConfig`;
  const outages = outagesOf(run, queue);
  const outage = (outages.at(-1)?.to ?? 0) - (outages[0]?.from ?? 0);
  if (outage > SERVICE_LIMITS.retentionSeconds / 4) return undefined;
  if (!outage) {
    const edits = [{ path: `${path}.maxAttempts`, value: spare }];
    return spare > retryOutcome(policy.config).totalAttempts ? { label: `Allow ${spare} attempts`, edits } : undefined;
  }
  const config = policyToOutlive(outage, spare);
  return {
    label: `Retry for ${formatDuration(retryOutcome(config).endsAt)}: ${describePolicy(config)}`,
    edits: [{ path, value: writtenPolicy(config) }],
  };
}

/** The tasks that an outage would use up on a queue that kept its full rate and retried each task on time. */
function atRisk(
  run: Run,
  queue: QueueRun,
  outage: Outage,
  lives: Map<string, RetryOutcome>,
): { outage: Outage; policy: Policy; life: RetryOutcome; count: number; lost: number } {
  const policy = shortestPolicy(queue, outage.from);
  const { latency } = oddsOf(run, queue, outage.from);
  const life = kept(lives, [latency, Object.values(policy.config)].join(), () => retryOutcome(policy.config, latency));
  const running = outage.to - outage.from - secondsUnder(queue.measured, 'paused', outage);
  const exposed = { from: outage.from, to: outage.from + running - life.lastAttemptAt };
  const held =
    outage.from < run.historyStep
      ? queue.model.backlog
      : readAt(run, queue.history.depth, outage.from - run.historyStep);
  const reachable = (widestLimits(queue).maxDispatchesPerSecond * queue.count * running) / life.totalAttempts;
  const count =
    exposed.to > exposed.from ? Math.min(reachable, held + countIn(run, queue.history.created, exposed)) : 0;
  return { outage, policy, life, count, lost: count * outage.failure ** life.totalAttempts };
}

/** Retries that end before an outage does, in a run where only the assumed throttling spared the tasks. */
export function outageOutlastsRetries(run: Run, queue: QueueRun): Finding[] {
  if (!run.constants || !Object.keys(queue.measured.failedByStatus).length) return [];
  const lives = new Map<string, RetryOutcome>();
  const risks = outagesOf(run, queue).map((outage) => atRisk(run, queue, outage, lives));
  const worst = highest(risks, ({ lost }) => lost);
  const allowed = maxDroppedOf(run.plan);
  if (!worst || worst.lost < allowed + 1 || queue.measured.droppedBy.retries > allowed) return [];
  const { outage, policy, life, count, lost } = worst;
  const attempts = formatCount(life.totalAttempts, 'attempt');
  return [
    {
      rule: 'outage-outlasts-retries',
      severity: 'warning',
      subject: queue.id,
      from: outage.from,
      to: outage.to,
      message: `Up to ${tasks(lost)} of ${queue.name} would be lost from ${formatMoment(outage.from)} if Cloud Tasks did not slow the queue: ${targetOf(run, queue, outage.from).name} fails for ${formatDuration(outage.to - outage.from)}, and retries end after ${formatDuration(life.endsAt)}. This run spares them only through its assumed throttling and order of dispatch, and Google promises neither.`,
      arithmetic: `${attempts} take ${formatDuration(life.endsAt)}, and ${whole(count)} tasks could have them all before ${formatMoment(outage.to)} within the rate limit. That is the worst order of dispatch; the off profile sends the oldest first, and may lose fewer.`,
      confirm: {
        metric: METRICS.attempts,
        logFilter: logsOf(run, queue, LOG_CONDITIONS.lastFailures),
        reading: 'After an outage, each failed attempt with no retryTime in the logs is a task that was lost.',
      },
      field: `${policy.path}.retryConfig.maxAttempts`,
      fix: retryLonger(run, queue, policy),
    },
  ];
}

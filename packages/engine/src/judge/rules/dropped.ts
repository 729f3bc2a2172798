import { formatCount, formatDuration, formatMoment, formatRate, formatShare } from '../../base/format.ts';
import { highest, sumOf } from '../../base/lists.ts';
import { LOG_CONDITIONS, METRICS } from '../../formulas/monitoring.ts';
import { retryOutcome } from '../../formulas/retry-timeline.ts';
import { SERVICE_LIMITS } from '../../limits.ts';
import { targetOf } from '../../model/setup.ts';
import { maxDroppedOf } from '../../plan/settings.ts';
import type { Finding } from '../../result/schema.ts';
import { oddsOf } from '../attempts.ts';
import { outagesOf } from '../outages.ts';
import type { Outlook } from '../outlook.ts';
import { countIn, type QueueRun, type Run, readAt, type Span } from '../run.ts';
import { during, logsOf, sentences, tasks, whole } from '../wording.ts';
import { retryLonger, shortestPolicy } from './outages.ts';
import { allowMoreTime, failsOnlyByTimeout, shortestTimeout } from './timeouts.ts';

const RETENTION = SERVICE_LIMITS.retentionSeconds;

/** Tasks left at the end of a run that can never succeed, by reason. */
interface Doomed {
  poison: number;
  failing: number;
  expiring: number;
}

export const totalDoomed = ({ poison, failing, expiring }: Doomed): number => poison + failing + expiring;

function poisonLeft(run: Run, { queue, odds, waiting }: Outlook): number {
  if (odds.poison === 0) return 0;
  const { states } = targetOf(run, queue, run.duration);
  const since = states[states.findLastIndex(({ settings }) => settings.poisonRate === 0) + 1]?.at ?? 0;
  const span = { from: since, to: run.duration };
  const succeeded = countIn(run, queue.history.succeeded, span);
  const dropped = countIn(run, queue.history.dropped, span) - queue.measured.droppedBy.purge;
  return Math.max(0, Math.min(waiting, odds.poison * (succeeded + dropped + waiting) - dropped));
}

export function doomedOf(run: Run, outlook: Outlook): Doomed {
  const { fate, waiting, ceiling, paused, changesLater } = outlook;
  if (changesLater || !run.complete) return { poison: 0, failing: 0, expiring: 0 };
  const poison = poisonLeft(run, outlook);
  // Only what the odds make all but certain counts here; a rare loss is left for the run itself to show.
  const failing = Math.floor((waiting - poison) * fate.loss + 1e-6);
  const inTime = paused ? Number.POSITIVE_INFINITY : (ceiling.rate / fate.attempts) * RETENTION;
  return {
    poison: Math.round(poison),
    failing,
    expiring: fate.loss > 0.5 ? 0 : Math.floor(Math.max(0, waiting - poison - failing - inTime)),
  };
}

type Explanation = Pick<Finding, 'arithmetic' | 'field' | 'fix'> & { reason: string; advice: string };

function explainRetention(run: Run, { queue, ceiling, fate }: Outlook): Explanation {
  const pace = ceiling.rate / fate.attempts;
  return {
    reason: `Cloud Tasks deletes a task ${formatDuration(RETENTION)} after its creation`,
    advice:
      queue.measured.totals.attempts > 2 * queue.measured.totals.created
        ? 'They keep failing until then.'
        : 'The queue does not reach them in time.',
    arithmetic: `At most ${formatRate(pace)} × ${formatDuration(RETENTION)} = ${tasks(pace * RETENTION)} can end within retention; the backlog peaks at ${whole(queue.measured.peakDepth)} at ${formatMoment(Math.min(run.duration, queue.peakDepthAt))}.`,
    field: ceiling.field,
  };
}

function explainFailures(run: Run, queue: QueueRun, drops: Span): Explanation {
  const at = Math.min(drops.from + run.historyStep, drops.to - 1e-6);
  const odds = oddsOf(run, queue, at);
  const target = targetOf(run, queue, at);
  const policy = shortestPolicy(queue, at);
  const life = retryOutcome(policy.config, odds.latency);
  const attempts = formatCount(life.totalAttempts, 'attempt');
  const lasts = `A task that keeps failing gets ${attempts} in ${formatDuration(life.endsAt)}`;
  if (odds.tooSlow > 0.5) {
    const limit = shortestTimeout(run, queue, at);
    return {
      reason: `${formatShare(odds.tooSlow)} of attempts take longer than ${limit.description}`,
      advice: 'Allow more time, or split the work into shorter tasks.',
      arithmetic: `${lasts}, each cut off after ${formatDuration(odds.cutoff)}.`,
      field: limit.field,
      fix: failsOnlyByTimeout(run, queue) ? allowMoreTime(run, queue) : undefined,
    };
  }
  if (odds.poison > odds.failure ** life.totalAttempts) {
    return {
      reason: `${formatShare(odds.poison)} of tasks fail on every attempt`,
      advice: 'Have the handler record such a task and answer 2xx, or allow for them in objectives.maxDropped.',
      arithmetic: `${formatShare(odds.poison)} of ${tasks(queue.measured.totals.created)} = ${whole(odds.poison * queue.measured.totals.created)}. ${lasts}.`,
      field: `${target.path}.poisonRate`,
    };
  }
  const outage = outagesOf(run, queue).find(({ from, to }) => from <= drops.to && to >= drops.from - life.endsAt);
  const chance = `${formatShare(odds.failure)} of attempts fail, so ${formatShare(odds.failure ** life.totalAttempts)} of tasks fail them all`;
  const status = highest(Object.entries(queue.failedHistory), ([, series]) => readAt(run, series, at))?.[0];
  const cause = outage
    ? `the trouble at ${target.name} lasts ${formatDuration(outage.to - outage.from)}`
    : odds.failure ** life.totalAttempts > 1e-9
      ? chance
      : `most failures are ${status}s from an overloaded target`;
  const hopeless = !outage && odds.failure > 0.999;
  return {
    reason: hopeless
      ? `every attempt on ${target.name} fails`
      : life.totalAttempts === 1
        ? 'a failed task gets no retry'
        : `retries give up after ${attempts}`,
    advice: 'Cloud Tasks deletes them and has no dead-letter queue.',
    arithmetic: `${lasts}; ${cause}.`,
    field: hopeless ? target.path : `${policy.path}.retryConfig.maxAttempts`,
    fix: retryLonger(run, queue, policy),
  };
}

function finding(run: Run, outlook: Outlook, doomed: Doomed): Finding {
  const { queue } = outlook;
  const { retries, retention } = queue.measured.droppedBy;
  const [lost, left] = [retries + retention, totalDoomed(doomed)];
  const drops = {
    from: queue.firstDropAt ?? run.duration,
    to: left ? run.duration : (queue.lastDropAt ?? run.duration),
  };
  const byRetention = retention + doomed.expiring > (lost + left) / 2;
  const { reason, advice, ...rest } = byRetention ? explainRetention(run, outlook) : explainFailures(run, queue, drops);
  const when = during({ from: drops.from, to: queue.lastDropAt ?? run.duration });
  const what = lost
    ? `${queue.name} drops ${tasks(lost)} ${when}${left ? `, and about ${whole(left)} more can never succeed` : ''}`
    : `${left < outlook.waiting ? 'About ' : ''}${tasks(left)} left in ${queue.name} at ${formatMoment(run.duration)} can never succeed`;
  return {
    rule: 'tasks-dropped',
    severity: 'error',
    subject: queue.id,
    from: lost ? drops.from : 0,
    to: drops.to,
    message: sentences(`${what}: ${reason}.`, advice),
    confirm: byRetention
      ? { metric: METRICS.delays, reading: 'The delay of attempts, in milliseconds, nears 31 days.' }
      : {
          metric: METRICS.attempts,
          logFilter: logsOf(run, queue, LOG_CONDITIONS.lastFailures),
          reading: "No metric counts dropped tasks. In the logs, a failed attempt with no retryTime is a task's last.",
        },
    ...rest,
  };
}

/** `maxDropped` is for the whole plan. Purged tasks do not count. */
export function tasksDropped(run: Run, outlooks: Outlook[]): Finding[] {
  const losses = outlooks.map((outlook) => {
    const doomed = doomedOf(run, outlook);
    const { retries, retention } = outlook.queue.measured.droppedBy;
    return { outlook, doomed, count: retries + retention + totalDoomed(doomed) };
  });
  if (sumOf(losses, ({ count }) => count) <= maxDroppedOf(run.plan)) return [];
  return losses
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count)
    .map(({ outlook, doomed }) => finding(run, outlook, doomed));
}

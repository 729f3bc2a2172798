import { formatDuration, formatMoment, formatNumber, formatRate } from '../../base/format.ts';
import { DEPTH_METRIC_CAP, METRICS } from '../../formulas/monitoring.ts';
import { settingsAt, targetOf } from '../../model/setup.ts';
import type { Finding } from '../../result/schema.ts';
import { notYetDue, ongoingRate, trafficOf } from '../arrivals.ts';
import { runPast } from '../longer-run.ts';
import { type Outlook, projectDrain } from '../outlook.ts';
import { type Run, readAt } from '../run.ts';
import { type Confirm, roughly, sentences, tasks, tasksThat, whole } from '../wording.ts';
import { adviseCapacity, targetStruggles } from './more-capacity.ts';

export function confirmBacklog({ waiting }: Outlook, reading: string): Confirm {
  const capped =
    waiting > DEPTH_METRIC_CAP &&
    `This metric stops at ${whole(DEPTH_METRIC_CAP)}; beyond that, watch ${METRICS.delays}.`;
  return { metric: METRICS.depth, reading: sentences(reading, capped) };
}

export function demandArithmetic({ arrivals, demand, fate, ceiling, paused }: Outlook): string {
  if (paused) return `Traffic brings ${formatRate(arrivals)}, and a paused queue sends nothing.`;
  const retries =
    fate.attempts > 1.005 ? ` × ${formatNumber(fate.attempts)} attempts each = ${formatRate(demand)}` : '';
  return `Traffic needs ${formatRate(arrivals)}${retries}. ${ceiling.label}: ${ceiling.arithmetic}.`;
}

/** True where nothing would change the pace after the run, so that a projection can size a longer one. */
export function paceHolds(run: Run, { queue, odds, ceiling, demand, changesLater }: Outlook): boolean {
  const target = targetOf(run, queue, run.duration);
  const waitsInTarget = readAt(run, target.history.waiting, run.duration) >= 1;
  const steady = queue.sources.every((source) => {
    const traffic = trafficOf(run, source);
    const climbing =
      traffic.kind === 'ramp' && ongoingRate(run, source) < (traffic.peakRate ?? Number.POSITIVE_INFINITY);
    return (
      !source.cutOff &&
      !(climbing && ongoingRate(run, source)) &&
      !(traffic.kind === 'bursts' && ongoingRate(run, source)) &&
      !notYetDue(source, run.duration)
    );
  });
  const shared = run.queues.length > 1 && ceiling.kind === 'target';
  return (
    steady &&
    !changesLater &&
    !waitsInTarget &&
    !shared &&
    !odds.poison &&
    odds.failure < 0.2 &&
    demand < 0.9 * ceiling.rate &&
    !targetStruggles(run, queue)
  );
}

export function unfinished(run: Run, outlook: Outlook): Finding {
  const { queue, waiting, arrivals, paused, cause, odds } = outlook;
  const { pace, seconds: needed } = projectDrain(run, outlook);
  const left = `${tasksThat(waiting, 'is', 'are')} left in ${queue.name} when the run ends at ${formatMoment(run.duration)}`;
  const common = {
    rule: 'unfinished',
    severity: 'warning',
    subject: queue.id,
    from: queue.measured.limitedBy.at(-1)?.from ?? 0,
    to: run.duration,
    confirm: confirmBacklog(outlook, `It reads about ${whole(Math.min(waiting, DEPTH_METRIC_CAP))} at that time.`),
    field: 'duration',
  } as const;
  const held = `${whole(queue.measured.totals.created)} created − ${whole(queue.measured.totals.created - waiting)} ended or not yet due = ${whole(waiting)}.`;
  if (paused)
    return { ...common, message: `${left}, and stay there while it is paused.`, arithmetic: held, field: 'events' };
  if (
    cause === 'demand' &&
    readAt(run, targetOf(run, queue, run.duration).history.waiting, run.duration) < waiting / 2
  ) {
    const { minBackoff, maxBackoff } = settingsAt(queue, run.duration).retryConfig;
    const retrying = Object.keys(queue.measured.failedByStatus).length > 0;
    // A backoff is never longer than the first one plus the task's life so far.
    const wait = retrying ? Math.min(maxBackoff, minBackoff + run.duration) : 0;
    const settles = odds.failure < 0.01 && paceHolds(run, outlook);
    return {
      ...common,
      message: `${left}, ${retrying ? `in flight or waiting up to ${formatDuration(wait)} for a retry` : `still in flight at ${formatDuration(odds.latency)} each`}.`,
      arithmetic: held,
      fix: settles ? runPast(run, run.duration + wait + needed + 5 * odds.latency) : undefined,
    };
  }
  const net = arrivals > 0 ? `(${formatRate(pace)} − ${formatRate(arrivals)} arriving)` : formatRate(pace);
  if (!Number.isFinite(needed)) {
    return {
      ...common,
      message: sentences(`${left}, and at the settings of that moment they never drain.`, adviseCapacity(run, outlook)),
      arithmetic: `${formatRate(pace)} can end while ${formatRate(arrivals)} arrive. ${demandArithmetic(outlook)}`,
      field: outlook.ceiling.field,
    };
  }
  return {
    ...common,
    message: `${left}, and at this pace need about ${roughly(needed + odds.latency)} more. What happens in that time has not been checked.`,
    arithmetic: `${tasks(waiting)} / ${net} = ${roughly(waiting / (pace - arrivals))}${cause === 'cold-ramp' ? ', plus the rest of the cold ramp' : ''}.`,
    fix: paceHolds(run, outlook) ? runPast(run, run.duration + needed * 1.1 + 5 * odds.latency) : undefined,
  };
}

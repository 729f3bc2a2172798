import { seconds } from '../../base/duration.ts';
import { formatDuration, formatMoment } from '../../base/format.ts';
import { METRICS } from '../../formulas/monitoring.ts';
import type { Finding } from '../../result/schema.ts';
import { runPast } from '../longer-run.ts';
import { type Outlook, projectDrain } from '../outlook.ts';
import { mainLimit, type QueueRun, type Run, readAt, secondsUnder } from '../run.ts';
import { highest, sumOf } from '../setup.ts';
import { LIMIT_NAMES, roughly, sentences, tasks, tasksThat } from '../wording.ts';

const MISSED = { rule: 'objective-missed', severity: 'error' } as const;

function heldBack(queue: QueueRun | undefined): string | undefined {
  if (!queue) return undefined;
  const running = mainLimit(queue.measured) ?? 'paused';
  const cause = secondsUnder(queue.measured, 'paused') > secondsUnder(queue.measured, running) ? 'paused' : running;
  const held = secondsUnder(queue.measured, cause);
  return held > 0 ? `${queue.name} is held back by ${LIMIT_NAMES[cause]} for ${formatDuration(held)}.` : undefined;
}

function finishBy(run: Run, outlooks: Outlook[], limit: number): Finding[] {
  const { finishedAt, totals } = run.outcome;
  const uncreated = sumOf(run.model.sources, ({ cutOff }) => cutOff);
  if (finishedAt !== null && finishedAt <= limit && uncreated < 0.5) return [];
  if (!run.complete && run.duration < limit) return [];
  const last = highest(run.queues, ({ measured }) => measured.finishedAt ?? run.duration + measured.totals.remaining);
  const common = {
    ...MISSED,
    subject: 'plan',
    from: Math.min(limit, run.duration),
    to: Math.max(Math.min(limit, run.duration), finishedAt ?? run.duration),
    confirm: {
      metric: METRICS.depth,
      reading: `It is still above 0 at ${formatMoment(Math.min(limit, run.duration))}.`,
    },
    field: 'objectives.finishBy',
  };
  if (finishedAt !== null && uncreated < 0.5) {
    const leftThen = sumOf(run.queues, ({ history }) => readAt(run, history.depth, limit - run.historyStep));
    const message = `The last task ends at ${formatMoment(finishedAt)}, ${formatDuration(finishedAt - limit)} after the objective of ${formatMoment(limit)}.`;
    return [
      {
        ...common,
        message: sentences(message, heldBack(last)),
        arithmetic: `About ${tasksThat(leftThen, 'is', 'are')} left at ${formatMoment(limit)}.`,
      },
    ];
  }
  const endless = outlooks.some(({ arrivals }) => arrivals > 0);
  const more = Math.max(
    ...outlooks.map((each) =>
      each.paused && each.waiting ? Number.POSITIVE_INFINITY : projectDrain(run, each).seconds,
    ),
  );
  const projected =
    !endless &&
    uncreated < 0.5 &&
    Number.isFinite(more) &&
    outlooks.every(
      ({ waiting, cause, queue }) => waiting === queue.measured.totals.remaining && (!waiting || cause !== 'demand'),
    );
  return [
    {
      ...common,
      message: sentences(
        `${tasksThat(totals.remaining + uncreated, 'is', 'are')} unfinished when the run ends at ${formatMoment(run.duration)}, so the objective of finishing by ${formatMoment(limit)} is ${limit > run.duration ? 'not shown to be met' : 'missed'}.`,
        endless ? 'Traffic that never stops cannot finish: give it an until, or use drainBy.' : heldBack(last),
      ),
      arithmetic: sentences(
        `${tasks(totals.remaining)} held${uncreated >= 0.5 ? ` + ${tasks(uncreated)} not yet created` : ''}.`,
        projected &&
          `At the last pace they need about ${roughly(more)} more, until ${formatMoment(run.duration + more)}.`,
      ),
      fix:
        projected &&
        run.duration + more * 1.2 + 60 < limit &&
        !totals.dropped &&
        totals.attempts < totals.succeeded * 1.01 + totals.remaining &&
        outlooks.every(({ odds }) => odds.failure < 1e-6 && !odds.poison)
          ? runPast(run, limit)
          : undefined,
    },
  ];
}

function drainBy(run: Run, limit: number): Finding[] {
  const { drainedAt } = run.outcome;
  if ((drainedAt !== null && drainedAt <= limit) || (!run.complete && run.duration < limit)) return [];
  const lastSpan = ({ measured }: QueueRun): QueueRun['measured']['limitedBy'][number] | undefined =>
    measured.limitedBy.findLast(({ cause }) => cause !== 'demand');
  const queue = highest(run.queues, (each) => lastSpan(each)?.to ?? 0);
  const span = queue && lastSpan(queue);
  if (!queue || !span) return [];
  const at = Math.min(run.duration, Math.max(limit, span.from + run.historyStep));
  return [
    {
      ...MISSED,
      subject: queue.id,
      from: Math.min(span.to, Math.max(limit, span.from)),
      to: span.to,
      message: sentences(
        drainedAt === null
          ? `${queue.name} is still behind, with ${tasks(queue.measured.totals.remaining)}, when the run ends at ${formatMoment(run.duration)}; the objective is to keep up from ${formatMoment(limit)}.`
          : `${queue.name} catches up at ${formatMoment(drainedAt)}, ${formatDuration(drainedAt - limit)} after the objective of ${formatMoment(limit)}.`,
        `It is then held back by ${LIMIT_NAMES[span.cause]}.`,
      ),
      arithmetic: `It holds about ${tasks(readAt(run, queue.history.depth, at - run.historyStep))} at ${formatMoment(at)}.`,
      confirm: {
        metric: METRICS.delays,
        reading: `It is still over 1,000 ms after ${formatMoment(Math.min(limit, run.duration))}.`,
      },
      field: 'objectives.drainBy',
    },
  ];
}

function delay(run: Run, queue: QueueRun, limit: number): Finding[] {
  const { firstDelay, limitedBy, peakDepth } = queue.measured;
  if (!firstDelay || firstDelay.p99 <= limit) return [];
  const worst = highest(limitedBy, ({ from, to, cause }) => (cause === 'demand' ? 0 : to - from));
  const { from, to } = worst ?? { from: 0, to: run.duration };
  return [
    {
      ...MISSED,
      subject: queue.id,
      from,
      to,
      message: sentences(
        `The slowest 1% of the tasks in ${queue.name} wait ${formatDuration(firstDelay.p99)} or more for a first attempt, against an objective of ${formatDuration(limit)}.`,
        heldBack(queue),
      ),
      arithmetic: `Waits: median ${formatDuration(firstDelay.p50)}, p99 ${formatDuration(firstDelay.p99)}, longest ${formatDuration(firstDelay.max)}. The backlog peaks at ${tasks(peakDepth)} at ${formatMoment(queue.peakDepthAt)}.`,
      confirm: {
        metric: METRICS.delays,
        reading: `Its 99th percentile passes ${Math.round(limit * 1000).toLocaleString('en-US')}; the unit is milliseconds.`,
      },
      field: 'objectives.maxDelayP99',
    },
  ];
}

export function objectivesMissed(run: Run, outlooks: Outlook[]): Finding[] {
  const { objectives = {} } = run.plan;
  const { maxDelayP99 } = objectives;
  return [
    ...(objectives.finishBy === undefined ? [] : finishBy(run, outlooks, seconds(objectives.finishBy))),
    ...(objectives.drainBy === undefined ? [] : drainBy(run, seconds(objectives.drainBy))),
    ...(maxDelayP99 === undefined ? [] : run.queues.flatMap((queue) => delay(run, queue, seconds(maxDelayP99)))),
  ];
}

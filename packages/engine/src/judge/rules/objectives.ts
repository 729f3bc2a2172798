import { seconds } from '../../base/duration.ts';
import { formatDuration, formatMoment } from '../../base/format.ts';
import { highest, maxOf, sumOf } from '../../base/lists.ts';
import { METRICS } from '../../formulas/monitoring.ts';
import type { PlanTraffic } from '../../plan/schema.ts';
import type { Finding, LimitSpan } from '../../result/schema.ts';
import { createdIn } from '../arrivals.ts';
import { runPast } from '../longer-run.ts';
import { type Outlook, projectDrain } from '../outlook.ts';
import { countIn, mainLimit, type QueueRun, type Run, readAt, secondsUnder } from '../run.ts';
import { LIMIT_NAMES, roughly, sentences, tasks, tasksThat, whole } from '../wording.ts';
import { paceHolds } from './unfinished.ts';

const MISSED = { rule: 'objective-missed', severity: 'error' } as const;

function heldBack(queue: QueueRun | undefined): string | undefined {
  if (!queue) return undefined;
  const running = mainLimit(queue.measured) ?? 'paused';
  const cause = secondsUnder(queue.measured, 'paused') > secondsUnder(queue.measured, running) ? 'paused' : running;
  const held = secondsUnder(queue.measured, cause);
  return held > 0 ? `${queue.name} is held back by ${LIMIT_NAMES[cause]} for ${formatDuration(held)}.` : undefined;
}

type Account = Pick<Finding, 'message' | 'arithmetic' | 'fix'>;

const lastToEnd = (run: Run): QueueRun | undefined =>
  highest(run.queues, ({ measured }) => measured.finishedAt ?? run.duration + measured.totals.remaining);

function finishesLate(run: Run, limit: number, finishedAt: number): Account {
  const after = { from: limit, to: run.duration };
  const ended = sumOf(
    run.queues,
    ({ history }) => countIn(run, history.succeeded, after) + countIn(run, history.dropped, after),
  );
  const created = sumOf(run.model.sources, (source) => createdIn(source, after));
  return {
    message: sentences(
      `The last task ends at ${formatMoment(finishedAt)}, ${formatDuration(finishedAt - limit)} after the objective of ${formatMoment(limit)}.`,
      created >= 1 ? 'Tasks are still being created after that time.' : heldBack(lastToEnd(run)),
    ),
    arithmetic: `About ${tasksThat(Math.max(1, ended), 'ends', 'end')} after ${formatMoment(limit)}${created >= 1 ? `, and ${whole(created)} are created after it` : ''}.`,
  };
}

function doesNotFinish(run: Run, outlooks: Outlook[], limit: number, uncreated: number): Account {
  const { remaining } = run.outcome.totals;
  const endless = outlooks.some(({ arrivals }) => arrivals > 0);
  const left = outlooks.filter(({ queue }) => queue.measured.totals.remaining > 0);
  const draining = left.every((each) => each.cause !== 'demand' && !each.paused && paceHolds(run, each));
  const more =
    draining && !endless && !uncreated ? Math.max(...left.map((each) => projectDrain(run, each).seconds)) : undefined;
  const inTime =
    more !== undefined && run.duration + more * 1.2 + 60 < limit && left.every(({ odds }) => odds.failure < 1e-6);
  return {
    message: sentences(
      `${tasksThat(remaining + uncreated, 'is', 'are')} unfinished when the run ends at ${formatMoment(run.duration)}, so the objective of finishing by ${formatMoment(limit)} is ${limit > run.duration ? 'not shown to be met' : 'missed'}.`,
      endless ? 'Traffic that never stops cannot finish: give it an until, or use drainBy.' : heldBack(lastToEnd(run)),
    ),
    arithmetic: sentences(
      `${tasks(remaining)} held${uncreated ? ` + ${whole(uncreated)} not yet created` : ''}.`,
      more !== undefined && Number.isFinite(more) && `At the last pace they need about ${roughly(more)} more.`,
    ),
    fix: inTime ? runPast(run, limit) : undefined,
  };
}

/** When traffic that the plan has go on past the end of the run stops, as far as the plan says. */
function outlastsRun(traffic: PlanTraffic, duration: number): number {
  if (traffic.kind === 'batch') return 0;
  const from = seconds(traffic.from ?? 0);
  const until = traffic.until === undefined ? undefined : seconds(traffic.until);
  if (traffic.kind === 'trace') {
    const last = traffic.points.findLastIndex(([at, rate]) => rate > 0 && seconds(at) < (until ?? seconds(at) + 1));
    const [at, next] = traffic.points.slice(last, last + 2).map(([time]) => seconds(time));
    return last < 0 ? 0 : Math.min(until ?? next ?? at ?? 0, next ?? until ?? at ?? 0);
  }
  if (traffic.kind !== 'bursts' || until === undefined) return until ?? (from >= duration ? from : 0);
  const every = seconds(traffic.every);
  return from + (Math.ceil((until - from) / every - 1e-9) - 1) * every;
}

const trafficGoesOn = (run: Run, limit: number, until: number): Account => ({
  message: `Traffic goes on until ${formatMoment(until)}, past the end of the run at ${formatMoment(run.duration)}, so the objective of finishing by ${formatMoment(limit)} is ${until > limit ? 'missed' : 'not shown to be met'}.`,
  arithmetic: `The run leaves out the last ${formatDuration(until - run.duration)} of traffic.`,
  fix: until < limit ? runPast(run, limit) : undefined,
});

function finishBy(run: Run, outlooks: Outlook[], limit: number): Finding[] {
  const { finishedAt } = run.outcome;
  const uncreated = Math.round(sumOf(run.model.sources, ({ cutOff }) => cutOff));
  const until = maxOf(run.plan.traffic ?? [], (traffic) => outlastsRun(traffic, run.duration));
  const goesOn = run.complete && until > run.duration;
  const finishes = finishedAt !== null && !uncreated && !goesOn;
  if ((finishes && finishedAt <= limit) || (!run.complete && run.duration < limit)) return [];
  const from = Math.min(limit, run.duration);
  return [
    {
      ...MISSED,
      subject: 'plan',
      from,
      to: finishes ? finishedAt : run.duration,
      ...(finishes
        ? finishesLate(run, limit, finishedAt)
        : goesOn
          ? trafficGoesOn(run, limit, until)
          : doesNotFinish(run, outlooks, limit, uncreated)),
      confirm: { metric: METRICS.depth, reading: `It is above 0 after ${formatMoment(from)}.` },
      field: 'objectives.finishBy',
    },
  ];
}

function drainBy(run: Run, limit: number): Finding[] {
  // A queue that is left paused and empty has been retired, and is not behind.
  const lastSpan = ({ measured }: QueueRun): LimitSpan | undefined =>
    measured.limitedBy.findLast(
      (span) =>
        span.cause !== 'demand' && (span.cause !== 'paused' || span.to < run.duration || measured.totals.remaining > 0),
    );
  const queue = highest(run.queues, (each) => lastSpan(each)?.to ?? 0);
  const span = queue && lastSpan(queue);
  if (!queue || !span || (!run.complete && run.duration < limit)) return [];
  const drainedAt = span.to < run.duration ? span.to : null;
  if (drainedAt !== null && drainedAt <= limit) return [];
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
        reading: `Its 99th percentile passes ${whole(limit * 1000)}; the unit is milliseconds.`,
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

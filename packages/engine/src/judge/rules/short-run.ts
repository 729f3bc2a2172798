import { seconds } from '../../base/duration.ts';
import { formatCount, formatMoment } from '../../base/format.ts';
import { maxOf, sumOf } from '../../base/lists.ts';
import { METRICS } from '../../formulas/monitoring.ts';
import { LIMITS } from '../../limits.ts';
import type { Source } from '../../model/model.ts';
import { firstTaskAt } from '../../model/sources.ts';
import type { PlanTraffic } from '../../plan/schema.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import type { Finding } from '../../result/schema.ts';
import { createdIn, lastFifth, notYetDue, ongoingRate, trafficOf } from '../arrivals.ts';
import { runPast } from '../longer-run.ts';
import type { Outlook } from '../outlook.ts';
import type { QueueRun, Run } from '../run.ts';
import { confirmCreations, tasks, tasksThat } from '../wording.ts';
import { type Unseen, unseenBreaches } from './unseen-breaches.ts';

/** When the last task of a batch is created. */
function batchEnd(batch: Extract<PlanTraffic, { kind: 'batch' }>): number {
  const { growth = 0, peakRate = LIMITS.tasksPerSecond } = batch;
  const every = seconds(batch.every ?? 1);
  let at = seconds(batch.at ?? 0);
  if (batch.rate === undefined) return at;
  let [left, rate] = [batch.tasks, Math.min(batch.rate, peakRate)];
  for (let steps = 0; growth > 0 && rate < peakRate && left > rate * every && steps < 1000; steps++) {
    left -= rate * every;
    at += every;
    rate = Math.min(peakRate, rate * (1 + growth));
  }
  return at + left / rate;
}

/** When traffic other than a batch makes its last change, or reaches its peak. */
function lastStepAt(traffic: Exclude<PlanTraffic, { kind: 'batch' }>): number {
  const from = seconds(traffic.from ?? 0);
  const before = (times: number[]): number =>
    Math.max(from, times.findLast((at) => at < seconds(traffic.until ?? at + 1)) ?? 0);
  // A last point at rate 0 only ends the trace.
  if (traffic.kind === 'trace') return before(traffic.points.flatMap(([at, rate]) => (rate > 0 ? [seconds(at)] : [])));
  if (traffic.kind === 'split') return before(traffic.steps.map(([at]) => seconds(at)));
  if (traffic.kind !== 'ramp' || traffic.growth <= 0 || !traffic.startRate) return from;
  // With neither a peak nor an end, a ramp is meant to last as long as the run.
  if (!traffic.peakRate && traffic.until === undefined) return from;
  const rise = (traffic.peakRate ?? Number.POSITIVE_INFINITY) / traffic.startRate;
  const steps = Math.ceil(Math.log(rise) / Math.log(1 + traffic.growth) - 1e-9);
  const every = seconds(traffic.every);
  const fitting = traffic.until === undefined ? steps : Math.ceil((seconds(traffic.until) - from) / every) - 1;
  return from + Math.max(0, Math.min(steps, fitting)) * every;
}

function unseenTraffic(run: Run, queue: QueueRun, source: Source): Unseen[] {
  const traffic = trafficOf(run, source);
  const unseen = (what: string, until: number): Unseen[] => [{ subject: queue.id, what, until }];
  const lastAt = traffic.kind === 'batch' ? batchEnd(traffic) : lastStepAt(traffic);
  const lastDue = Math.max(source.dueAt, lastAt + source.scheduleDelay);
  if (source.cutOff >= 0.5)
    return unseen(`with ${tasks(source.cutOff)} of a batch for ${queue.name} not yet created`, lastDue);
  if (traffic.kind !== 'batch' && lastAt >= run.duration) {
    const step =
      seconds(traffic.from ?? 0) >= run.duration ? 'begins' : traffic.kind === 'ramp' ? 'peaks' : 'takes its last step';
    return unseen(
      `before the ${traffic.kind} traffic into ${queue.name} ${step} at ${formatMoment(lastAt)}`,
      lastDue + RAMP_RULE.everySeconds,
    );
  }
  const scheduled = notYetDue(source, run.duration);
  // Traffic that goes on always has tasks scheduled ahead. That is no gap once its last step has long been dispatched.
  const ongoing = ongoingRate(run, source) > 0;
  const shown =
    ongoing && Math.max(lastDue, firstTaskAt(source) + source.scheduleDelay) <= lastFifth(run.duration).from;
  if (scheduled < 0.5 || shown) return [];
  const until = ongoing ? lastDue * 1.25 : Math.max(source.dueAt, run.duration + source.scheduleDelay);
  return unseen(`while ${tasksThat(scheduled, 'is', 'are')} not yet due in ${queue.name}`, until);
}

function unseenEvents({ plan, duration }: Run): Unseen[] {
  const late = (plan.events ?? []).flatMap((event) => {
    const until = 'until' in event && event.until !== undefined ? seconds(event.until) : 0;
    const at = seconds(event.at);
    return at >= duration || until > duration
      ? [{ event, begun: at < duration, at: at < duration ? until : at, last: Math.max(at, until) }]
      : [];
  });
  const [first] = late.sort((a, b) => a.at - b.at);
  if (!first) return [];
  const more = late.length > 1 ? ` and ${formatCount(late.length - 1, 'other event')}` : '';
  const what = `before ${first.begun ? 'the end of ' : ''}the ${first.event.kind} event at ${formatMoment(first.at)}${more}`;
  return [
    {
      subject: 'plan',
      what,
      until: maxOf(late, ({ last }) => last) + RAMP_RULE.everySeconds,
    },
  ];
}

/** Parts of the plan that the run does not reach, so that their harm cannot have shown. */
export function runTooShort(run: Run, outlooks: Outlook[]): Finding[] {
  const { duration } = run;
  const latest = (all: Unseen[]): Unseen[] => all.sort((a, b) => b.until - a.until).slice(0, 1);
  const unseen = [
    ...run.queues.flatMap((queue) => latest(queue.sources.flatMap((source) => unseenTraffic(run, queue, source)))),
    ...unseenBreaches(run, outlooks),
    ...unseenEvents(run),
  ];
  const until = maxOf(unseen, (each) => each.until);
  const fix = unseen.length ? runPast(run, until) : undefined;
  return unseen.map(({ subject, what, until: needed }) => ({
    rule: 'run-too-short',
    severity: 'warning',
    subject,
    ...lastFifth(duration),
    message: `The run ends at ${formatMoment(duration)}, ${what}. What follows has not been checked.`,
    arithmetic: `The run reaches ${formatMoment(duration)}; it needs to pass ${formatMoment(needed)}.`,
    confirm: { metric: METRICS.depth, reading: 'In production, keep watching it past the end of this run.' },
    field: 'duration',
    fix,
  }));
}

/** A live run that has not reached its end, with work still to come. */
export function runIncomplete(run: Run): Finding[] {
  const { duration, model, outcome } = run;
  const toCome = sumOf(
    model.sources,
    (source) => createdIn(source, { from: duration, to: model.duration }) + source.cutOff,
  );
  if (!outcome.totals.remaining && toCome < 0.5) return [];
  return [
    {
      rule: 'run-too-short',
      severity: 'warning',
      subject: 'plan',
      from: 0,
      to: duration,
      message: `The run has reached only ${formatMoment(duration)} of ${formatMoment(model.duration)}. What follows has not been checked.`,
      arithmetic: `${tasksThat(outcome.totals.remaining, 'is', 'are')} held, and about ${tasks(toCome)} have yet to be created.`,
      confirm: { metric: METRICS.depth, reading: 'In production, keep watching it past this point.' },
      field: 'duration',
    },
  ];
}

export function noTraffic(run: Run): Finding[] {
  if (run.outcome.totals.created > 0) return [];
  return [
    {
      rule: 'no-traffic',
      severity: 'warning',
      subject: 'plan',
      from: 0,
      to: run.duration,
      message: `No task is created up to ${formatMoment(run.duration)}, so nothing has been tested. Add traffic or a backlog.`,
      arithmetic: 'The backlog and all traffic come to 0 tasks.',
      confirm: confirmCreations('its peak is the rate to enter.'),
      field: 'traffic',
    },
  ];
}

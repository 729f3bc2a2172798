import { seconds } from '../../base/duration.ts';
import { formatDuration, formatNumber, formatRate, formatShare } from '../../base/format.ts';
import { DEPTH_METRIC_CAP, LOG_CONDITIONS, METRICS, QUEUE_RESOURCE } from '../../formulas/monitoring.ts';
import { typeableAbove } from '../../formulas/rounding.ts';
import type { Plan, PlanQueue } from '../../plan/schema.ts';
import { queueSet } from '../commands/queue-commands.ts';
import { type Forecast, MARGIN, type Readings, SAMPLE_PERIOD, upperBounds } from '../forecast.ts';
import { namePattern } from '../name-sequence.ts';
import { aboutQueues } from '../warnings.ts';
import type { Document } from './document.ts';

/** How long a reading must stay over its threshold. Monitoring takes whole minutes only. */
const HOLD = `${3 * SAMPLE_PERIOD}s`;
const LONGEST_FILTER = 2048;

interface Alert {
  title: string;
  advice: string;
  metric: string;
  labels?: string;
  aligner: 'ALIGN_MAX' | 'ALIGN_RATE' | 'ALIGN_PERCENTILE_99';
  threshold: number;
  /** The threshold is a share of the metric without `labels`. */
  ratio?: boolean;
}

function queueFilter(plan: Plan, queue: PlanQueue): string {
  const { names, project, location } = queueSet(plan, queue);
  const id = names.length > 1 ? `monitoring.regex.full_match("${namePattern(names)}")` : `"${names[0]}"`;
  return [
    `resource.type="${QUEUE_RESOURCE}"`,
    ...(project ? [`resource.labels.project_id=${JSON.stringify(project)}`] : []),
    ...(location ? [`resource.labels.location=${JSON.stringify(location)}`] : []),
    `resource.labels.queue_id=${id}`,
  ].join(' AND ');
}

/** The sum of a group's depth metrics cannot pass this. */
const depthCap = ({ count = 1 }: PlanQueue): number => count * DEPTH_METRIC_CAP;

function alertsFor(plan: Plan, queue: PlanQueue, expected: Readings): Alert[] {
  const bounds = upperBounds(expected);
  const objective = plan.objectives?.maxDelayP99;
  const depth = Math.min(depthCap(queue) - 1, Math.ceil(typeableAbove(bounds.depth)));
  const delay = objective === undefined ? typeableAbove(bounds.delayP99) : seconds(objective);
  const failed = Math.min(0.5, typeableAbove(bounds.failedShare));
  const created = typeableAbove(bounds.created);
  return [
    {
      title: `depth over ${formatNumber(depth)}`,
      advice: `The plan expects at most ${formatNumber(expected.depth.high)} tasks. Check whether the queue is paused, throttled or out of slots.`,
      metric: METRICS.depth,
      aligner: 'ALIGN_MAX',
      threshold: depth,
    },
    {
      title: `p99 delay over ${formatDuration(delay)}`,
      advice: `${objective === undefined ? 'The plan' : "The threshold is the plan's objective. It"} expects at most ${formatDuration(expected.delayP99.high)}. The metric is in milliseconds.`,
      metric: METRICS.delays,
      aligner: 'ALIGN_PERCENTILE_99',
      threshold: Math.round(delay * 1000),
    },
    {
      title: `over ${formatShare(failed)} of attempts fail`,
      advice: `The plan expects at most ${formatShare(expected.failedShare.high)}. Give the target more capacity before you raise any queue limit. In the logs: \`${LOG_CONDITIONS.failures}\``,
      metric: METRICS.attempts,
      // Google's pages spell the status both ways.
      labels: 'metric.labels.response_code!="ok" AND metric.labels.response_code!="OK"',
      aligner: 'ALIGN_RATE',
      threshold: failed,
      ratio: true,
    },
    {
      title: `tasks created at over ${formatRate(created)}`,
      advice: `The plan was checked for at most ${formatRate(expected.created.high)}. Slow the producer, or simulate the new rate.`,
      metric: METRICS.requests,
      labels: 'metric.labels.api_method="CreateTask"',
      aligner: 'ALIGN_RATE',
      threshold: created,
    },
  ];
}

function policy(queue: PlanQueue, resource: string, alert: Alert): object {
  const whole = `metric.type="${alert.metric}" AND ${resource}`;
  const aggregations = [
    {
      alignmentPeriod: `${SAMPLE_PERIOD}s`,
      perSeriesAligner: alert.aligner,
      crossSeriesReducer: alert.metric === METRICS.delays ? 'REDUCE_MAX' : 'REDUCE_SUM',
    },
  ];
  const conditionThreshold = {
    filter: alert.labels ? `${whole} AND ${alert.labels}` : whole,
    aggregations,
    ...(alert.ratio && { denominatorFilter: whole, denominatorAggregations: aggregations }),
    comparison: 'COMPARISON_GT',
    thresholdValue: alert.threshold,
    duration: HOLD,
    trigger: { count: 1 },
  };
  return {
    displayName: `Cloud Tasks ${queue.id}: ${alert.title}`,
    combiner: 'OR',
    enabled: true,
    severity: alert.ratio ? 'ERROR' : 'WARNING',
    conditions: [{ displayName: alert.title, conditionThreshold }],
    documentation: { content: alert.advice, mimeType: 'text/markdown' },
    notificationChannels: [],
  };
}

/** A JSON list of Cloud Monitoring alert policies, four for each queue or group. */
export function alertPolicies(plan: Plan, queues: readonly PlanQueue[], forecast: Forecast): Document {
  const expected = new Map(
    queues.map((queue) => [queue, forecast.over(plan.queues.indexOf(queue), 0, forecast.result.duration)]),
  );
  const policies = [...expected].flatMap(([queue, readings]) => {
    const resource = queueFilter(plan, queue);
    return alertsFor(plan, queue, readings).map((alert) => policy(queue, resource, alert));
  });
  const peak = (queue: PlanQueue, measure: keyof Readings): number => expected.get(queue)?.[measure].high ?? 0;
  const objective = seconds(plan.objectives?.maxDelayP99 ?? 0) || Number.POSITIVE_INFINITY;
  return {
    text: `${JSON.stringify(policies, null, 2)}\n`,
    warnings: [
      'The policies notify nobody until you fill in notificationChannels. Pass each entry of the list to "gcloud monitoring policies create --policy".',
      `Thresholds stand ${formatShare(MARGIN.share)} and a little more above the worst minute of the whole plan, so tighten them once the rollout is over.`,
      ...aboutQueues(
        queues,
        (queue) => peak(queue, 'depth') * (1 + MARGIN.share) >= depthCap(queue),
        `the depth metric stops at ${formatNumber(DEPTH_METRIC_CAP)} per queue, so the alert fires there, which the plan itself may reach.`,
      ),
      ...aboutQueues(
        queues,
        (queue) => peak(queue, 'delayP99') > objective,
        "the plan's worst minute is over its delay objective, so that alert may fire during the rollout.",
      ),
      ...aboutQueues(
        queues,
        (queue) => peak(queue, 'failedShare') > 0.5,
        'the plan has minutes in which most attempts fail, and the alert will fire in them.',
      ),
      ...aboutQueues(
        queues,
        (queue) => queueFilter(plan, queue).length > LONGEST_FILTER - 200,
        `the names are too irregular for a filter of ${formatNumber(LONGEST_FILTER)} characters. Shorten it to a prefix.`,
      ),
    ],
  };
}

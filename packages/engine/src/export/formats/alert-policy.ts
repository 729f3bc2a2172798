import { formatDuration, formatNumber, formatRate, formatShare } from '../../base/format.ts';
import { METRICS, QUEUE_RESOURCE } from '../../formulas/monitoring.ts';
import type { QueueSet } from '../commands/queue-commands.ts';
import { namePattern } from '../name-sequence.ts';

/** Monitoring takes whole minutes only, both for a sample and for how long it must stay over its threshold. */
const ALIGNMENT = '60s';
const HOLD = '180s';

export interface Alert {
  title: string;
  advice: string;
  metric: string;
  labels?: string;
  aligner: 'ALIGN_MAX' | 'ALIGN_RATE' | 'ALIGN_PERCENTILE_99';
  threshold: number;
  /** The threshold is a share of the metric without `labels`. */
  ratio?: boolean;
}

export const depthAlert = (tasks: number, advice: string): Alert => ({
  title: `depth over ${formatNumber(tasks)}`,
  advice,
  metric: METRICS.depth,
  aligner: 'ALIGN_MAX',
  threshold: tasks,
});

export const delayAlert = (seconds: number, advice: string): Alert => ({
  title: `p99 delay over ${formatDuration(seconds)}`,
  advice: `${advice} The metric is in milliseconds.`,
  metric: METRICS.delays,
  aligner: 'ALIGN_PERCENTILE_99',
  threshold: Math.round(seconds * 1000),
});

export const failureAlert = (share: number, advice: string): Alert => ({
  title: `over ${formatShare(share)} of attempts fail`,
  advice,
  metric: METRICS.attempts,
  // Google's pages spell the status both ways.
  labels: 'metric.labels.response_code!="ok" AND metric.labels.response_code!="OK"',
  aligner: 'ALIGN_RATE',
  threshold: share,
  ratio: true,
});

export const creationAlert = (rate: number, advice: string): Alert => ({
  title: `tasks created at over ${formatRate(rate)}`,
  advice,
  metric: METRICS.requests,
  labels: 'metric.labels.api_method="CreateTask"',
  aligner: 'ALIGN_RATE',
  threshold: rate,
});

export function queueFilter({ names, project, location }: QueueSet): string {
  const id = names.length > 1 ? `monitoring.regex.full_match("${namePattern(names)}")` : JSON.stringify(names[0]);
  return [
    `resource.type="${QUEUE_RESOURCE}"`,
    ...(project ? [`resource.labels.project_id=${JSON.stringify(project)}`] : []),
    ...(location ? [`resource.labels.location=${JSON.stringify(location)}`] : []),
    `resource.labels.queue_id=${id}`,
  ].join(' AND ');
}

/** An AlertPolicy of the Monitoring API, on a set of queues taken together. */
export function alertPolicy(label: string, queues: QueueSet, alert: Alert): object {
  const whole = `metric.type="${alert.metric}" AND ${queueFilter(queues)}`;
  const aggregations = [
    {
      alignmentPeriod: ALIGNMENT,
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
    displayName: `Cloud Tasks ${label}: ${alert.title}`,
    combiner: 'OR',
    enabled: true,
    severity: alert.ratio ? 'ERROR' : 'WARNING',
    conditions: [{ displayName: alert.title, conditionThreshold }],
    documentation: { content: alert.advice, mimeType: 'text/markdown' },
    notificationChannels: [],
  };
}

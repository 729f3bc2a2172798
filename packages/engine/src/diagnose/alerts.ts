import { formatDuration, formatShare } from '../base/format.ts';
import { flag, projectFlags, wrap } from '../export/commands/shell.ts';
import { METRICS, QUEUE_RESOURCE } from '../formulas/index.ts';
import { PROFILES } from '../policy/profiles.ts';
import type { Subject } from './reading.ts';
import type { Step } from './schema.ts';

const DELAY_SECONDS = 120;

function policy(subject: Subject, title: string, metric: string, condition: (filter: string) => object): object {
  const filter = `metric.type="${metric}" AND resource.type="${QUEUE_RESOURCE}" AND resource.labels.queue_id="${subject.name}"`;
  const conditionThreshold = { ...condition(filter), comparison: 'COMPARISON_GT', duration: '180s' };
  return {
    displayName: `Cloud Tasks ${subject.name}: ${title}`,
    combiner: 'OR',
    conditions: [{ displayName: title, conditionThreshold }],
  };
}

/** Delay rather than depth, which counts scheduled tasks and stops at a million; and errors, before they throttle. */
export function alertsFor(subject: Subject): Step[] {
  const share = PROFILES.slow.overloadShare;
  const create = (body: object): string =>
    wrap([
      'gcloud monitoring policies create',
      ...projectFlags(subject),
      `--notification-channels="\${CHANNEL:?}"`,
      flag('policy', JSON.stringify(body)),
    ]);
  const rate = [{ alignmentPeriod: '60s', perSeriesAligner: 'ALIGN_RATE', crossSeriesReducer: 'REDUCE_SUM' }];
  return [
    {
      why: `The p99 delay stays over ${formatDuration(DELAY_SECONDS)}. The metric is in milliseconds.`,
      command: create(
        policy(subject, 'delay', METRICS.delays, (filter) => ({
          filter,
          aggregations: [{ alignmentPeriod: '60s', perSeriesAligner: 'ALIGN_PERCENTILE_99' }],
          thresholdValue: DELAY_SECONDS * 1000,
        })),
      ),
    },
    {
      why: `Over ${formatShare(share)} of attempts are not OK, which may be enough to slow the queue.`,
      command: create(
        policy(subject, 'failures', METRICS.attempts, (filter) => ({
          filter: `${filter} AND metric.labels.response_code!="ok" AND metric.labels.response_code!="OK"`,
          aggregations: rate,
          denominatorFilter: filter,
          denominatorAggregations: rate,
          thresholdValue: share,
        })),
      ),
    },
  ];
}

import { seconds } from '../../base/duration.ts';
import { formatDuration, formatNumber, formatRate, formatShare } from '../../base/format.ts';
import { DEPTH_METRIC_CAP, LOG_CONDITIONS } from '../../formulas/monitoring.ts';
import { typeableAbove } from '../../formulas/rounding.ts';
import type { Plan, PlanQueue } from '../../plan/schema.ts';
import { queueSet } from '../commands/queue-commands.ts';
import { type Forecast, MARGIN, type Readings, upperBounds } from '../forecast.ts';
import { aboutQueues } from '../warnings.ts';
import {
  type Alert,
  alertPolicy,
  creationAlert,
  delayAlert,
  depthAlert,
  failureAlert,
  queueFilter,
} from './alert-policy.ts';
import type { Document } from './document.ts';

/** Monitoring's limit, and the part of it that the metric and its labels take. */
const LONGEST_FILTER = 2048;
const METRIC_CLAUSES = 150;
/** An outage in the plan must not raise the threshold to where no outage would reach it. */
const MOST_FAILING = 0.5;

/** The sum of a group's depth metrics cannot pass this. */
const depthCap = ({ count = 1 }: PlanQueue): number => count * DEPTH_METRIC_CAP;

function alertsFor(plan: Plan, queue: PlanQueue, expected: Readings): Alert[] {
  const bounds = upperBounds(expected);
  const objective = plan.objectives?.maxDelayP99;
  return [
    depthAlert(
      Math.min(depthCap(queue) - 1, Math.ceil(typeableAbove(bounds.depth))),
      `The plan expects at most ${formatNumber(expected.depth.high)} tasks. Check whether the queue is paused, throttled or out of slots.`,
    ),
    delayAlert(
      objective === undefined ? typeableAbove(bounds.delayP99) : seconds(objective),
      `${objective === undefined ? 'The plan' : "The threshold is the plan's objective. It"} expects at most ${formatDuration(expected.delayP99.high)}.`,
    ),
    failureAlert(
      Math.min(MOST_FAILING, typeableAbove(bounds.failedShare)),
      `The plan expects at most ${formatShare(expected.failedShare.high)}. Give the target more capacity before you raise any queue limit. In the logs: \`${LOG_CONDITIONS.failures}\``,
    ),
    creationAlert(
      typeableAbove(bounds.created),
      `The plan was checked for at most ${formatRate(expected.created.high)}. Slow the producer, or simulate the new rate.`,
    ),
  ];
}

/** A JSON list of Cloud Monitoring alert policies, four for each queue or group. */
export function alertPolicies(plan: Plan, queues: readonly PlanQueue[], forecast: Forecast): Document {
  const expected = new Map(
    queues.map((queue) => [queue, forecast.over(plan.queues.indexOf(queue), 0, forecast.result.duration)]),
  );
  const policies = [...expected].flatMap(([queue, readings]) => {
    const set = queueSet(plan, queue);
    return alertsFor(plan, queue, readings).map((alert) => alertPolicy(queue.id, set, alert));
  });
  const peak = (queue: PlanQueue, measure: keyof Readings): number => expected.get(queue)?.[measure].high ?? 0;
  const objective = seconds(plan.objectives?.maxDelayP99 ?? 0) || Number.POSITIVE_INFINITY;
  return {
    text: `${JSON.stringify(policies, null, 2)}\n`,
    warnings: [
      'The policies notify nobody until you fill in notificationChannels. Pass each entry of the list to "gcloud monitoring policies create --policy"; an older gcloud has that only under "gcloud alpha".',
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
        (queue) => peak(queue, 'failedShare') > MOST_FAILING,
        'the plan has minutes in which most attempts fail, and the alert will fire in them.',
      ),
      ...aboutQueues(
        queues,
        (queue) => queueFilter(queueSet(plan, queue)).length > LONGEST_FILTER - METRIC_CLAUSES,
        `the names are too irregular for a filter of ${formatNumber(LONGEST_FILTER)} characters. Shorten it to a prefix.`,
      ),
    ],
  };
}

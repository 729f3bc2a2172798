const PREFIX = 'cloudtasks.googleapis.com';

/** The resource type of Cloud Tasks' metrics and log entries. Its `queue_id` label holds the queue's name. */
export const QUEUE_RESOURCE = 'cloud_tasks_queue';

/** All that Cloud Monitoring has, each sampled once a minute. None gives latency, requests in flight or throttling. */
export const METRICS = {
  /** API calls, by `api_method` and `response_code`. */
  requests: `${PREFIX}/api/request_count`,
  depth: `${PREFIX}/queue/depth`,
  /** By `response_code`, a gRPC name such as UNAVAILABLE. */
  attempts: `${PREFIX}/queue/task_attempt_count`,
  /** A distribution, in milliseconds. */
  delays: `${PREFIX}/queue/task_attempt_delays`,
} as const;

/** The depth metric stops here, however large the backlog. */
export const DEPTH_METRIC_CAP = 1_000_000;

const RESPONSE = 'jsonPayload.attemptResponseLog';

/** Conditions for `logFilter`. */
export const LOG_CONDITIONS = {
  /** Each has the handler's latency as `attemptDuration`, and the attempt's number as `dispatchCount`. */
  responses: `${RESPONSE}:*`,
  failures: `${RESPONSE}.status!="OK"`,
  /** A failure with no retry time is a task's last. Seen in use; Google does not document it. */
  lastFailures: `${RESPONSE}.status!="OK" AND NOT ${RESPONSE}.retryTime:*`,
  creations: 'jsonPayload.taskCreationLog:*',
} as const;

/** The condition for attempts that ended in a gRPC status, such as `statusName(429)`. */
export const logStatus = (name: string): string => `${RESPONSE}.status=${JSON.stringify(name)}`;

/** One queue by its name, or a group by the start of its names. */
export type QueueSelector = { name: string } | { prefix: string };

/** A Logs Explorer query. A queue logs nothing until its `samplingRatio` is above 0. */
export function logFilter(condition: string, queue?: QueueSelector): string {
  const match =
    queue && ('name' in queue ? `=${JSON.stringify(queue.name)}` : `=~${JSON.stringify(`^${queue.prefix}`)}`);
  return [`resource.type="${QUEUE_RESOURCE}"`, ...(match ? [`resource.labels.queue_id${match}`] : []), condition].join(
    ' AND ',
  );
}

import { z } from 'zod';
import { PROFILE_NAMES } from '../policy/profiles.ts';

/** What can hold a queue back. The order is the index that drivers record. */
export const CAUSES = ['demand', 'paused', 'cold-ramp', 'congestion', 'concurrency', 'rate-limit'] as const;

const figure = z.number();
const series = z.array(z.number());

export const problemSchema = z.object({
  message: z.string(),
  path: z.string().optional(),
  file: z.string().optional(),
  line: figure.optional(),
});

export const planEditSchema = z.object({ path: z.string(), value: z.unknown().optional() });

const totals = z.object({
  created: figure.describe('Counts the backlog, and equals succeeded + dropped + remaining.'),
  attempts: figure,
  succeeded: figure,
  dropped: figure,
  remaining: figure,
});

const droppedBy = z.object({ retries: figure, retention: figure, purge: figure });
const delay = z.object({ mean: figure, p50: figure, p99: figure, max: figure }).nullable();
const limitSpan = z.object({ from: figure, to: figure, cause: z.enum(CAUSES) });

const bottleneck = z.object({
  ceilings: z
    .array(
      z.object({
        kind: z.enum(['rate-limit', 'concurrency', 'enforced', 'target']),
        label: z.string(),
        rate: figure.describe('Attempts per second, for the whole group.'),
        arithmetic: z.string(),
        field: z.string().optional(),
      }),
    )
    .describe('Lowest first: the first binds once demand reaches it, and the second would bind next.'),
  at: figure.describe('The moment described: the one at which the queue is under most strain.'),
  demand: figure.describe('Attempts per second that traffic asks for then.'),
  binds: z.boolean().describe('False while demand is below every ceiling and nothing waits.'),
});

const queueResult = z.object({
  id: z.string(),
  count: figure,
  totals,
  droppedBy,
  finishedAt: figure.nullable(),
  peakDepth: figure,
  highTps: z.enum(['queue', 'group']).nullable(),
  delay: delay.describe('Attempt start minus due time.'),
  firstDelay: delay.describe('The same for first attempts only.'),
  failedByStatus: z.record(z.string(), figure).describe('Failed attempts by HTTP status; any timeout is 504.'),
  limitedBy: z.array(limitSpan),
  bottleneck,
  series: z.object({
    created: series,
    dispatched: series,
    succeeded: series,
    failed: series,
    dropped: series,
    enforced: series,
    configured: series.describe('maxDispatchesPerSecond, summed over the group.'),
    depth: series.describe('Tasks held at the end of each point.'),
    inFlight: series,
    slots: series.describe('maxConcurrentDispatches, summed over the group.'),
    delayP50: series.describe('Of the attempts started in each point; 0 where there were none.'),
    delayP99: series,
    createCeiling: series.describe('What 500/50/5 allows.'),
    dispatchCeiling: series,
  }),
  failedSeries: z.record(z.string(), series).describe('Failed attempts per second, by HTTP status.'),
  producer: z
    .object({ calls: figure, lost: figure, callSeries: series })
    .optional()
    .describe('Present where CreateTask fails: the calls made, and the tasks that were never created.'),
});

const targetResult = z.object({
  id: z.string(),
  requests: figure,
  rejected: figure,
  duplicates: figure.describe('Runs that did their work although the attempt timed out.'),
  series: z.object({
    requests: series,
    rejected: series,
    ceiling: series.describe('What 500/50/5 allows.'),
    busy: series.describe('Requests being worked on.'),
    waiting: series.describe('Requests waiting for a worker or an instance.'),
    instances: series.describe('Running instances; 0 unless autoscaled.'),
  }),
});

export const findingSchema = z.object({
  rule: z.string(),
  severity: z.enum(['error', 'warning', 'info']),
  subject: z.string().describe('The ID of a queue or target, or "plan".'),
  from: figure,
  to: figure,
  spans: z
    .array(z.object({ from: figure, to: figure }))
    .optional()
    .describe('The stretches between from and to in which 500/50/5 is broken.'),
  queues: z.array(z.string()).optional().describe('The queue entries that a ramp-queue finding counts together.'),
  message: z.string(),
  arithmetic: z.string().optional(),
  confirm: z
    .object({ metric: z.string().optional(), logFilter: z.string().optional(), reading: z.string() })
    .optional()
    .describe('How to see it in production.'),
  field: z.string().optional().describe('The path of the setting most to blame.'),
  fix: z.object({ label: z.string(), edits: z.array(planEditSchema) }).optional(),
});

const assumption = z.object({ path: z.string(), label: z.string(), value: z.string(), basis: z.string() });

const cost = z.object({
  operations: figure,
  operationsUsd: figure.describe("At list price, before the month's free million."),
  targets: z.array(z.object({ id: z.string(), calls: figure, usd: figure })),
  totalUsd: figure,
});

const profileResult = z.object({
  method: z.enum(['exact', 'flow', 'live']),
  profile: z.enum(PROFILE_NAMES),
  verdict: z.enum(['pass', 'warn', 'fail']),
  summary: z.string().describe('The verdict in one sentence, with the time and the amount.'),
  duration: figure,
  totals,
  droppedBy,
  finishedAt: figure.nullable(),
  drainedAt: figure.nullable(),
  step: figure.describe('Seconds per series point.'),
  queues: z.array(queueResult),
  targets: z.array(targetResult),
  findings: z.array(findingSchema).describe('Most severe first.'),
  cost,
  assumptions: z.array(assumption).describe('Every number behind this result that neither you nor Google gave.'),
  notes: z
    .array(problemSchema)
    .describe(
      'Where the plan was read differently from how it is written, and where the figures of this method are rough.',
    ),
});

export const resultSchema = profileResult.extend({
  profiles: z
    .object({ slow: profileResult, typical: profileResult, fast: profileResult })
    .optional()
    .describe('With profile "all": the rest is typical\'s result, with the worst verdict of the three.'),
});

export type Result = z.infer<typeof resultSchema>;
export type ProfileResult = z.infer<typeof profileResult>;
export type QueueResult = z.infer<typeof queueResult>;
export type TargetResult = z.infer<typeof targetResult>;
export type Finding = z.infer<typeof findingSchema>;
export type Assumption = z.infer<typeof assumption>;
export type Bottleneck = z.infer<typeof bottleneck>;
export type Delay = z.infer<typeof delay>;
export type LimitSpan = z.infer<typeof limitSpan>;
export type Cause = (typeof CAUSES)[number];
export type Verdict = Result['verdict'];

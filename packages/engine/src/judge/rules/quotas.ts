import { formatCount, formatDuration, formatNumber, formatRate } from '../../base/format.ts';
import { highest, sumOf } from '../../base/lists.ts';
import { METRICS } from '../../formulas/monitoring.ts';
import { worstWindow } from '../../formulas/quota.ts';
import { throughputOf } from '../../formulas/sizing.ts';
import { SERVICE_QUOTAS } from '../../limits.ts';
import { feedersOf } from '../../model/reach.ts';
import type { QueueSetup, Setup, TargetSetup } from '../../model/setup.ts';
import { statusName, TOO_MANY_REQUESTS } from '../../policy/status.ts';
import type { Finding } from '../../result/schema.ts';
import { oddsOf } from '../attempts.ts';
import { fitQuota, widestLimits } from '../limit-edits.ts';
import { countIn, type Run, type Span, worstSpan } from '../run.ts';
import { confirmCreations, confirmFailures, during, sentences, whole, wholeRun } from '../wording.ts';

/** Settings that let one window of a target's rolling quota hold more calls than it allows. */
export function burstOverQuota(setup: Setup, target: TargetSetup): Finding[] {
  const { capacity } = target.initial;
  if (capacity.kind !== 'quota') return [];
  const { requests, per } = capacity;
  const feeders = feedersOf(setup, target, 0).map(({ queue, calls }) => {
    const limits = widestLimits(queue);
    const { latency } = oddsOf(setup, queue, 0);
    const most = Math.min(worstWindow(limits, per), limits.maxConcurrentDispatches * (per / latency + 1));
    const weight = queue.count * calls;
    return { queue, calls, limits, weight, most: most * weight, rate: throughputOf(limits, latency).rate * weight };
  });
  const most = sumOf(feeders, (feeder) => feeder.most);
  const lead = highest(feeders, (feeder) => feeder.most);
  if (!lead || most <= requests * (1 + 1e-9)) return [];
  const rate = sumOf(feeders, (feeder) => feeder.rate);
  const bucket = sumOf(feeders, ({ limits, weight }) => limits.maxBurstSize * weight);
  const who = feeders.length > 1 ? `The ${formatCount(feeders.length, 'queue')} that call it` : lead.queue.name;
  const fix = fitQuota(setup, feeders, capacity);
  const byBucket = rate * per <= requests * (1 + 1e-6);
  return [
    {
      rule: 'burst-over-quota',
      severity: 'warning',
      subject: target.id,
      ...wholeRun(setup),
      message: sentences(
        `${target.name} can be sent ${formatCount(Math.ceil(most), 'request')} within ${formatDuration(per)}, over its quota of ${whole(requests)}${byBucket ? ', because a full bucket goes out on top of the rate' : ''}.`,
        !byBucket &&
          `${who} would spend the whole quota in ${formatDuration(Math.max(1, (requests - bucket) / rate))} of any backlog.`,
        !fix && 'The buckets alone are too large, and only bucket_size in queue.yaml makes one smaller than 10.',
      ),
      arithmetic: `${whole(bucket)} from full buckets + ${formatRate(rate)} × ${formatDuration(per)} = ${formatNumber(bucket + rate * per)} requests${feeders.some(({ calls }) => calls !== 1) ? `, counting ${formatNumber(lead.calls)} per task` : ''}.`,
      confirm: confirmFailures(
        setup,
        feeders.length === 1 ? lead.queue : undefined,
        `Attempts fail, as ${statusName(TOO_MANY_REQUESTS)} if the handler passes the 429 on, when a backlog follows a quiet spell.`,
      ),
      field: `${lead.queue.path}.rateLimits.maxDispatchesPerSecond`,
      fix,
    },
  ];
}

/** The service's quotas are per project and region. */
function byRegion<Queue extends QueueSetup>({ plan, queues }: Setup<Queue>): { where: string; queues: Queue[] }[] {
  const regions = new Map<string | undefined, Queue[]>();
  for (const queue of queues) {
    const location = queue.written.location ?? plan.location;
    regions.set(location, regions.get(location) ?? []);
    regions.get(location)?.push(queue);
  }
  return [...regions].map(([location, own]) => ({
    where: location ? `in ${JSON.stringify(location)}` : 'in one region',
    queues: own,
  }));
}

const EXCEEDED = { rule: 'quota-exceeded', severity: 'warning', subject: 'plan' } as const;
const ASK = 'Ask Google to raise it before the launch.';

export function queueQuota(setup: Setup): Finding[] {
  return byRegion(setup).flatMap(({ where, queues }) => {
    const fromYaml = queues.filter(({ written }) => ['queue-yaml', 'queue-xml'].includes(written.imported?.from ?? ''));
    return [
      { counted: queues, quota: SERVICE_QUOTAS.queues, kind: 'queues' },
      { counted: fromYaml, quota: SERVICE_QUOTAS.queueYamlQueues, kind: 'queues made by queue.yaml' },
    ].flatMap(({ counted, quota, kind }): Finding[] => {
      const count = sumOf(counted, (queue) => queue.count);
      if (count <= quota) return [];
      return [
        {
          ...EXCEEDED,
          ...wholeRun(setup),
          message: `The plan has ${whole(count)} ${kind} ${where}, and the default quota is ${whole(quota)}. ${ASK}`,
          arithmetic: `${whole(count)} − ${whole(quota)} = ${whole(count - quota)} too many, before counting the project's other queues.`,
          confirm: {
            metric: METRICS.requests,
            reading: 'With api_method="CreateQueue": calls fail. The console\'s Quotas page shows your own quota.',
          },
          field: `${highest(counted, (queue) => queue.count)?.path}.count`,
        },
      ];
    });
  });
}

export function requestQuota(run: Run): Finding[] {
  const quota = SERVICE_QUOTAS.apiRequestsPerMinute;
  return byRegion(run).flatMap(({ where, queues }): Finding[] => {
    if (sumOf(queues, ({ creations }) => creations.peakRate) * 60 <= quota) return [];
    const createdIn = (span: Span): number => sumOf(queues, ({ history }) => countIn(run, history.created, span));
    const span = worstSpan(run, 60, createdIn);
    // A history point longer than a minute flattens a spike, which a queue's own peak does not.
    const perMinute = Math.max(
      (createdIn(span) / Math.max(60, span.to - span.from)) * 60,
      ...queues.map(({ creations }) => creations.peakRate * 60),
    );
    if (perMinute <= quota * 1.001) return [];
    return [
      {
        ...EXCEEDED,
        ...span,
        message: `The plan creates ${whole(perMinute)} tasks a minute ${where} ${during(span)}, and the default quota is ${whole(quota)} API requests a minute. ${ASK}`,
        arithmetic: `${formatRate(perMinute / 60)} × 60 s, against ${formatRate(quota / 60)} × 60 s. Each task of a batch call counts as one request.`,
        confirm: confirmCreations(`calls end in ${statusName(TOO_MANY_REQUESTS)}.`),
        field: 'traffic',
      },
    ];
  });
}

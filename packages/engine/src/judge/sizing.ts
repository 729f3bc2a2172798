import { formatDuration, formatNumber, formatRate } from '../base/format.ts';
import { entry, highest, joined, kept } from '../base/lists.ts';
import { wholeAbove } from '../formulas/rounding.ts';
import { sizeQueues } from '../formulas/sizing.ts';
import { SERVICE_LIMITS } from '../limits.ts';
import { everReached, reachOf } from '../model/reach.ts';
import { settingsAt } from '../model/states.ts';
import { MOST_OPERATIONS } from '../policy/ramp-rule.ts';
import { rounded } from '../record/sampler.ts';
import type { Finding, SizingNeed } from '../result/schema.ts';
import { isError } from '../result/standing.ts';
import { blamedTarget, mainStrain } from './bottleneck.ts';
import { targetLimit } from './ceilings.ts';
import { demandOf, midpoint, peakPoint, pointCount } from './demand.ts';
import { useOf } from './load.ts';
import { findingsBySubject } from './order.ts';
import { outlookOf, outlooksOf } from './outlook.ts';
import { isRule } from './rule-names.ts';
import { scalesTooSlowly } from './rules/overload.ts';
import { queuesForOperations } from './rules/queue-size.ts';
import type { QueueRun, Run, TargetRun } from './run.ts';

/** The share of a limit that a comfortable load uses. Of instances too: an autoscaler aims lower, but serves above its aim. */
const UTILIZATION = 0.8;

type Figures = Omit<SizingNeed, 'status'>;

function graded(need: Figures, fails: boolean): SizingNeed {
  const under = (amount: number): boolean => need.has < amount * (1 - 1e-6);
  const status = under(need.least) ? (fails ? 'short' : 'absorbed') : under(need.comfortable) ? 'tight' : 'enough';
  return joined(need, {
    least: rounded(need.least),
    comfortable: rounded(need.comfortable),
    has: rounded(need.has),
    status,
  } as const);
}

/** A queue's load and its limits at one moment, over the whole group. */
interface Moment {
  demand: number;
  latency: number;
  rate: number;
  slots: number;
}

/** Where traffic has no rate of its own, as with a backlog, the pace at which it is worked off stands in. */
function needsOfQueue(run: Run, queue: QueueRun): Figures[] {
  const { asked, demand, latency } = entry(demandOf(run).queues, queue.index);
  const { configured, slots } = queue.history;
  const rates = asked.some(Boolean) ? asked : demand;
  const outlook = outlookOf(run, queue);
  const last = { demand: outlook.demand, ...outlook.limits };
  const peakBy = (use: (demand: number, latency: number, rate: number, slots: number) => number): Moment => {
    const i = peakPoint(0, pointCount(run), (at) =>
      use(rates[at] ?? 0, latency[at] ?? 0, configured[at] ?? 0, slots[at] ?? 0),
    );
    if (i === undefined) return last;
    const peak = {
      demand: entry(rates, i),
      latency: entry(latency, i),
      rate: entry(configured, i),
      slots: entry(slots, i),
    };
    return highest([peak, last], (each) => use(each.demand, each.latency, each.rate, each.slots)) ?? peak;
  };
  const { dispatchesPerSecond: mostRate, concurrentDispatches: mostSlots } = SERVICE_LIMITS;
  const most = peakBy((demand, latency) => demand * Math.max(1 / mostRate, latency / mostSlots));
  const byRate = peakBy((demand, _, rate) => useOf(demand, rate));
  const bySlots = peakBy((demand, latency, _, slots) => useOf(demand * latency, slots));
  const load = { rate: most.demand, latency: most.latency };
  const forOperations = queuesForOperations(queue);
  const { created, dispatched } = queue.busiestMinute;
  const inAll = queue.count > 1 ? ', in all' : '';
  return [
    {
      kind: 'queues',
      label: 'Queues',
      least: Math.max(sizeQueues(load).queues, forOperations),
      comfortable: Math.max(sizeQueues({ utilization: UTILIZATION, ...load }).queues, forOperations),
      has: queue.count,
      arithmetic:
        forOperations > sizeQueues(load).queues
          ? `${formatRate(created + dispatched)} of creations plus dispatches ÷ ${formatRate(MOST_OPERATIONS)}, the most that Google advises`
          : most.latency / mostSlots > 1 / mostRate
            ? `${formatNumber(most.demand * most.latency)} in flight ÷ ${formatNumber(mostSlots)}, the most that a queue takes`
            : `${formatRate(most.demand)} ÷ ${formatRate(mostRate)}, the most that a queue takes`,
      field: `${queue.path}.count`,
    },
    {
      kind: 'rate',
      label: `Max dispatches per second${inAll}`,
      least: byRate.demand,
      comfortable: byRate.demand / UTILIZATION,
      has: byRate.rate,
      arithmetic: `${formatRate(byRate.demand)} at the peak, retries included`,
      field: `${queue.path}.rateLimits.maxDispatchesPerSecond`,
    },
    {
      kind: 'slots',
      label: `Max concurrent dispatches${inAll}`,
      least: wholeAbove(bySlots.demand * bySlots.latency),
      comfortable: wholeAbove((bySlots.demand * bySlots.latency) / UTILIZATION),
      has: bySlots.slots,
      arithmetic: `${formatRate(bySlots.demand)} × ${formatDuration(bySlots.latency)}`,
      field: `${queue.path}.rateLimits.maxConcurrentDispatches`,
    },
  ];
}

/** For all the queues that reach it. A target that refuses too much is short, whatever its mean load says. */
function needOfTarget(run: Run, target: TargetRun, closingDemand: number): Figures | undefined {
  const { asked, sent, limits } = entry(demandOf(run).targets, target.index);
  const rates = asked.some(Boolean) ? asked : sent;
  const point = peakPoint(0, pointCount(run), (i) =>
    useOf(entry(rates, i), limits[i]?.rate ?? Number.POSITIVE_INFINITY),
  );
  const moments = [
    ...(point === undefined ? [] : [{ rate: entry(rates, point), at: midpoint(run, point) }]),
    { rate: closingDemand, at: run.duration },
    ...(target.overload ? [{ rate: 0, at: target.overload.from + 1e-6 }] : []),
  ].flatMap(({ rate, at }) => {
    const settings = settingsAt(target, at);
    const limit = targetLimit(settings);
    return limit ? [{ rate, limit, capacity: settings.capacity }] : [];
  });
  const peak = highest(moments, ({ rate, limit }) => useOf(rate, limit.rate));
  if (!peak) return undefined;
  const { rate, limit, capacity } = peak;
  const exact = rate / limit.perUnit;
  const need = {
    kind: 'target' as const,
    label: `${limit.unit} of ${target.id}`,
    least: wholeAbove(exact),
    comfortable: wholeAbove(exact / UTILIZATION),
    has: limit.units,
    arithmetic: `${formatRate(rate)} from all queues ÷ ${formatRate(limit.perUnit)} each`,
    field: `${target.path}.${limit.field}`,
  };
  if (!target.overload || need.least > need.has) return need;
  const slowToStart = capacity.kind === 'autoscaled' && scalesTooSlowly(run, target, target.overload.from);
  const has = slowToStart ? capacity.minInstances : need.has;
  const least = Math.max(need.least, has + 1);
  return {
    ...need,
    ...(slowToStart && { label: `Min instances of ${target.id}`, field: `${target.path}.capacity.minInstances` }),
    has,
    least,
    comfortable: Math.max(need.comfortable, wholeAbove(least / UTILIZATION)),
    arithmetic: `${need.arithmetic}; but ${formatNumber(has)} refuse${has === 1 ? 's' : ''} requests ${slowToStart ? 'while more start' : 'at the peaks'}, so it takes more`,
  };
}

/** For a target that has room for its mean load, and still holds back a queue that fails. */
const forChanceWaits = (need: Figures): Figures =>
  need.least > need.has
    ? need
    : {
        ...need,
        least: need.has + 1,
        comfortable: Math.max(need.comfortable, need.has + 1),
        arithmetic: `${need.arithmetic}; but that close to full, requests wait in it and hold the queue's slots, so it takes more`,
      };

/** What each queue's peak needs. Only what the verdict fails is called short. */
export function sizingOf(run: Run, findings: Finding[]): (queue: QueueRun) => SizingNeed[] {
  const harmful = findings.filter((finding) => isError(finding) && ['lost', 'refused', 'late'].includes(finding.harm));
  const [queues, targets] = [findingsBySubject(harmful, 'queue'), findingsBySubject(harmful, 'target')];
  const listed = new Set(harmful.flatMap((finding) => (finding.subjectKind === 'plan' && finding.queues) || []));
  const tooBusy = new Set(
    findings.flatMap((each) => (isError(each) && isRule(each, 'queue-too-busy') ? [each.subject] : [])),
  );
  const closing = run.targets.map(() => 0);
  for (const { queue, demand } of outlooksOf(run))
    for (const [index, calls] of reachOf(run, queue, run.duration))
      closing[index] = entry(closing, index) + demand * calls;
  const failing = (queue: QueueRun): boolean => queues.has(queue.id) || listed.has(queue.id);
  const blamed = new Set(
    run.queues.filter(failing).flatMap((queue) => {
      const strain = mainStrain(run, queue);
      const waits = strain.cause === 'concurrency' && strain.demand > entry(strain.ceilings, 0).rate;
      return (waits && blamedTarget(strain.cause, strain)) || [];
    }),
  );
  const ofTargets = new Map<number, Figures[]>();
  return (queue) => {
    const fails = failing(queue);
    const reached = [...everReached(run, queue)].flatMap((index) => {
      const target = entry(run.targets, index);
      return kept(ofTargets, index, () => [needOfTarget(run, target, entry(closing, index)) ?? []].flat()).map((need) =>
        graded(
          blamed.has(target.id) ? forChanceWaits(need) : need,
          fails || targets.has(target.id) || blamed.has(target.id),
        ),
      );
    });
    return [
      ...needsOfQueue(run, queue).map((need) =>
        graded(need, fails || (need.kind === 'queues' && tooBusy.has(queue.id))),
      ),
      ...reached,
    ];
  };
}

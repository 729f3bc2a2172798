import { formatCount, formatDuration, formatRate, formatShare } from '../../base/format.ts';
import { entry, sumOf } from '../../base/lists.ts';
import { typeableAbove } from '../../formulas/rounding.ts';
import { sizeQueues } from '../../formulas/sizing.ts';
import { LIMITS, SERVICE_LIMITS } from '../../limits.ts';
import { reachOf } from '../../model/reach.ts';
import { settingsAt, targetOf } from '../../model/setup.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import { Signal, signalOf, TIMED_OUT } from '../../policy/status.ts';
import type { Finding } from '../../result/schema.ts';
import { trafficOf } from '../arrivals.ts';
import { targetLimit } from '../ceilings.ts';
import { limitEdits } from '../limit-edits.ts';
import type { Outlook } from '../outlook.ts';
import { meanIn, type QueueRun, type Run, secondsUnder, worstSpan } from '../run.ts';
import { confirmCreations, during, type Fix, sentences } from '../wording.ts';

/** The share of each limit that a fix lets the load use. */
const UTILIZATION = 0.8;
const MOSTLY_FAILING = 0.5;

type Load = Pick<Outlook, 'queue' | 'odds' | 'demand' | 'targetLoads' | 'feedsItself'>;

/** True where a target refuses, times out or has slowed the queue. Sending more would only add to that. */
export function targetStruggles(run: Run, queue: QueueRun): boolean {
  const { failedByStatus, totals } = queue.measured;
  const strain = sumOf(Object.entries(failedByStatus), ([status, count]) =>
    signalOf(Number(status), 'http') === Signal.overload
      ? Number.POSITIVE_INFINITY
      : Number(status) === TIMED_OUT
        ? count
        : 0,
  );
  const reached = [...reachOf(run, queue, run.duration).keys()].map((index) => entry(run.targets, index));
  return (
    queue.cutAt.length > 0 ||
    secondsUnder(queue.measured, 'congestion') > 0 ||
    strain > totals.attempts / 100 ||
    reached.some(({ measured }) => measured.rejected > 0)
  );
}

/** The first target that could not take a queue's load with the margin that a fix adds, beside its other queues'. */
function targetWithoutRoom(run: Run, { queue, demand, targetLoads }: Load): string | undefined {
  for (const [index, calls] of reachOf(run, queue, run.duration)) {
    const target = entry(run.targets, index);
    const limit = targetLimit(settingsAt(target, run.duration));
    const others =
      run.queues.length > 1
        ? Math.max(
            0,
            (targetLoads.get(index) ?? 0) -
              meanIn(run, queue.history.dispatched, { from: run.duration - run.historyStep, to: run.duration }) * calls,
          )
        : 0;
    if (limit && others + (demand * calls) / UTILIZATION > limit.rate * UTILIZATION)
      return `${target.name} takes at most ${formatRate(limit.rate)}`;
  }
  return undefined;
}

export function adviseCapacity(run: Run, load: Load): string {
  if (load.odds.failure > MOSTLY_FAILING)
    return `${formatShare(load.odds.failure)} of attempts on ${targetOf(run, load.queue, run.duration).name} fail, so mend the handler first: higher limits would only send more retries.`;
  if (load.feedsItself) return 'Its tasks keep creating more, so higher limits would only feed that: end the chain.';
  if (targetStruggles(run, load.queue))
    return 'The target is already refusing or failing requests, so higher limits would make it worse: scale it, speed it up or send less.';
  const full = targetWithoutRoom(run, load);
  if (full) return `Higher limits alone will not do, since ${full}: scale it, speed it up or send less.`;
  const { queues, ratePerQueue, slotsPerQueue } = sizeQueues({ rate: load.demand, latency: load.odds.latency });
  if (queues > load.queue.count)
    return `That takes at least ${formatCount(queues, 'queue')}, each with ${formatRate(ratePerQueue)} and ${formatCount(slotsPerQueue, 'slot')}.`;
  const each = load.demand / load.queue.count;
  return `Holding the line takes ${formatRate(each)} and ${formatCount(Math.ceil(each * load.odds.latency - 1e-9), 'slot')}${load.queue.count > 1 ? ' per queue' : ''}.`;
}

function canResize({ plan }: Run, { id, model, written }: QueueRun, count: number): boolean {
  const total = sumOf(plan.queues, (queue) => queue.count ?? 1) - model.count + count;
  const interleaved = written.interleaves || plan.queues.some(({ interleaves }) => interleaves === id);
  return (
    total <= LIMITS.queues &&
    model.lanes.length === 1 &&
    !interleaved &&
    !plan.events?.some((event) => 'part' in event && event.part && event.queue === id)
  );
}

/** Raises limits, and past the service's own the number of queues. Never against a target that is short of room. */
export function raiseCapacity(run: Run, load: Load & { paused?: boolean }): Fix | undefined {
  const { queue, demand, odds } = load;
  if (
    load.paused ||
    load.feedsItself ||
    odds.failure > MOSTLY_FAILING ||
    odds.poison ||
    targetStruggles(run, queue) ||
    targetWithoutRoom(run, load)
  )
    return undefined;
  const count = Math.max(
    queue.count,
    sizeQueues({ rate: demand, latency: odds.latency, utilization: UTILIZATION }).queues,
  );
  if (count > queue.count && !canResize(run, queue, count)) return undefined;
  const each = demand / UTILIZATION / count;
  const rate = Math.min(SERVICE_LIMITS.dispatchesPerSecond, typeableAbove(each));
  const slots = Math.min(SERVICE_LIMITS.concurrentDispatches, Math.ceil(typeableAbove(each * odds.latency)));
  const parts = [
    {
      text: formatCount(count, 'queue'),
      edits: count > queue.count ? [{ path: `${queue.path}.count`, value: count }] : [],
    },
    { text: formatRate(rate), edits: limitEdits(run, queue, 'maxDispatchesPerSecond', (now) => Math.max(now, rate)) },
    {
      text: formatCount(slots, 'slot'),
      edits: limitEdits(run, queue, 'maxConcurrentDispatches', (now) => Math.max(now, slots)),
    },
  ].filter(({ edits }) => edits.length);
  if (!parts.length) return undefined;
  const perQueue = count > 1 && parts.some(({ text }) => !/queues$/.test(text)) ? ' per queue' : '';
  return {
    label: `Give ${queue.name} ${parts.map(({ text }) => text).join(' and ')}${perQueue}, for a load of ${formatShare(UTILIZATION)}`,
    edits: parts.flatMap(({ edits }) => edits),
  };
}

/** Live traffic that for five minutes is more than its queues could dispatch at any setting. A batch may wait. */
export function tooFewQueues(run: Run, outlook: Outlook): Finding[] {
  const { queue, odds } = outlook;
  const most = queue.count * SERVICE_LIMITS.dispatchesPerSecond;
  const isLive =
    queue.sources.length > 0 &&
    queue.sources.every((source) => !['batch', 'bursts'].includes(trafficOf(run, source).kind));
  if (!isLive || queue.creations.peakRate <= most * (1 + RAMP_RULE.tolerance)) return [];
  const span = worstSpan(run, RAMP_RULE.everySeconds, (each) => meanIn(run, queue.history.created, each));
  const rate = meanIn(run, queue.history.created, span);
  if (rate <= most * (1 + RAMP_RULE.tolerance)) return [];
  const { queues } = sizeQueues({ rate: Number(rate.toPrecision(3)), latency: odds.latency });
  const load = { ...outlook, demand: rate * outlook.fate.attempts };
  const fix = raiseCapacity(run, load);
  return [
    {
      rule: 'too-few-queues',
      severity: 'warning',
      subject: queue.id,
      ...span,
      message: sentences(
        `${queue.name} takes in ${formatRate(rate)} ${during(span)}, which needs at least ${formatCount(queues, 'queue')}; it has ${queue.count}.`,
        fix ? 'The rest waits.' : adviseCapacity(run, load),
      ),
      arithmetic: `A queue dispatches at most ${formatRate(SERVICE_LIMITS.dispatchesPerSecond)}, with at most ${formatCount(SERVICE_LIMITS.concurrentDispatches, 'slot')}. ${formatRate(rate)} at ${formatDuration(odds.latency)} each takes ${queues}.`,
      confirm: confirmCreations(`the rate is over ${formatRate(SERVICE_LIMITS.dispatchesPerSecond)} per queue.`),
      field: `${queue.path}.count`,
      fix,
    },
  ];
}

import { formatCount, formatDuration, formatNumber, formatRate } from '../base/format.ts';
import { entry, highest } from '../base/lists.ts';
import type { TargetSettings } from '../model/model.ts';
import { reachOf } from '../model/reach.ts';
import { type QueueSetup, type Setup, settingsAt, type TargetSetup } from '../model/setup.ts';
import { meanLatency } from '../policy/latency.ts';
import type { Bottleneck } from '../result/schema.ts';

export type Ceiling = Bottleneck['ceilings'][number];

/** What a target can take at most. */
interface TargetLimit {
  /** Requests per second. */
  rate: number;
  /** Requests at once; Infinity for a quota. */
  slots: number;
  /** As in `100 slots`. */
  size: string;
  /** As in `100 slots / 2 s`. */
  arithmetic: string;
  /** Within the target's settings. */
  field: string;
}

export function targetLimit({ capacity, latency, timeout }: TargetSettings): TargetLimit | undefined {
  const mean = meanLatency(latency, timeout);
  const ofSlots = (slots: number, size: string, field: string): TargetLimit => ({
    rate: slots / mean,
    slots,
    size,
    arithmetic: `${size} / ${formatDuration(mean)}`,
    field: `capacity.${field}`,
  });
  switch (capacity.kind) {
    case 'unlimited':
      return undefined;
    case 'concurrency':
      return ofSlots(capacity.limit, formatCount(capacity.limit, 'slot'), 'limit');
    case 'pool':
      return ofSlots(capacity.workers, formatCount(capacity.workers, 'worker'), 'workers');
    case 'autoscaled': {
      const { maxInstances, concurrencyPerInstance } = capacity;
      const size = `${formatCount(maxInstances, 'instance')} × ${formatCount(concurrencyPerInstance, 'slot')}`;
      return ofSlots(maxInstances * concurrencyPerInstance, size, 'maxInstances');
    }
    case 'quota': {
      const size = `${formatCount(capacity.requests, 'request')} per ${formatDuration(capacity.per)}`;
      const rate = capacity.requests / capacity.per;
      return { rate, slots: Number.POSITIVE_INFINITY, size, arithmetic: size, field: 'capacity.requests' };
    }
  }
}

const eachOf = ({ count }: QueueSetup): string => (count > 1 ? `${formatCount(count, 'queue')} × ` : '');

/** `rate` is the whole group's. */
export const rateCeiling = (queue: QueueSetup, rate: number): Ceiling => ({
  kind: 'rate-limit',
  label: 'Rate limit',
  rate,
  arithmetic:
    queue.count > 1
      ? `${eachOf(queue)}${formatRate(rate / queue.count)} = ${formatRate(rate)}`
      : `maxDispatchesPerSecond = ${formatRate(rate)}`,
  field: `${queue.path}.rateLimits.maxDispatchesPerSecond`,
});

/** Little's law. `slots` are the whole group's. */
export const concurrencyCeiling = (queue: QueueSetup, slots: number, latency: number): Ceiling => ({
  kind: 'concurrency',
  label: 'Concurrency / latency',
  rate: slots / latency,
  arithmetic: `${eachOf(queue)}${formatCount(Math.round(slots / queue.count), 'slot')} / ${formatDuration(latency)} = ${formatRate(slots / latency)}`,
  field: `${queue.path}.rateLimits.maxConcurrentDispatches`,
});

/** Attempts per second of one queue, and requests per second to each target from all of them. */
interface Loads {
  own: number;
  onTarget(target: TargetSetup): number;
}

/** The tightest of the targets that a queue reaches. A shared one leaves it what others do not use, or its share. */
export function targetCeiling(setup: Setup, queue: QueueSetup, at: number, loads: Loads): Ceiling | undefined {
  const ceilings = [...reachOf(setup, queue, at)].flatMap(([index, calls]): Ceiling[] => {
    const target = entry(setup.targets, index);
    const limit = targetLimit(settingsAt(target, at));
    if (!limit) return [];
    const own = loads.own * calls;
    const total = Math.max(own, loads.onTarget(target));
    // A queue that sends nothing just now would still get its turn.
    const share = own > 0 ? own / total : 1 / setup.queues.length;
    const left = Math.max(limit.rate - (total - own), limit.rate * share);
    const taken = limit.rate - left;
    const shared = taken > limit.rate / 100 ? `, less ${formatRate(taken)} for other queues` : '';
    const perAttempt = calls === 1 ? '' : `, at ${formatNumber(calls)} calls per attempt`;
    const outcome = shared || perAttempt ? `${shared}${perAttempt}: ${formatRate(left / calls)}` : '';
    return [
      {
        kind: 'target',
        label: `Target ${target.name}`,
        rate: left / calls,
        arithmetic: `${limit.arithmetic} = ${formatRate(limit.rate)}${outcome}`,
        field: `${target.path}.${limit.field}`,
      },
    ];
  });
  return highest(ceilings, ({ rate }) => -rate);
}

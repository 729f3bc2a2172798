import { formatDuration, formatNumber, formatRate } from '../base/format.ts';
import { entry, sum } from '../base/lists.ts';
import { safeQuotaRate } from '../formulas/quota.ts';
import { typeableBelow } from '../formulas/rounding.ts';
import { targetLimit } from '../judge/ceilings.ts';
import { smallBucket } from '../judge/limit-edits.ts';
import { SERVICE_LIMITS } from '../limits.ts';
import type { Model } from '../model/model.ts';
import { setupOf } from '../model/setup.ts';
import { derivedBurst } from '../policy/settings.ts';
import { type Claim, type Demand, divideRate } from './load.ts';
import type { Snapshot } from './snapshot.ts';
import type { Strategy } from './strategy.ts';

/** The most that each queue of an entry may be set to, and why. Infinity where nothing downstream minds. */
export interface Allowance {
  rate: number;
  slots: number;
  reasons: string[];
}

/** Rounding slots down may waste this share of a target; past it, the rate does the limiting. */
const WASTE = 0.015;
/** The share of a target's capacity to try first once it has refused requests. */
export const FIRST_EASING = 0.9;
const SLOWEST_RATE = 1e-6;
/** The share of a quota to use where no rate leaves room for the bucket. */
const UNDER_QUOTA = 0.95;

type User = Claim & { queue: number; count: number; allowance: Allowance };

type Margins = { utilization: number; headroom: number };

function limit(allowance: Allowance, key: 'rate' | 'slots', value: number, reason: string): void {
  if (value >= allowance[key]) return;
  allowance[key] = value;
  if (!allowance.reasons.includes(reason)) allowance.reasons.push(reason);
}

function shareSlots(
  name: string,
  target: number,
  snapshot: Snapshot,
  users: User[],
  { utilization, headroom }: Margins,
): void {
  const slots = targetLimit(snapshot.target(target))?.slots ?? Number.POSITIVE_INFINITY;
  const latency = snapshot.latency(target);
  const takes = `${name} takes ${formatNumber(slots)} requests at once, which at ${formatDuration(latency)} each is ${formatRate(slots / latency)}`;
  const reason =
    utilization < 1
      ? `${takes}, and refuses too many by chance above ${formatNumber(utilization * 100)}% of that.`
      : `${takes}.`;
  const shares = divideRate((slots * utilization) / latency, users, headroom);
  const wholeShares = divideRate(slots / latency, users, headroom);
  for (const [i, { queue, count, allowance }] of users.entries()) {
    const rate = entry(shares, i) / count;
    const wanted = rate * latency + 1e-6;
    const direct = snapshot.queue(queue).target === target;
    // Whole slots that add up to no more than the target's are never refused, so they need no margin for chance.
    const evenSlots = Math.floor((entry(wholeShares, i) / count) * latency + 1e-6);
    if (
      direct &&
      utilization >= FIRST_EASING &&
      utilization < 1 &&
      evenSlots >= wanted * (1 - WASTE) &&
      evenSlots * utilization < wanted * (1 - WASTE)
    ) {
      limit(allowance, 'slots', evenSlots, `${takes}.`);
      continue;
    }
    // A cap on concurrency keeps the target full and never overfull, whatever its latency turns out to be.
    const whole = direct && wanted - Math.floor(wanted) <= wanted * WASTE;
    if (direct || slots === 0)
      limit(allowance, 'slots', whole || slots === 0 ? Math.floor(wanted) : Math.ceil(wanted), reason);
    if (!whole && slots > 0) limit(allowance, 'rate', Math.max(SLOWEST_RATE, typeableBelow(rate)), reason);
  }
}

function shareQuota(
  name: string,
  model: Model,
  snapshot: Snapshot,
  { requests, per }: { requests: number; per: number },
  users: User[],
  { utilization, headroom }: Margins,
): void {
  const reason = `${name} allows ${formatNumber(requests)} requests in any ${formatDuration(per)}, and a full bucket counts towards that as well as the rate.`;
  const bucket = ({ queue, count }: User): number =>
    count * (smallBucket(entry(setupOf(model).queues, queue)) ?? derivedBurst(0));
  const left = requests * utilization - sum(users.map((user) => bucket(user) * user.weight));
  const shares = divideRate((left > 0 ? left : requests * utilization * UNDER_QUOTA) / per, users, headroom);
  for (const [i, user] of users.entries()) {
    const { queue, count, allowance } = user;
    const share = entry(shares, i);
    const safe =
      left > 0
        ? safeQuotaRate({
            requests: share * per + bucket(user) + 1e-4,
            per,
            queues: count,
            burst: smallBucket(entry(setupOf(model).queues, queue)),
          })
        : undefined;
    limit(allowance, 'rate', safe?.rate ?? Math.max(SLOWEST_RATE, typeableBelow(share / count)), reason);
    // The bucket alone would pass the quota, so all that is left is to spread its burst out.
    const inFlight = (share / count) * snapshot.latency(snapshot.queue(queue).target);
    if (!safe) limit(allowance, 'slots', Math.ceil(inFlight / UNDER_QUOTA), reason);
  }
}

/** Divides each target's capacity among the queues that reach it. */
export function allowancesOf(model: Model, snapshot: Snapshot, demands: Demand[], strategy: Strategy): Allowance[] {
  const allowances = model.queues.map(
    (): Allowance => ({ rate: Number.POSITIVE_INFINITY, slots: Number.POSITIVE_INFINITY, reasons: [] }),
  );
  for (const { index: target, name } of setupOf(model).targets) {
    const { capacity } = snapshot.target(target);
    if (capacity.kind === 'unlimited') continue;
    const users = model.queues.flatMap(({ count }, queue): User[] => {
      const weight = snapshot.requests(queue).get(target) ?? 0;
      const demand = entry(demands, queue);
      // Twice what a queue can send, so that a target with room to spare leaves it alone.
      const most = 2 * count * SERVICE_LIMITS.dispatchesPerSecond;
      return weight > 0 && demand.total > 0
        ? [{ ...demand, weight, most, queue, count, allowance: entry(allowances, queue) }]
        : [];
    });
    const margins = { utilization: strategy.utilization.get(target) ?? 1, headroom: strategy.headroom };
    if (capacity.kind === 'quota') shareQuota(name, model, snapshot, capacity, users, margins);
    else shareSlots(name, target, snapshot, users, margins);
  }
  return allowances;
}

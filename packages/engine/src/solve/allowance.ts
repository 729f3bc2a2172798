import { formatDuration, formatNumber, formatRate } from '../base/format.ts';
import { entry, highest, sum } from '../base/lists.ts';
import { safeQuotaRate } from '../formulas/quota.ts';
import { typeableBelow } from '../formulas/rounding.ts';
import { targetLimit } from '../judge/ceilings.ts';
import { smallBucket } from '../judge/limit-edits.ts';
import { SERVICE_LIMITS } from '../limits.ts';
import type { Model } from '../model/model.ts';
import { setupOf } from '../model/setup.ts';
import { derivedBurst } from '../policy/settings.ts';
import { type Claim, type Demand, divideRate, HEADROOM } from './load.ts';
import type { Snapshot } from './snapshot.ts';
import type { Strategy } from './strategy.ts';

/** The most that each queue of an entry may be set to, and why. Infinity where nothing downstream minds. */
export interface Allowance {
  rate: number;
  slots: number;
  reasons: string[];
  /** The target's slots that are left when every queue has `each`: too few to go round, so they can only take turns. */
  spare?: { each: number; left: number };
}

/** Rounding slots down may waste this share of a target without a second thought. */
export const WASTE = 0.015;
const SLOWEST_RATE = 1e-6;
/** The share of a quota to use where no rate leaves room for the bucket. */
const UNDER_QUOTA = 0.95;

type User = Claim & { queue: number; count: number; allowance: Allowance };

type Portion = { user: User; slots: number };

type Margins = { utilization: number; headroom: number };

function limit(allowance: Allowance, key: 'rate' | 'slots', value: number, reason: string): void {
  if (value >= allowance[key]) return;
  allowance[key] = value;
  if (!allowance.reasons.includes(reason)) allowance.reasons.push(reason);
}

/** Whether each of an entry's queues carries its share of the traffic that keeps coming, with `slots` of its own. */
const keepsUp = ({ mean, count }: User, slots: number, latency: number): boolean =>
  slots * count >= mean * latency * HEADROOM;

function shareSlots(name: string, target: number, snapshot: Snapshot, users: User[], margins: Margins): void {
  const slots = targetLimit(snapshot.target(target))?.slots ?? Number.POSITIVE_INFINITY;
  const latency = snapshot.latency(target);
  const { utilization, headroom } = margins;
  const takes = `${name} takes ${formatNumber(slots)} requests at once, which at ${formatDuration(latency)} each is ${formatRate(slots / latency)}`;
  const reason =
    utilization < 1
      ? `${takes}, and refuses too many by chance above ${formatNumber(utilization * 100)}% of that.`
      : `${takes}.`;
  const isDirect = ({ queue }: User): boolean => snapshot.queue(queue).target === target;
  const refusesAtOnce = snapshot.target(target).capacity.kind === 'concurrency';
  const shares = divideRate((slots * utilization) / latency, users, headroom);
  const wanted = users.map(({ count }, i) => (entry(shares, i) / count) * latency + 1e-6);
  const anyWork = users.some(({ work }) => work > 0);
  const whole: Portion[] = [];
  let left = slots * utilization + 1e-6;
  for (const [i, user] of users.entries()) {
    const { count, allowance, rate, work, mean } = user;
    const [share, each] = [entry(shares, i), entry(wanted, i)];
    const below = Math.floor(each);
    // A cap on concurrency keeps the target full and never overfull, whatever its latency turns out to be. A cap on
    // the rate leaves that to chance, so it is the last resort where the target has no waiting room.
    const byConcurrency = each - below <= each * WASTE || (refusesAtOnce && keepsUp(user, below, latency));
    if (slots === 0) limit(allowance, 'slots', 0, reason);
    else if (isDirect(user) && anyWork && !work && share >= rate) {
      // Traffic beside a backlog leaves its slots idle part of the time, so it is charged only its share.
      limit(allowance, 'slots', Math.ceil(each), reason);
      left -= share * latency;
    } else if (isDirect(user) && byConcurrency && (below > 0 || (!mean && users.length === 1))) {
      whole.push({ user, slots: below });
      left -= below * count;
    } else {
      if (isDirect(user)) limit(allowance, 'slots', Math.ceil(each), reason);
      limit(allowance, 'rate', Math.max(SLOWEST_RATE, typeableBelow(share / count)), reason);
      left -= share * latency;
    }
  }
  // Waves leave their margin in time, not in slots.
  handOutRest(whole, whole.some((portion) => !portion.slots) ? slots : left, reason);
}

/** Gives the slots that rounding left to whichever entry would finish last, and notes what it cannot divide. */
function handOutRest(portions: Portion[], rest: number, reason: string): void {
  const slowest = (): Portion | undefined =>
    highest(portions, ({ user, slots }) => (user.work || user.total) / (slots * user.count));
  let left = Math.floor(rest);
  for (let next = slowest(); next && next.user.count <= left && next.slots < next.user.most; next = slowest()) {
    next.slots++;
    left -= next.user.count;
  }
  const last = slowest();
  for (const { user, slots } of portions) limit(user.allowance, 'slots', Math.max(1, slots), reason);
  if (last && left > 0) last.user.allowance.spare = { each: last.slots, left };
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

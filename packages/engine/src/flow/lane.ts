import type { Random } from '../base/random.ts';
import { worstWindow } from '../formulas/quota.ts';
import { SERVICE_LIMITS } from '../limits.ts';
import type { QueueChange, QueueModel, QueueSettings } from '../model/model.ts';
import { HALF_A_TASK } from '../policy/governor.ts';
import type { GovernorConstants } from '../policy/profiles.ts';
import { Gate } from '../queue/gate.ts';
import { Limit, type QueueMeter } from '../record/meters.ts';
import { Attempts } from './attempts.ts';
import { ChanceWait } from './chance-wait.ts';
import { Dispatch } from './dispatch.ts';
import type { Handler } from './handler.ts';
import { AN_INSTANT, Holding } from './holding.ts';
import { admittedShare, pacedDispersion } from './loss.ts';
import { Reviews } from './reviews.ts';
import type { Target } from './target.ts';
import type { TimeStep } from './time-step.ts';
import { FEW_TASKS, Trend } from './trend.ts';
import { spread, Waits } from './waits.ts';

const NEVER = Number.POSITIVE_INFINITY;
/** Fitted to the exact driver: a token that finds no slot waits for one, so less is lost than Erlang B would say. */
const WASTE = 0.2;

export interface LaneOptions {
  queue: QueueModel;
  /** Present in a sampled run. */
  random: Random | undefined;
  constants: GovernorConstants | null;
  meter: QueueMeter;
  step: TimeStep;
  duration: number;
}

/** Identical queues, played as one. Its counts are those of them all; its gate's are one queue's. */
export class FlowLane {
  readonly holding: Holding;
  readonly gate: Gate;
  readonly reviews: Reviews;
  readonly dispatch: Dispatch;
  readonly trend: Trend;
  settings: QueueSettings;
  /** The variance over the mean of the number of tasks that fall due: 1 for Poisson arrivals, 0 for even ones. */
  arrivalDispersion = 0;
  /** A limit kept due tasks waiting at the end of the last step. */
  backlogged = false;
  /** When tasks were last created in it, and when a backlog that nothing added to last ran out. */
  fedAt = 0;
  ranDryAt = 0;
  /** Its slots are all taken and tasks wait for them. */
  slotBound = false;
  /** Handlers give it tasks for later, at moments that the plan does not tell. */
  scheduledByHandlers = false;
  /** That of its requests at a target that refuses, up to 1: the steadier they come, the fewer are refused. */
  peakedness = 1;
  private readonly groupSize: number;
  private readonly meter: QueueMeter;
  private readonly step: TimeStep;
  private readonly attempts: Attempts;
  private readonly waits: Waits;
  private readonly forSlot = new ChanceWait();
  private readonly forToken = new ChanceWait();
  /** The share of full speed at which its slots turn over, where chance makes its attempts wait in the target. */
  private speed = 1;
  /** What this step has to work with. `each` is the slot that a started attempt still takes at its end. */
  private due = 0;
  private tokens = 0;
  private freeSlots = 0;
  private each = 0;
  private failing = 0;
  /** The part of `failing` that has nothing to do with load. */
  private erring = 0;
  /** The share of failures whose retry fell due within the same step. */
  private echo = 0.5;

  constructor(
    { queue, random, constants, meter, step, duration }: LaneOptions,
    /** Which of the entry's lanes it plays, and how many of that lane's queues. */
    readonly index: number,
    readonly queues: number,
  ) {
    this.groupSize = queue.count;
    this.meter = meter;
    this.step = step;
    this.settings = queue.settings;
    this.gate = new Gate({
      limits: queue.settings.rateLimits,
      constants,
      start: queue.start,
      meter,
      weight: this.queues,
    });
    this.reviews = new Reviews(this.gate, meter, step, queues === 1 ? random : undefined);
    this.waits = new Waits(meter, index, queues);
    this.holding = new Holding(queue.settings.retryConfig);
    this.attempts = new Attempts(meter, step, duration, random);
    this.dispatch = new Dispatch(this.holding, this.attempts, step);
    this.trend = new Trend(this, this.dispatch, this.attempts, step);
  }

  /** The most attempts that its limits allow in any span of this many seconds. */
  mostIn(seconds: number): number {
    return worstWindow(this.gate.limits, seconds) * this.queues;
  }

  get slots(): number {
    return this.gate.limits.maxConcurrentDispatches * this.queues;
  }

  /** Attempts per second in the last step, less the retries of refused tasks unless a backlog would replace them. */
  get freshRate(): number {
    const { dispatched, retries } = this.trend;
    return this.backlogged ? dispatched : Math.min(dispatched, (dispatched - retries) / (1 - this.erring) || 0);
  }

  /** The dispersion of its dispatches over `seconds`. A bucket that is empty, or holds one token, evens them out. */
  dispersion(handler: Handler, seconds: number): number {
    const { due, tokens, queues } = this;
    const bySlots = this.slotsAllow(1, false);
    const sending = Math.min(due, tokens, bySlots);
    const paced = pacedDispersion(queues, (sending / queues / this.step.seconds) * seconds);
    if (sending >= tokens) return paced;
    const free = due > bySlots ? handler.scatter : this.dueDispersion(1);
    if (this.gate.rateLimit === Limit.rateLimit) return free;
    return paced + (Math.min(1, free) - paced) * (1 - (sending / tokens) ** 2);
  }

  /** The same for the tasks that fall due in one of `queues`, among which new ones are dealt in turn. */
  private dueDispersion(queues: number): number {
    const { retries, dispatched } = this.trend;
    // Failures strike at random, so retries fall due like Poisson arrivals.
    const retrying = retries > 0 ? retries / dispatched : 0;
    return (this.arrivalDispersion / queues) * (1 - retrying) + retrying;
  }

  apply(change: QueueChange): void {
    const { gate, meter } = this;
    const now = this.step.to;
    this.reviews.unsettle();
    if (change.kind === 'updateQueue') {
      this.settings = change.settings;
      this.holding.follow(change.settings.retryConfig);
      gate.setLimits(change.settings.rateLimits, now);
    } else if (change.kind === 'pause') gate.pause(now);
    else if (change.kind === 'resume') gate.resume(now);
    else {
      const purged = this.holding.clear();
      meter.dropped.purge += purged;
      if (purged >= HALF_A_TASK) meter.lastEndAt = now;
      this.dispatch.disown();
      this.backlogged = false;
      if (change.kind === 'purge') return;
      gate.resume(now);
      gate.goCold(now);
    }
  }

  open(): void {
    this.attempts.advance();
  }

  /** Works out what it could send to `target` in this step. */
  prepare(target: Target): void {
    const { gate, step } = this;
    this.dispatch.abandonOverdue();
    const timing = target.timeoutsWithin(this.settings.dispatchDeadline);
    this.tokens = gate.paused ? 0 : gate.bucket.allowance(step.from, step.to) * this.queues;
    this.due = gate.paused ? 0 : this.holding.tally(step.to, this.tokens);
    this.freeSlots = Math.max(0, this.slots - this.attempts.inFlight);
    this.speed = 1;
    this.each = target.handler.shareAwaited(timing, step.seconds);
    if (this.backlogged && gate.rateLimit !== Limit.rateLimit) this.allowForWaste(target.handler);
    this.erring = 1 - (1 - timing.timedOut) * (1 - target.odds.errorRate);
    this.failing = 1 - (1 - this.erring) * (1 - target.odds.callFailure);
  }

  /** Attempts that wait in the target by chance keep their slots meanwhile. Call after `prepare`. */
  slowTo(speed: number): void {
    this.speed = speed;
    this.freeSlots = Math.max(0, this.freeSlots - this.slots * (1 - speed));
  }

  /** The attempts that it expects to make if `share` of them start, and the rest wait or are refused. */
  offer(share: number, waits: boolean): number {
    const failures = share * this.failing + (waits ? 0 : 1 - share);
    const wanted = this.due / Math.max(0.01, 1 - failures * this.echo);
    return Math.min(wanted, this.tokens, this.slotsAllow(share, waits));
  }

  /** Makes the step's attempts: at most `leeway` times its offer, on which the target's `share` rests. */
  send(target: Target, share: number, leeway: number): void {
    const { dispatch, attempts, step, due } = this;
    const bySlots = this.slotsAllow(share, target.slots.waits);
    const allowed = Math.min(this.tokens, bySlots);
    const limit = bySlots < this.tokens ? Limit.concurrency : this.reviews.rateLimit;
    this.trend.allowed = Math.min(this.gate.governor.rate * this.queues, bySlots / step.seconds);
    attempts.failed = 0;
    dispatch.begin(
      target,
      this.settings,
      share,
      this.backlogged || share === 1 ? 0 : (1 - share) / (1 - share + this.failing),
    );
    const behind = due > allowed * (1 + 1e-9);
    const chance = this.chanceWait(target, Math.min(due, allowed));
    attempts.chanceWait = behind ? undefined : chance;
    this.slotBound = behind && limit === Limit.concurrency;
    if (behind) this.fallBehind(allowed, limit, chance);
    else if (due > 0) {
      const most = leeway === NEVER ? allowed : Math.min(allowed, this.offer(share, target.slots.waits) * leeway);
      this.keepUp(most, allowed, limit, chance);
    } else this.backlogged = this.gate.paused && this.holding.firstDue < step.to;
    dispatch.end();
  }

  /** Ends the step. Returns whether the governor changed a rate that holds it back. */
  close(target: Target): boolean {
    const { gate, step, meter, attempts, queues } = this;
    const { count } = this.dispatch;
    const { inFlight } = attempts;
    attempts.report(gate, queues, target.platform);
    meter.dispatched += count;
    meter.inFlight.add(inFlight - this.trend.inFlight, step.from);
    this.trend.follow(inFlight, target.spareRate);
    if (gate.paused) meter.limited(this.index, Limit.paused, step.seconds * queues);
    if (step.to >= SERVICE_LIMITS.retentionSeconds)
      meter.dropped.retention += this.holding.dropCreatedBy(step.to - SERVICE_LIMITS.retentionSeconds);
    gate.bucket.spend(count / queues, step.from, step.to);
    gate.inFlight = inFlight / queues;
    this.reviews.count(count / queues, attempts.refused / queues, target.odds.refusalRun);
    attempts.refused = 0;
    return this.reviews.review(this.backlogged, this.slots / queues / (target.handler.running.mean + target.callWait));
  }

  /** At the end of a run: a task that is due enters the delays with its wait so far, and one that is late the times to success. */
  recordUnserved(now: number): void {
    const { meter, holding, backlogged } = this;
    meter.hold(holding.dueBefore(NEVER, NEVER) + this.attempts.tasks);
    for (const { levels } of holding.ladders) {
      for (const { lines, attempt } of levels) {
        for (const line of lines) {
          if (backlogged)
            line.forEachDue(now, (count, from, to) => this.waits.even(count, +(attempt === 1), now - from, now - to));
          if (!meter.timeToSuccess || (attempt === 1 && !backlogged)) continue;
          line.forEachDue(attempt === 1 ? now : NEVER, (count, from, to, lifetime) =>
            spread(count, lifetime + now - from, lifetime + now - to, (age, part) =>
              meter.timeToSuccess?.add(age, part),
            ),
          );
        }
      }
    }
  }

  /** A bucket of one token overflows whenever chance fills the slots, so some of them go unused. */
  private allowForWaste({ scatter }: Handler): void {
    const { queues, slots } = this;
    const wanted = this.tokens * this.each;
    const share = admittedShare(slots / queues, (slots - this.freeSlots) / queues, wanted / queues, scatter * WASTE);
    if (share < 0.999) this.freeSlots = Math.min(this.freeSlots, wanted * share);
  }

  private slotsAllow(share: number, waits: boolean): number {
    const each = share * this.each + (waits ? 1 - share : 0);
    return each > 0 ? this.freeSlots / each : NEVER;
  }

  /** The longer of the waits that chance causes at its slots and at its bucket, while it sends `count` in this step. */
  private chanceWait({ handler, callWait }: Target, count: number): ChanceWait {
    const { forSlot, forToken, gate, speed } = this;
    const { seconds } = this.step;
    const rate = count / this.queues / seconds;
    const dispersion = this.dueDispersion(this.groupSize);
    const hold = (handler.running.mean + callWait) / speed;
    const peakedness = 1 + (dispersion - 1) * handler.lockstep;
    const variability = (dispersion + handler.variability) / 2;
    forSlot.atSlots(gate.limits.maxConcurrentDispatches, rate, hold, peakedness, variability, seconds);
    const burst = gate.rateLimit === Limit.rateLimit ? gate.limits.maxBurstSize : 1;
    forToken.atBucket(gate.governor.rate, burst, rate, dispersion, seconds);
    return forSlot.mean > forToken.mean ? forSlot : forToken;
  }

  private fallBehind(allowed: number, limit: Limit, chance: ChanceWait): void {
    const { dispatch, holding, step } = this;
    const lagBefore = this.backlogged ? Math.max(0, step.from - holding.firstDue) : 0;
    const atOnce = holding.dueBefore(holding.firstDue + AN_INSTANT, allowed);
    const waitedBefore = step.from - holding.firstDue;
    if (allowed > 0) dispatch.sendOldest(allowed);
    const lag = step.to - holding.firstDue;
    const lastWait = Math.min(lag, step.to - dispatch.dueTo);
    const { count, firstShare } = dispatch;
    // Just over the limit, chance makes a longer line than the excess does.
    if (lag < chance.mean && this.fedAt === step.to) this.waits.byChance(count, firstShare, chance, lag);
    else {
      // The wait rises second by second through a batch, whose last task may leave within the step.
      const part = count > 0 ? Math.min(1, atOnce / count) : 0;
      const peak = part > 0.01 ? Math.max(0, waitedBefore + part * step.seconds) : lagBefore;
      this.waits.even(count * part, firstShare, lagBefore, peak);
      this.waits.even(count * (1 - part), firstShare, peak, Math.max(lastWait, lag - step.seconds));
    }
    this.waits.behind(limit, lagBefore, lag, step.seconds);
    this.backlogged = true;
  }

  private keepUp(most: number, allowed: number, limit: Limit, chance: ChanceWait): void {
    const { dispatch, step, due, waits } = this;
    const overdue = this.backlogged ? this.holding.dueBefore(step.from, NEVER) : 0;
    const catchingUp = overdue > 0 ? Math.min(1, overdue / (allowed - due + overdue)) : 0;
    const caughtUpAt = step.from + catchingUp * step.seconds;
    dispatch.sendAll(Math.max(0, most - due), caughtUpAt);
    const { count, firstShare } = dispatch;
    const late = Math.min(1, (allowed * catchingUp) / count);
    if (late > 0) {
      const [firstWait, lastWait] = [step.from - dispatch.dueFrom, Math.max(0, caughtUpAt - dispatch.dueTo)];
      waits.even(count * late, firstShare, firstWait, lastWait);
      waits.behind(limit, firstWait, lastWait, caughtUpAt - step.from);
    }
    if (count > 0) waits.byChance(count * (1 - late), firstShare, chance);
    if (this.attempts.failed > 0) this.echo = Math.min(1, dispatch.echoes / this.attempts.failed);
    this.backlogged = due + dispatch.echoes > allowed * (1 + 1e-9);
    if (overdue >= FEW_TASKS / 4 && !this.backlogged && this.fedAt < step.to) this.ranDryAt = step.to;
  }
}

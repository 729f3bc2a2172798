import { Governor, HALF_A_TASK } from '../policy/governor.ts';
import type { GovernorConstants } from '../policy/profiles.ts';
import type { RateLimits } from '../policy/settings.ts';
import { TokenBucket } from '../policy/token-bucket.ts';
import { Limit, noteMoment, type QueueMeter } from '../record/meters.ts';

export interface GateOptions {
  limits: RateLimits;
  /** Null turns throttling off. */
  constants: GovernorConstants | null;
  start: 'cold' | 'warm' | 'paused';
  meter: QueueMeter;
  /** How many identical queues this gate stands for in the meter. Its own counts are always one queue's. */
  weight?: number;
  now?: number;
}

/**
 * Decides how many attempts one queue may start: pause, token bucket, concurrency cap and governor. It deals in
 * counts, whole or fractional, so every driver shares it. The driver keeps `inFlight` and `busyAt` up to date, adds
 * outcomes to `governor.ended`, and calls `review` at `reviewAt`.
 */
export class Gate {
  readonly bucket: TokenBucket;
  readonly governor: Governor;
  limits: RateLimits;
  paused = false;
  inFlight = 0;
  /** The last moment at which something was in flight. */
  busyAt: number;
  private readonly meter: QueueMeter;
  private readonly weight: number;
  private reported = { enforced: 0, configured: 0, slots: 0 };

  constructor({ limits, constants, start, meter, weight = 1, now = 0 }: GateOptions) {
    this.limits = limits;
    this.meter = meter;
    this.weight = weight;
    this.busyAt = now;
    this.bucket = new TokenBucket(limits.maxDispatchesPerSecond, limits.maxBurstSize, now);
    this.governor = new Governor(constants, limits.maxDispatchesPerSecond, now);
    if (start === 'cold') this.governor.goCold();
    if (start === 'paused') this.pause(now);
    this.follow(now);
  }

  /** The end of the governor's interval or, if sooner, the moment at which an idle queue goes cold. */
  get reviewAt(): number {
    const { governor } = this;
    if (this.paused || !governor.constants || governor.awaitsDispatch) return Number.POSITIVE_INFINITY;
    return Math.min(governor.reviewAt, this.coldAt(governor.constants));
  }

  /** Which limit it is when the bucket is empty. */
  get rateLimit(): Limit {
    if (this.governor.rate >= this.limits.maxDispatchesPerSecond) return Limit.rateLimit;
    return this.governor.congested ? Limit.congestion : Limit.coldRamp;
  }

  /** Whether one more whole attempt may start. */
  admits(now: number): boolean {
    return !this.paused && this.inFlight < this.limits.maxConcurrentDispatches && now >= this.bucket.readyAt;
  }

  /** Tells the governor of attempts that start at `now`. The caller takes their tokens. */
  dispatch(count: number, now: number): void {
    const { governor } = this;
    if (governor.awaitsDispatch) {
      governor.beginInterval(now);
      this.busyAt = now;
    }
    governor.dispatched += count;
  }

  review(now: number, tasksWaiting: boolean): void {
    const { governor } = this;
    if (!governor.constants || now < this.reviewAt) return;
    if (now >= this.coldAt(governor.constants)) {
      governor.goCold();
      noteMoment(this.meter.wentColdAt, now);
    } else if (governor.review(now, tasksWaiting)) {
      noteMoment(this.meter.cutAt, now);
    }
    this.follow(now);
  }

  pause(now: number): void {
    if (this.paused) return;
    this.paused = true;
    this.meter.paused(this.weight, now);
    this.follow(now);
  }

  resume(now: number): void {
    if (!this.paused) return;
    this.paused = false;
    this.meter.paused(-this.weight, now);
    this.goCold(now);
  }

  /** As when a queue is deleted and created again. */
  goCold(now: number): void {
    this.governor.goCold();
    this.follow(now);
  }

  setLimits(limits: RateLimits, now: number): void {
    this.limits = limits;
    this.governor.setLimit(limits.maxDispatchesPerSecond);
    this.follow(now);
  }

  private coldAt({ idleAfter }: GovernorConstants): number {
    return this.inFlight < HALF_A_TASK ? this.busyAt + idleAfter : Number.POSITIVE_INFINITY;
  }

  /** A throttled queue must not burst, so its bucket shrinks to one token. */
  private follow(now: number): void {
    const { maxDispatchesPerSecond: configured, maxConcurrentDispatches: slots, maxBurstSize } = this.limits;
    const { meter, weight, reported } = this;
    const { rate } = this.governor;
    this.bucket.resize(rate, rate < configured ? 1 : maxBurstSize, now);
    const enforced = this.paused ? 0 : rate;
    meter.enforced.add((enforced - reported.enforced) * weight, now);
    meter.configured.add((configured - reported.configured) * weight, now);
    meter.slots.add((slots - reported.slots) * weight, now);
    reported.enforced = enforced;
    reported.configured = configured;
    reported.slots = slots;
  }
}

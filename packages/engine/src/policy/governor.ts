import type { GovernorConstants } from './profiles.ts';
import { Signal } from './status.ts';

/** Where counts are fractions, this much is "some attempt". */
export const HALF_A_TASK = 0.5;
const SATURATED_SHARE = 0.9;

/** Whether failures in these shares of an interval's attempts cut the rate. `errorShare` includes the overloads. */
export const cutsRate = (constants: GovernorConstants, overloadShare: number, errorShare: number): boolean =>
  overloadShare > constants.overloadShare || errorShare > constants.errorShare;

/** The enforced rate one interval later, for a saturated queue whose attempts succeed. */
export const grownRate = (constants: GovernorConstants, rate: number): number =>
  rate + Math.min(rate, constants.maxStep);

/** Sets one queue's enforced rate: the cold ramp and congestion backoff. With no constants it pins it to the limit. */
export class Governor {
  rate: number;
  /** True from a cut until the queue regains its configured rate or goes cold. */
  congested = false;
  /** When the current interval ends; never, while the queue is cold and has not dispatched. */
  reviewAt = Number.POSITIVE_INFINITY;
  awaitsDispatch = false;
  dispatched = 0;
  /** Attempts that ended in this interval, by Signal. */
  readonly ended = new Float64Array(4);

  /** Starts warm. */
  constructor(
    readonly constants: GovernorConstants | null,
    private limit: number,
    now: number,
  ) {
    this.rate = limit;
    if (constants) this.beginInterval(now);
  }

  setLimit(limit: number): void {
    this.limit = limit;
    // A cold queue that was held under startRate only by its limit is no slower than any other cold queue.
    const coldRate = this.awaitsDispatch ? this.constants?.startRate : undefined;
    this.setRate(this.constants ? (coldRate ?? this.rate) : limit);
  }

  goCold(): void {
    if (!this.constants) return;
    this.congested = false;
    this.awaitsDispatch = true;
    this.reviewAt = Number.POSITIVE_INFINITY;
    this.setRate(this.constants.startRate);
  }

  beginInterval(now: number): void {
    this.awaitsDispatch = false;
    this.reviewAt = now + (this.constants?.interval ?? Number.POSITIVE_INFINITY);
    this.dispatched = 0;
    this.ended.fill(0);
  }

  /** Ends an interval. Returns whether errors cut the rate. */
  review(now: number, tasksWaiting: boolean): boolean {
    const { constants } = this;
    if (!constants) return false;
    const count = (signal: Signal): number => this.ended[signal] ?? 0;
    const overloads = count(Signal.overload);
    const errors = overloads + count(Signal.error);
    const ended = errors + count(Signal.failure) + count(Signal.success);
    const dispatchRate = this.dispatched / constants.interval;
    const cut = ended >= HALF_A_TASK && cutsRate(constants, overloads / ended, errors / ended);
    const saturated = this.dispatched >= SATURATED_SHARE * this.rate * constants.interval - 1;
    if (cut) {
      this.congested = true;
      this.setRate(Math.max(constants.startRate, constants.cut * dispatchRate));
    } else if (saturated && count(Signal.success) >= HALF_A_TASK) {
      this.setRate(grownRate(constants, this.rate));
    } else if (constants.spikeHeadroom !== null && !tasksWaiting) {
      this.setRate(Math.min(this.rate, Math.max(constants.maxStep, constants.spikeHeadroom * dispatchRate)));
    }
    this.beginInterval(now);
    return cut && this.congested;
  }

  private setRate(rate: number): void {
    this.rate = Math.min(this.limit, rate);
    if (this.rate === this.limit) this.congested = false;
  }
}

import { formatMoment, formatNumber } from '../base/format.ts';
import { Heap } from '../base/heap.ts';
import { InputError } from '../base/problem.ts';
import { Random } from '../base/random.ts';
import { LIMITS } from '../limits.ts';
import { inflowsOf } from '../model/carried-over.ts';
import type { Model } from '../model/model.ts';
import type { GovernorConstants } from '../policy/profiles.ts';
import type { Driver } from '../record/driver.ts';
import type { Recorder } from '../record/recorder.ts';
import { Arrivals } from './arrivals.ts';
import { Queues } from './queues.ts';
import { TIMER_BITS, Timer, Timers } from './timers.ts';

/** Past this many seconds times queue entries and targets, recording every second would cost more than the tasks do. */
const LONG_RUN = 1_000_000;
/** Events between checks of the limits and reports of progress. */
const CHECK_EVERY = 1 << 19;

/** Follows each task through virtual time. */
class ExactRun {
  private readonly timers = new Timers();
  private readonly queues: Queues;
  private readonly arrivals: Arrivals[];
  private readonly nextArrivals = new Heap();
  private untilCheck = CHECK_EVERY;

  constructor(
    private readonly model: Model,
    private readonly recorder: Recorder,
    constants: GovernorConstants | null,
    private readonly onProgress?: (done: number) => void,
  ) {
    this.queues = new Queues(model, recorder, constants, this.timers);
    this.arrivals = inflowsOf(model).map((source, i) => new Arrivals(source, new Random(model.seed, i)));
    for (const [i, { at }] of this.arrivals.entries()) this.nextArrivals.push(at, i);
  }

  play(): void {
    const { model, recorder, queues } = this;
    const { duration, changes } = model;
    const tick = duration * (model.queues.length + model.targets.length) > LONG_RUN ? 5 : 1;
    let change = 0;
    for (let from = 0; from < duration; from += tick) {
      const to = Math.min(duration, from + tick);
      for (; change < changes.length && changes[change]!.at < to; change++) {
        const next = changes[change]!;
        this.advance(next.at);
        queues.catchUp(next.at, true);
        if (next.kind === 'updateTarget') queues.targets.update(next);
        else queues.apply(next);
      }
      this.advance(to);
      queues.catchUp(to, false);
      if (recorder.closesWindow(to)) queues.settle(to);
      if (to === duration) queues.recordUnserved(to);
      recorder.tick(to);
      if (to < duration) queues.targets.tick(to, tick);
      this.untilCheck -= model.queues.length;
    }
  }

  private advance(until: number): void {
    // Short calls let the optimiser compile `step` whole; one long loop would run as slower, on-stack code.
    while (this.step(until)) {
      if (this.untilCheck <= 0) this.check(until);
    }
    if (this.untilCheck <= 0) this.check(until);
  }

  /** Handles a few hundred events before `until`. Returns whether there may be more. */
  private step(until: number): boolean {
    const { timers, nextArrivals, queues } = this;
    for (let left = 256; left > 0; left--) {
      const timerAt = timers.firstTime;
      const arrivalAt = nextArrivals.firstTime;
      if (timerAt <= arrivalAt) {
        if (timerAt >= until) return false;
        const item = timers.take();
        const timer = item & ((1 << TIMER_BITS) - 1);
        if (timer === Timer.requestEnds) queues.targets.end(item >> TIMER_BITS, timerAt);
        else this.fire(timer, item >> TIMER_BITS, timerAt);
      } else {
        if (arrivalAt >= until) return false;
        const source = nextArrivals.firstItem;
        const arrivals = this.arrivals[source]!;
        if (arrivals.atOnce) queues.arrive(source, arrivals.tasks, true, arrivalAt);
        else queues.arriveOne(source, arrivalAt);
        arrivals.advance();
        nextArrivals.replaceFirst(arrivals.at, source);
      }
      this.untilCheck--;
    }
    return true;
  }

  private fire(timer: number, index: number, now: number): void {
    const { queues } = this;
    if (timer === Timer.queueToken) queues.token(index, now);
    else if (timer === Timer.taskRetries) queues.retry(index, now);
    else if (timer === Timer.queueReview) queues.review(index, now);
    else if (timer === Timer.requestDeadline) queues.targets.deadline(index, now);
    else if (timer === Timer.requestTimeout) queues.targets.timeout(index, now);
    else if (timer === Timer.targetWaits) queues.targets.wake(index, now);
    else queues.release(index, now);
  }

  /** The estimate that admits a run cannot foresee every retry storm or multiplying cycle. */
  private check(now: number): void {
    this.untilCheck = CHECK_EVERY;
    const refuse = (what: string): never => {
      throw new InputError(
        `By ${formatMoment(now)} the exact driver has passed its limit of ${what}. Use the flow driver, which has no such limit.`,
      );
    };
    if (this.queues.entries > LIMITS.exactTasksInPlay)
      refuse(`${formatNumber(LIMITS.exactTasksInPlay)} tasks held at once`);
    if (this.recorder.targets.reduce((sum, { requests }) => sum + requests, 0) > LIMITS.exactAttempts)
      refuse(`${formatNumber(LIMITS.exactAttempts)} requests`);
    this.onProgress?.(now / this.model.duration);
  }
}

export const runExact: Driver = (model, tape, { constants, onProgress }) =>
  new ExactRun(model, tape.record(), constants, onProgress).play();

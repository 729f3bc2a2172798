import { tidy } from '../../base/duration.ts';
import { sum } from '../../base/lists.ts';
import { RAMP_RULE, rampCeiling } from '../../policy/ramp-rule.ts';
import { typeableBelow } from '../rounding.ts';
import { Curve } from './curve.ts';

export const EVERY = RAMP_RULE.everySeconds;
export const MINUTE = 60;
/** By then even the gentlest pace has passed any rate that a plan can hold. */
const LONGEST_CLIMB = 200 * EVERY;

/** By gentleness: the highest first step and the growth of each later one. */
export const PACES = [
  { start: Number.POSITIVE_INFINITY, growth: RAMP_RULE.growth },
  { start: 250, growth: 0.3 },
  { start: 50, growth: RAMP_RULE.growth },
  { start: 10, growth: RAMP_RULE.growth },
  { start: 10, growth: 0.25 },
  { start: 10, growth: 0.1 },
] as const;
export type Pace = (typeof PACES)[number];

/** The room that 500/50/5 leaves one source, beside the traffic that is already settled. */
export class Room {
  readonly own = new Curve();

  constructor(
    private readonly settled: Curve[],
    private readonly before: number,
  ) {}

  get isEmpty(): boolean {
    return this.before === 0 && this.settled.every(({ total }) => total === 0);
  }

  /** Whether a batch keeps to the rule until it is all created, if its rate grows by `growth` every five minutes. */
  fits(at: number, tasks: number, first: number, growth: number, peak: number): boolean {
    const room = new Room(this.settled, this.before);
    for (let [from, rate] = [at, first]; room.own.total < tasks; from += EVERY) {
      if (rate > room.at(from) * (1 + 1e-9)) return false;
      if (rate >= peak || from > at + LONGEST_CLIMB) break;
      room.own.append({ from, to: from + EVERY, rate });
      rate = Math.min(peak, rate * (1 + growth));
    }
    return true;
  }

  /** The highest rate that the source may take up at `at`, for `length` minutes. */
  at(at: number, length = EVERY / MINUTE): number {
    const minutes = (first: number, count: number): number[] =>
      Array.from({ length: count }, (_, i) => first + i * MINUTE);
    const history = minutes(at - 2 * EVERY, 5 + length).map(
      (from) => this.others(from) + this.own.mean(from, from + MINUTE),
    );
    // An earlier peak may leave the rule's window while the step lasts.
    const carried = Math.min(...Array.from({ length }, (_, minute) => Math.max(...history.slice(minute, minute + 6))));
    return tidy(rampCeiling(carried) - Math.max(...minutes(at, length).map((from) => this.others(from))));
  }

  /** The mean rate of the other traffic in the minute that begins at `from`. */
  private others(from: number): number {
    const beforeTheRun = Math.min(MINUTE, Math.max(0, -from)) / MINUTE;
    return sum(this.settled.map((curve) => curve.mean(from, from + MINUTE))) + this.before * beforeTheRun;
  }

  /** Steps up from `at` until `peak` is allowed, and returns when that is. */
  climb(at: number, peak: number, first: number, pace: Pace): number {
    let rate = 0;
    for (let time = at; time < at + LONGEST_CLIMB; ) {
      const gentle =
        rate > 0
          ? pace === PACES[0]
            ? Number.POSITIVE_INFINITY
            : rate * (1 + pace.growth)
          : Math.min(first, pace.start);
      const allowed = Math.min(gentle, this.at(time));
      if (allowed >= peak) return time;
      rate = Math.max(0, typeableBelow(allowed));
      // A step that leaps out of a dip is in the rule's one-minute means only a minute later.
      const leaps =
        this.others(time) + rate > rampCeiling(this.others(time - MINUTE) + this.own.mean(time - MINUTE, time)) + 1e-6;
      if (leaps) rate = Math.max(0, Math.min(rate, typeableBelow(this.at(time, EVERY / MINUTE + 1))));
      const to = time + EVERY + (leaps ? MINUTE : 0);
      this.own.append({ from: time, to, rate });
      time = to;
    }
    return at;
  }
}

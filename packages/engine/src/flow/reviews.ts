import { HALF_A_TASK } from '../policy/governor.ts';
import type { Gate } from '../queue/gate.ts';
import type { Step } from './step.ts';

/** With this many tasks in `idleAfter` on average, a queue is as likely to stay warm as to go cold. */
const KEEPS_WARM = Math.LN2;

/** Runs a gate's governor on fractions of tasks and on steps that may span many of its intervals. */
export class Reviews {
  /** The last review left the rate as it was, so a steady state may skip some. */
  private settled = false;
  private countingSince = 0;
  /** Tasks per queue dispatched since the queue last counted as busy. */
  private trickle = 0;

  constructor(
    private readonly gate: Gate,
    private readonly step: Step,
  ) {}

  /** When a step that is meant to last `seconds` has to end for the governor. */
  nextAt(now: number, seconds: number): number {
    const { gate } = this;
    const { constants } = gate.governor;
    const { reviewAt } = gate;
    if (!constants || !this.settled || seconds <= constants.interval || reviewAt === Number.POSITIVE_INFINITY)
      return reviewAt;
    return gate.busyAt < now ? gate.busyAt + constants.idleAfter : Number.POSITIVE_INFINITY;
  }

  unsettle(): void {
    this.settled = false;
  }

  /** Takes what each queue dispatched in the step. A trickle keeps a queue warm although little is ever in flight. */
  count(dispatched: number): void {
    const { gate, step } = this;
    const { governor } = gate;
    if (!governor.constants) return;
    this.trickle += dispatched;
    const busy = this.trickle >= HALF_A_TASK && dispatched * governor.constants.idleAfter >= KEEPS_WARM * step.seconds;
    if (governor.awaitsDispatch) {
      if (!busy) return;
      this.countingSince = step.from;
      this.settled = false;
    }
    gate.dispatch(dispatched, step.from);
    if (busy) this.trickle = 0;
    if (busy || gate.inFlight >= HALF_A_TASK) gate.busyAt = step.to;
  }

  /** Reviews the rate if that is due at the end of the step. Returns whether it changed. */
  review(tasksWaiting: boolean): boolean {
    const { gate } = this;
    const { governor } = gate;
    const now = this.step.to;
    if (!governor.constants || now < gate.reviewAt) return false;
    const { rate, reviewAt, constants } = governor;
    const scale = constants.interval / (now - this.countingSince);
    governor.dispatched *= scale;
    for (let signal = 0; signal < governor.ended.length; signal++) governor.ended[signal]! *= scale;
    gate.review(now, tasksWaiting);
    this.countingSince = now;
    // A late review keeps the intervals in step with the first dispatch.
    if (now > reviewAt && !governor.awaitsDispatch) governor.reviewAt -= (now - reviewAt) % constants.interval;
    this.settled = Math.abs(governor.rate - rate) <= rate * 1e-3;
    return !this.settled;
  }
}

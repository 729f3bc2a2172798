import { RAMP_RULE } from '../policy/ramp-rule.ts';
import type { Attempts } from './attempts.ts';
import type { Dispatch } from './dispatch.ts';
import type { FlowLane } from './lane.ts';
import type { TimeStep } from './time-step.ts';

const NEVER = Number.POSITIVE_INFINITY;
/** Changes of fewer tasks than this per step do not call for shorter steps. */
export const FEW_TASKS = 0.2;
/** Rates that differ by less than this share count as the same. */
export const STEADY = 1e-4;
/** Nearer its limits than this, the line that chance makes goes on growing for a long time. */
const AT_EASE = 0.9;
/** Changes that are small beside the start of 500/50/5 cannot decide that rule. */
const MOST_SPARE = RAMP_RULE.startRate;

/** A lane's rates in its last step, how they are moving, and so how long its next step may be. */
export class Trend {
  /** Attempts per second: all, the retries among them, and the most that its limits let through. */
  dispatched = 0;
  retries = 0;
  allowed = 0;
  inFlight = 0;
  /** The rate beside which a change is large or small: its own, and while traffic comes what it has to spare. */
  reach = 0;
  /** How much its rates changed, as a share of that. */
  unrest = 0;
  private succeeded = 0;
  private failed = 0;
  /** Slots taken per second. */
  private filling = 0;
  /** The most that a rate changed from the step before. */
  private change = 0;

  constructor(
    private readonly lane: FlowLane,
    private readonly dispatch: Dispatch,
    private readonly attempts: Attempts,
    private readonly step: TimeStep,
  ) {}

  /** Call at the end of a step, once its attempts have been reported. */
  follow(inFlight: number, spareAtTarget: number): void {
    const { lane, dispatch, step } = this;
    const { successRate, failureRate } = this.attempts;
    const { seconds } = step;
    const dispatched = dispatch.count / seconds;
    this.change = Math.max(
      Math.abs(dispatched - this.dispatched),
      Math.abs(successRate - this.succeeded),
      Math.abs(failureRate - this.failed),
    );
    const atEase = lane.fedAt === step.to && !lane.backlogged;
    const spare = atEase ? Math.max(0, Math.min(this.allowed - dispatched, spareAtTarget, MOST_SPARE)) : 0;
    this.reach = Math.max(dispatched, successRate + failureRate) + spare;
    this.unrest = this.change / (this.reach + FEW_TASKS / seconds);
    this.dispatched = dispatched;
    this.retries = (dispatch.count - dispatch.firstAttempts) / seconds;
    this.succeeded = successRate;
    this.failed = failureRate;
    this.filling = (inFlight - this.inFlight) / seconds;
    this.inFlight = inFlight;
  }

  /** When a step should end so as not to blur a change: the backlog's end, a wave of retries or of answers. */
  horizon(now: number, seconds: number): number {
    const { lane, filling } = this;
    let end = this.attempts.nextEdge(now);
    if (lane.gate.paused) return end;
    if (filling > 1e-6 * lane.slots) end = Math.min(end, now + (lane.slots - this.inFlight) / filling / 2);
    if (lane.backlogged) return Math.min(end, this.drainedAt(now, seconds));
    let span = Math.min(seconds, end - now);
    const lowest = lane.scheduledByHandlers ? 1 : 2;
    const usual = lane.scheduledByHandlers ? this.dispatched : this.retries;
    while (span > 1 && lane.holding.dueBefore(now + span, NEVER, lowest) > 1.1 * usual * span + FEW_TASKS) span /= 2;
    return span < seconds ? now + span : end;
  }

  /** Until when, up to `latest`, the rates stay as they are, if the lane's traffic and its target do. */
  steadyUntil(now: number, latest: number): number {
    const { lane, dispatched } = this;
    if (lane.backlogged || this.change > STEADY * dispatched || dispatched > AT_EASE * this.allowed) return now;
    const until = Math.min(latest, lane.reviews.steadyUntil(now));
    return until > now ? Math.min(until, this.horizon(now, until - now)) : now;
  }

  /** The earliest that the tasks which are waiting can all have been sent, if that is within `seconds`. */
  drainedAt(now: number, seconds: number): number {
    const { lane, allowed } = this;
    if (!lane.backlogged || lane.gate.paused || allowed === 0) return NEVER;
    const needed = lane.holding.dueBefore(now, allowed * seconds) / allowed;
    return needed < seconds ? now + needed : NEVER;
  }
}

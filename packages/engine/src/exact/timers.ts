import { Calendar } from '../base/calendar.ts';

/** What a timer is for. Each names the kind of index that it carries. */
export enum Timer {
  requestEnds,
  requestDeadline,
  requestTimeout,
  taskRetries,
  queueToken,
  queueReview,
  targetWaits,
  sourceDue,
}

export const TIMER_BITS = 3;

/**
 * Added to paced dispatches and even arrivals. Where one coincides with the end of a request, as at exactly full
 * load, the slot is then freed first whatever the rounding.
 */
export const AN_INSTANT = 2e-9;

export class Timers extends Calendar {
  set(time: number, timer: Timer, index: number): void {
    this.push(time, (index << TIMER_BITS) | timer);
  }
}

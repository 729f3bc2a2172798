import { Heap } from '../base/heap.ts';

/** What a timer is for. Each names the kind of index that it carries. */
export const Timer = {
  requestEnds: 0,
  requestDeadline: 1,
  requestTimeout: 2,
  taskRetries: 3,
  queueToken: 4,
  queueReview: 5,
  targetWaits: 6,
  sourceDue: 7,
} as const;
export type Timer = (typeof Timer)[keyof typeof Timer];

export const TIMER_BITS = 3;

/**
 * Added to paced dispatches and even arrivals. Where one coincides with the end of a request, as at exactly full
 * load, the slot is then freed first whatever the rounding.
 */
export const AN_INSTANT = 2e-9;

export class Timers extends Heap {
  set(time: number, timer: Timer, index: number): void {
    this.push(time, (index << TIMER_BITS) | timer);
  }
}

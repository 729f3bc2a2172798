import { grownRate } from '../policy/governor.ts';
import type { GovernorConstants } from '../policy/profiles.ts';
import type { RampStep } from './ramp.ts';

/** Seconds until a backlog is gone; Infinity when tasks arrive at least as fast as they leave. */
export function drainTime(backlog: number, rate: number, arrivalRate = 0): number {
  if (backlog <= 0) return 0;
  return rate > arrivalRate ? backlog / (rate - arrivalRate) : Number.POSITIVE_INFINITY;
}

interface Drain {
  seconds: number;
  /** The most tasks waiting, up to the last step. */
  peakDepth: number;
  peakAt: number;
}

/** A backlog's fate under a schedule of rates, the last of which holds for good. */
export function steppedDrain(backlog: number, steps: readonly RampStep[], arrivalRate = 0): Drain {
  const peak = { peakDepth: backlog, peakAt: 0 };
  let depth = backlog;
  for (const [i, { at, rate }] of steps.entries()) {
    const length = (steps[i + 1]?.at ?? Number.POSITIVE_INFINITY) - at;
    const needed = rate < arrivalRate ? Number.POSITIVE_INFINITY : drainTime(depth, rate, arrivalRate);
    if (needed <= length) return { seconds: at + needed, ...peak };
    depth += (arrivalRate - rate) * length;
    if (depth > peak.peakDepth) Object.assign(peak, { peakDepth: depth, peakAt: at + length });
  }
  return { seconds: Number.POSITIVE_INFINITY, ...peak };
}

/** The enforced rates of one cold queue that stays saturated, up to `rate`. Null constants mean no throttling. */
export function coldRampSchedule(constants: GovernorConstants | null, rate: number): RampStep[] {
  const steps: RampStep[] = [];
  if (constants) {
    for (let enforced = constants.startRate; enforced < rate; enforced = grownRate(constants, enforced))
      steps.push({ at: steps.length * constants.interval, rate: enforced });
  }
  return [...steps, { at: steps.length * (constants?.interval ?? 0), rate }];
}

/** Seconds that one cold, saturated queue takes to reach `rate`. */
export const coldRampTime = (constants: GovernorConstants | null, rate: number): number =>
  coldRampSchedule(constants, rate).at(-1)?.at ?? 0;

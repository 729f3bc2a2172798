import { InputError } from '../base/problem.ts';
import { RAMP_RULE } from '../policy/ramp-rule.ts';

export interface RampStep {
  /** Seconds from the start. */
  at: number;
  rate: number;
}

/** The fastest climb to `peakRate` that 500/50/5 allows. The last step is the peak itself. */
export function rampSchedule(peakRate: number, startRate: number = RAMP_RULE.startRate): RampStep[] {
  if (!(startRate > 0 && peakRate >= 0 && Number.isFinite(peakRate)))
    throw new InputError('A ramp needs a starting rate above 0 and a peak rate.');
  const steps: RampStep[] = [];
  for (let rate = startRate; ; rate *= 1 + RAMP_RULE.growth) {
    const reached = rate >= peakRate * (1 - 1e-12);
    steps.push({ at: steps.length * RAMP_RULE.everySeconds, rate: reached ? peakRate : rate });
    if (reached) return steps;
  }
}

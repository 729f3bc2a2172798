import { sum } from '../base/lists.ts';
import { coldRampSchedule } from '../formulas/index.ts';
import { type GovernorConstants, PROFILES } from '../policy/profiles.ts';
import { MINUTE } from './telemetry.ts';

type RampFit = Pick<GovernorConstants, 'startRate' | 'maxStep'>;

const START_RATES = [1, 0.5, 2, 0.2, 5, 0.1, 0.05];
/** From 1/s to 500/s, 4% apart. */
const MAX_STEPS = Array.from({ length: 160 }, (_, i) => Number((1.04 ** i).toPrecision(2)));
/** The ramp may begin at any point of its first minute. */
const OFFSETS = [0, 10, 20, 30, 40, 50];

/** The mean rate in each minute of a saturated ramp that starts `offset` seconds in. */
function minuteMeans(fit: RampFit, ceiling: number, offset: number, minutes: number): number[] {
  const { interval } = PROFILES.typical;
  const steps = coldRampSchedule({ ...PROFILES.typical, ...fit }, ceiling);
  const means = new Array<number>(minutes).fill(0);
  for (let at = offset; at < minutes * MINUTE; at += interval) {
    const minute = Math.floor(at / MINUTE);
    means[minute] = (means[minute] ?? 0) + ((steps[(at - offset) / interval]?.rate ?? ceiling) * interval) / MINUTE;
  }
  return means;
}

/**
 * The start rate and step whose ramp is nearest, by least squares, to the mean rates of a ramp's first minutes.
 * One-minute data cannot show the interval, which stays as measured, and hardly tells a low start from a late one:
 * of equal fits, the start nearest to Google's example wins.
 */
export function fitRamp(rates: number[], ceiling: number): RampFit {
  let best = { startRate: 1, maxStep: 1, misfit: Number.POSITIVE_INFINITY };
  for (const startRate of START_RATES) {
    for (const maxStep of new Set(MAX_STEPS)) {
      for (const offset of OFFSETS) {
        const means = minuteMeans({ startRate, maxStep }, ceiling, offset, rates.length);
        const misfit = sum(rates.map((rate, i) => (Math.sqrt(rate) - Math.sqrt(means[i] ?? 0)) ** 2));
        if (misfit < best.misfit * 0.9) best = { startRate, maxStep, misfit };
      }
    }
  }
  return { startRate: best.startRate, maxStep: best.maxStep };
}

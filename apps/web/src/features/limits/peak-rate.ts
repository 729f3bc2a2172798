import type { Plan, QueueResult } from '@rampwise/engine';

const MINUTE = 60;

/** The highest mean of a series over a minute, without the digits that are only the noise of random arrivals. */
function sustainedPeak(rates: readonly number[], step: number): number {
  const points = Math.min(rates.length, Math.ceil(MINUTE / step));
  let [sum, peak] = [0, 0];
  rates.forEach((rate, i) => {
    sum += rate - (rates[i - points] ?? 0);
    peak = Math.max(peak, sum / points);
  });
  const noise = 3.5 * Math.sqrt(peak / (points * step));
  const rough = Number(peak.toPrecision(2));
  return Math.abs(rough - peak) <= noise ? rough : Number(peak.toPrecision(4));
}

/** The rate to size a queue for. Tasks that come all at once have no rate of their own, so their dispatches stand in. */
export function peakRate(
  plan: Plan,
  { id, series }: QueueResult,
  step: number,
): { rate: number; of: 'creations' | 'dispatches' } {
  const comeAtOnce = plan.traffic?.some(
    (source) =>
      source.queue === id && (source.kind === 'bursts' || (source.kind === 'batch' && source.rate === undefined)),
  );
  const created = comeAtOnce ? 0 : sustainedPeak(series.created, step);
  return created
    ? { rate: created, of: 'creations' }
    : { rate: sustainedPeak(series.dispatched, step), of: 'dispatches' };
}

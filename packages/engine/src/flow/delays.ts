import type { QueueMeter } from '../record/meters.ts';

const MOST_POINTS = 32;
/** Points per unit of relative spread, which keeps them about as close as the histogram's buckets. */
const FINENESS = 24;

/** Records `count` waits spread evenly between two lengths, `firstAttempts` of them those of first attempts. */
export function recordDelays(
  meter: QueueMeter,
  count: number,
  firstAttempts: number,
  one: number,
  other: number,
): void {
  if (count <= 0) return;
  const [shortest, longest] = [Math.max(0, Math.min(one, other)), Math.max(0, one, other)];
  const points = longest > 0 ? Math.min(MOST_POINTS, 1 + Math.floor((FINENESS * (longest - shortest)) / longest)) : 1;
  for (let i = 0.5; i < points; i++) {
    const delay = shortest + ((longest - shortest) * i) / points;
    meter.delay.add(delay, count / points);
    if (firstAttempts > 0) meter.firstDelay.add(delay, firstAttempts / points);
  }
  if (longest === 0) return;
  meter.delay.add(longest, 0);
  if (firstAttempts > 0) meter.firstDelay.add(longest, 0);
}

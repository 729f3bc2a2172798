import { indexesIn, type Samples, type TimeRange } from './series.ts';

/** Each bucket keeps its first gap, its lowest sample and its highest, in their order in time. */
function extremes({ values, lows }: Samples, from: number, to: number): number[] {
  let [lowest, highest, gap] = [-1, -1, -1];
  let [min, max] = [Infinity, -Infinity];
  for (let i = from; i < to; i++) {
    const value = values[i] ?? null;
    if (value === null) {
      if (gap < 0) gap = i;
      continue;
    }
    const low = lows?.[i] ?? value;
    if (low < min) [min, lowest] = [low, i];
    if (value > max) [max, highest] = [value, i];
  }
  return [...new Set([lowest, highest, gap])].filter((i) => i >= 0).sort((a, b) => a - b);
}

/**
 * The indexes worth drawing in a range: about `most` at most, with every spike and dip among them, and none from
 * inside a flat run.
 */
export function downsample(samples: Samples, range: TimeRange, most: number): number[] {
  const { values, lows } = samples;
  const [first, last] = indexesIn(samples.times, range);
  const same = (a: number, b: number): boolean => values[a] === values[b] && lows?.[a] === lows?.[b];
  const bends: number[] = [];
  for (let i = first; i <= last; i++) {
    if (i === first || i === last || !same(i, i - 1) || !same(i, i + 1)) bends.push(i);
  }
  if (bends.length <= most) return bends;
  const size = Math.ceil((last - first) / (most / 2));
  const kept = [first];
  for (let from = first + 1; from < last; from += size) {
    kept.push(...extremes(samples, from, Math.min(last, from + size)));
  }
  return [...kept, last];
}

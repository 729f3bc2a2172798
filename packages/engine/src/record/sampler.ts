/** Six digits are more than any model is good for, and keep a result's JSON small. */
export function rounded(value: number): number {
  const size = Math.abs(value);
  if (size < 1e-7) return 0;
  const scale = size >= 1e5 ? 1 : size >= 100 ? 1e3 : size >= 0.1 ? 1e6 : 1e9;
  return Math.round(value * scale) / scale;
}

const ROUND_STEPS = [
  1, 2, 5, 10, 15, 20, 30, 60, 120, 300, 600, 900, 1200, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400,
];

/** The shortest round step that gives little more than `points` points. */
export function stepFor(duration: number, points: number): number {
  return ROUND_STEPS.find((step) => duration / step <= points * 1.25) ?? Math.ceil(duration / points);
}

/** Reads running totals at every multiple of `step`, interpolating between the moments at which it is given them. */
export class Sampler {
  private readonly times = [0];
  private readonly rows: number[][];

  constructor(
    readonly step: number,
    private readonly duration: number,
    opening: number[],
  ) {
    this.rows = [[...opening]];
  }

  get nextAt(): number {
    return (this.times.at(-1) ?? 0) >= this.duration
      ? Number.POSITIVE_INFINITY
      : Math.min(this.duration, this.times.length * this.step);
  }

  /** Takes the totals at both ends of a tick. Returns the number of points that ended in it. */
  sample(from: number, before: number[], to: number, after: number[]): number {
    let points = 0;
    for (let at = this.nextAt; at <= to; at = this.nextAt) {
      const part = (at - from) / (to - from);
      this.rows.push(
        part === 1 ? after.slice() : after.map((value, column) => (before[column] ?? 0) * (1 - part) + value * part),
      );
      this.times.push(at);
      points++;
    }
    return points;
  }

  /** The mean rise per second in each point. A column that appeared late was 0 before. */
  rates(column: number): number[] {
    const { rows, times } = this;
    const rates: number[] = [];
    for (let i = 1; i < rows.length; i++)
      rates.push(rounded(((rows[i]![column] ?? 0) - (rows[i - 1]![column] ?? 0)) / (times[i]! - times[i - 1]!)));
    return rates;
  }

  /** The value at the end of each point. */
  values(column: number): number[] {
    return this.rows.slice(1).map((row) => rounded(row[column] ?? 0));
  }
}

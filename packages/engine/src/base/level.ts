/** A quantity that changes in steps, such as requests in flight, with its integral over time for exact means. */
export class Level {
  value = 0;
  private area = 0;
  private since = 0;

  /** Changes may be reported in any order of time. */
  add(change: number, now: number): void {
    this.area += this.value * (now - this.since);
    this.since = now;
    this.value += change;
  }

  set(value: number, now: number): void {
    this.add(value - this.value, now);
  }

  areaUntil(now: number): number {
    return this.area + this.value * (now - this.since);
  }
}

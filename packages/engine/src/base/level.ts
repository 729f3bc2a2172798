/** A quantity that changes in steps, such as requests in flight, with its integral over time for exact means. */
export class Level {
  value = 0;
  /** The sum of each change times its moment. */
  private moment = 0;

  /** Changes may be reported in any order of time. */
  add(change: number, now: number): void {
    this.moment += change * now;
    this.value += change;
  }

  set(value: number, now: number): void {
    this.add(value - this.value, now);
  }

  areaUntil(now: number): number {
    return this.value * now - this.moment;
  }
}

import { doubledRing } from './columns.ts';

/** A first-in, first-out line of entries, each a time, an integer and a count, in 20 bytes and with no garbage. */
export class Line {
  length = 0;
  private times = new Float64Array(4);
  private items = new Int32Array(4);
  private counts = new Float64Array(4);
  private head = 0;

  get firstTime(): number {
    return this.times[this.head]!;
  }

  get firstItem(): number {
    return this.items[this.head]!;
  }

  get firstCount(): number {
    return this.counts[this.head]!;
  }

  push(time: number, item: number, count: number): void {
    if (this.length === this.times.length) this.grow();
    const slot = (this.head + this.length++) & (this.times.length - 1);
    this.times[slot] = time;
    this.items[slot] = item;
    this.counts[slot] = count;
  }

  /** Takes one off the first entry's count, and the entry with its last. */
  takeOne(): void {
    if (--this.counts[this.head]! === 0) this.shift();
  }

  shift(): void {
    this.head = (this.head + 1) & (this.times.length - 1);
    this.length--;
  }

  /** Visits the entries in order, and keeps those for which `keep` is true. */
  filter(keep: (time: number, item: number, count: number) => boolean): void {
    for (let left = this.length; left > 0; left--) {
      const { firstTime, firstItem, firstCount } = this;
      this.shift();
      if (keep(firstTime, firstItem, firstCount)) this.push(firstTime, firstItem, firstCount);
    }
  }

  private grow(): void {
    this.times = doubledRing(this.times, this.head);
    this.items = doubledRing(this.items, this.head);
    this.counts = doubledRing(this.counts, this.head);
    this.head = 0;
  }
}

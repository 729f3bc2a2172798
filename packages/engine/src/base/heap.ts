import { doubled } from './columns.ts';

const NEVER = Number.POSITIVE_INFINITY;

/** Integers ordered by time, soonest first: a binary heap in typed arrays, counted from 1. */
export class Heap {
  size = 0;
  /** Unused places hold NEVER, so sifting needs no check for the end. */
  private times = new Float64Array(16).fill(NEVER);
  private items = new Int32Array(8);

  /** Infinity when empty. */
  get firstTime(): number {
    return this.times[1]!;
  }

  get firstItem(): number {
    return this.items[1]!;
  }

  push(time: number, item: number): void {
    if (this.size + 1 === this.items.length) this.grow();
    const { times, items } = this;
    let place = ++this.size;
    for (; place > 1 && times[place >> 1]! > time; place >>= 1) {
      times[place] = times[place >> 1]!;
      items[place] = items[place >> 1]!;
    }
    times[place] = time;
    items[place] = item;
  }

  shift(): void {
    const { times } = this;
    const last = this.size--;
    const time = times[last]!;
    times[last] = NEVER;
    if (last > 1) this.replaceFirst(time, this.items[last]!);
  }

  replaceFirst(time: number, item: number): void {
    const { times, items } = this;
    let place = 1;
    for (;;) {
      const child = 2 * place + +(times[2 * place + 1]! < times[2 * place]!);
      const sooner = times[child]!;
      if (sooner >= time) break;
      times[place] = sooner;
      items[place] = items[child]!;
      place = child;
    }
    times[place] = time;
    items[place] = item;
  }

  private grow(): void {
    this.items = doubled(this.items);
    this.times = doubled(this.times).fill(NEVER, this.size + 1);
  }
}

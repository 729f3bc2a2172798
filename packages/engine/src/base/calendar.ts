import { doubled } from './columns.ts';
import { Heap } from './heap.ts';

const NEVER = Number.POSITIVE_INFINITY;
const SLOTS = 8192;
const WORDS = SLOTS / 32;
/** Slots are this many to an entry, so that most hold one or none. */
const SPARSENESS = 6;
/** An entry that would have to pass more than this many in its slot goes to the heap, which bounds the worst case. */
const LONGEST_WALK = 4;
/** Entries taken between checks of the slots' width. */
const TUNE_EVERY = 4096;
const LAST_SLOT = 2 ** 29;

/**
 * Integers ordered by time, for a simulation that never adds one earlier than the last it took. The near future is a
 * ring of short slots with a bit for each that is in use, so that adding and taking cost the same however many there
 * are. Whatever does not fit in the ring waits in a heap.
 */
export class Calendar {
  /** Infinity when empty. */
  firstTime = NEVER;
  private readonly later = new Heap();
  /** Each slot's first entry. Entries are counted from 1, and 0 ends a list. */
  private readonly heads = new Int32Array(SLOTS);
  private readonly inUse = new Int32Array(WORDS);
  private times = new Float64Array(64);
  private items = new Int32Array(64);
  private links = new Int32Array(64);
  private free = 0;
  private made = 0;
  private held = 0;
  /** The ring's earliest entry: its time, and its slot counted from `origin`. */
  private ringTime = NEVER;
  private ringSlot = 0;
  private currentSlot = 0;
  private origin = 0;
  private slotsPerSecond = 0;
  private tunedAt = 0;
  private untilTuning = 256;

  push(time: number, item: number): void {
    if (time < this.firstTime) this.firstTime = time;
    const place = (time - this.origin) * this.slotsPerSecond;
    if (!(place > 0 && place < this.currentSlot + SLOTS && place < LAST_SLOT)) {
      this.later.push(time, item);
      return;
    }
    const slot = place | 0;
    const ring = slot & (SLOTS - 1);
    const entry = this.free || this.make();
    const { times, links, heads } = this;
    let before = 0;
    let after = heads[ring]!;
    for (let walked = 0; after !== 0 && times[after]! <= time; walked++) {
      if (walked === LONGEST_WALK) {
        this.later.push(time, item);
        return;
      }
      before = after;
      after = links[after]!;
    }
    this.free = links[entry]!;
    times[entry] = time;
    this.items[entry] = item;
    links[entry] = after;
    if (before === 0) heads[ring] = entry;
    else links[before] = entry;
    this.inUse[ring >> 5]! |= 1 << (ring & 31);
    this.held++;
    if (time < this.ringTime) {
      this.ringTime = time;
      this.ringSlot = slot;
    }
  }

  /** Removes the entry at `firstTime`, and returns its integer. */
  take(): number {
    const { later, firstTime } = this;
    let item: number;
    if (this.ringTime === firstTime) {
      item = this.takeFromRing();
    } else {
      item = later.firstItem;
      later.shift();
      this.currentSlot = Math.min(LAST_SLOT, (firstTime - this.origin) * this.slotsPerSecond) | 0;
    }
    if (--this.untilTuning === 0) this.tune(firstTime);
    this.firstTime = Math.min(this.ringTime, later.firstTime);
    return item;
  }

  private takeFromRing(): number {
    const { heads, links, inUse, ringSlot } = this;
    let ring = ringSlot & (SLOTS - 1);
    const entry = heads[ring]!;
    const next = links[entry]!;
    heads[ring] = next;
    links[entry] = this.free;
    this.free = entry;
    this.currentSlot = ringSlot;
    if (next === 0) inUse[ring >> 5]! &= ~(1 << (ring & 31));
    if (--this.held === 0) {
      this.ringTime = NEVER;
    } else {
      let word = ring >> 5;
      let bits = inUse[word]! & (-1 << (ring & 31));
      while (bits === 0) {
        word = (word + 1) & (WORDS - 1);
        bits = inUse[word]!;
      }
      ring = (word << 5) + 31 - Math.clz32(bits & -bits);
      this.ringSlot = ringSlot + ((ring - ringSlot) & (SLOTS - 1));
      this.ringTime = this.times[heads[ring]!]!;
    }
    return this.items[entry]!;
  }

  private make(): number {
    if (++this.made === this.items.length) {
      this.times = doubled(this.times);
      this.items = doubled(this.items);
      this.links = doubled(this.links);
    }
    this.free = this.made;
    return this.made;
  }

  /** Fits the slots to the pace at which entries are taken. A change empties the ring into the heap. */
  private tune(now: number): void {
    const fitting = (SPARSENESS * TUNE_EVERY) / Math.max(1e-3, now - this.tunedAt);
    this.tunedAt = now;
    this.untilTuning = TUNE_EVERY;
    const fits = fitting < 2 * this.slotsPerSecond && this.slotsPerSecond < 2 * fitting;
    if (fits && this.currentSlot < LAST_SLOT / 2) return;
    while (this.held > 0) this.later.push(this.ringTime, this.takeFromRing());
    this.origin = now;
    this.slotsPerSecond = fitting;
    this.currentSlot = 0;
  }
}

import { Heap } from '../base/heap.ts';
import { entry, kept, sumOf } from '../base/lists.ts';
import type { Model } from '../model/model.ts';
import { nameFamily } from '../plan/names.ts';
import { RampMonitor } from './ramp-monitor.ts';
import type { FamilyRecording } from './recording.ts';
import { pushCounts, rampRecord } from './track.ts';

/** One entry's tasks in one tick. `atOnce` is the part of `created` that came in an instant. */
interface TickCounts {
  created: number;
  atOnce: number;
  dispatched: number;
}

/** How the members that have reported, and the sums of their rates, change at a moment. */
class Shift {
  members = 0;
  created = 0;
  atOnce = 0;
  dispatched = 0;

  add(members: number, created: number, dispatched: number): void {
    this.members += members;
    this.created += created;
    this.dispatched += dispatched;
  }
}

/** Judges the sum of a family's entries against 500/50/5. Each ticks at its own pace, so a span waits for the last of them. */
export class FamilyRecorder {
  private readonly creations: RampMonitor;
  private readonly dispatches: RampMonitor;
  /** From the first moment that is not yet judged. */
  private readonly shifts = new Map<number, Shift>();
  private readonly moments = new Heap();
  /** The sum of all earlier shifts. */
  private readonly sum = new Shift();

  constructor(
    private readonly prefix: string,
    readonly queues: number[],
    model: Model,
  ) {
    const before = queues.map((index) => entry(model.queues, index).before);
    this.creations = new RampMonitor(sumOf(before, ({ created }) => created));
    this.dispatches = new RampMonitor(sumOf(before, ({ dispatched }) => dispatched));
  }

  /** Takes one member's next tick. */
  add(from: number, to: number, { created, atOnce, dispatched }: TickCounts): void {
    if (to <= from) return;
    const [createRate, dispatchRate] = [(created - atOnce) / (to - from), dispatched / (to - from)];
    const start = this.shiftAt(from);
    start.add(1, createRate, dispatchRate);
    start.atOnce += atOnce;
    this.shiftAt(to).add(-1, -createRate, -dispatchRate);
    while (this.sum.members + this.shiftAt(this.moments.firstTime).members === this.queues.length) this.judgeSpan();
  }

  read(): FamilyRecording {
    const { prefix, queues } = this;
    return { prefix, queues, creations: rampRecord(this.creations), dispatches: rampRecord(this.dispatches) };
  }

  private shiftAt(at: number): Shift {
    return kept(this.shifts, at, () => {
      this.moments.push(at, 0);
      return new Shift();
    });
  }

  private judgeSpan(): void {
    const { moments, sum } = this;
    const from = moments.firstTime;
    const { members, created, atOnce, dispatched } = this.shiftAt(from);
    sum.add(members, created, dispatched);
    this.shifts.delete(from);
    moments.shift();
    const seconds = moments.firstTime - from;
    pushCounts(this.creations, sum.created * seconds + atOnce, atOnce, seconds);
    pushCounts(this.dispatches, sum.dispatched * seconds, 0, seconds);
  }
}

export function familiesOf(model: Model): FamilyRecorder[] {
  const members = new Map<string, number[]>();
  for (const [index, queue] of model.plan.queues.entries()) {
    const prefix = nameFamily(queue);
    if (prefix !== undefined) kept(members, prefix, () => []).push(index);
  }
  return [...members].flatMap(([prefix, queues]) =>
    queues.length > 1 ? [new FamilyRecorder(prefix, queues, model)] : [],
  );
}

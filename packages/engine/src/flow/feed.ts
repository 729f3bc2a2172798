import type { Random } from '../base/random.ts';
import type { Inflow } from '../model/model.ts';
import type { Group } from './group.ts';
import type { Inlet } from './holding.ts';
import { drawPoisson } from './luck.ts';
import type { TimeStep } from './time-step.ts';

const NEVER = Number.POSITIVE_INFINITY;
/**
 * A sampled run draws the number of arrivals for spans of this many seconds. Formulas cover chance within them while
 * a queue keeps up. Behind a backlog none does, and each task that luck brings early adds to the wait.
 */
const DRAWN_SPAN = { keepingUp: 300, behind: 10 } as const;

/** Creates one source's tasks, step by step: at exactly their mean rate, or in a sampled run as chance has it. */
export class Feed {
  private readonly inlets: Inlet[];
  private segment = 0;
  private impulse = 0;
  private drawnUntil = 0;
  private span: number = DRAWN_SPAN.keepingUp;
  private luck = 1;

  constructor(
    private readonly source: Inflow,
    private readonly group: Group,
    private readonly random: Random | undefined,
  ) {
    this.inlets = group.inlets(source.retryConfig);
  }

  create({ from, to }: TimeStep): void {
    const { segments, impulses, arrivals } = this.source;
    for (; this.impulse < impulses.length && impulses[this.impulse]!.at < to; this.impulse++) {
      const { at, tasks } = impulses[this.impulse]!;
      this.group.meter.createdAtOnce += tasks;
      this.add(tasks, at, at);
    }
    for (; this.segment < segments.length; this.segment++) {
      const segment = segments[this.segment]!;
      if (segment.from >= to) return;
      const [start, end] = [Math.max(from, segment.from), Math.min(to, segment.to)];
      if (this.random) this.draw(this.random, start, end);
      const count = this.luck * segment.rate * (end - start);
      this.add(count, start, end);
      if (arrivals === 'poisson') this.group.noteRandom(count, 1);
      if (segment.to > to) return;
    }
  }

  /** Until when its tasks go on falling due as they did throughout the step that it has just played. */
  steadyUntil({ from, to }: TimeStep): number {
    const { segments, impulses, scheduleDelay, dueAt } = this.source;
    const [last, next] = [segments[this.segment - 1], segments[this.segment]];
    const changedAt = Math.max(
      last?.to ?? 0,
      impulses[this.impulse - 1]?.at ?? 0,
      next && next.from < to ? next.from : 0,
    );
    if (Math.max(changedAt + scheduleDelay, dueAt) >= from) return to;
    const changesAt = next ? (next.from < to ? next.to : next.from) : NEVER;
    return Math.min(changesAt, impulses[this.impulse]?.at ?? NEVER);
  }

  private draw(random: Random, from: number, atLeastUntil: number): void {
    const { segments, arrivals, fixedCount } = this.source;
    if (arrivals === 'even' || fixedCount) return;
    const span = this.group.backlogged ? DRAWN_SPAN.behind : DRAWN_SPAN.keepingUp;
    if (from < this.drawnUntil && span >= this.span) return;
    const until = Math.max(atLeastUntil, (Math.floor(from / span) + 1) * span);
    this.drawnUntil = until;
    this.span = span;
    let expected = 0;
    for (let i = this.segment; i < segments.length && segments[i]!.from < until; i++)
      expected += segments[i]!.rate * (Math.min(until, segments[i]!.to) - Math.max(from, segments[i]!.from));
    this.luck = expected > 0 ? drawPoisson(random, expected) / expected : 1;
  }

  private add(count: number, from: number, to: number): void {
    if (count <= 0) return;
    const { scheduleDelay, dueAt, carriedOver, age = 0 } = this.source;
    const [dueFrom, dueTo] = [Math.max(from + scheduleDelay, dueAt), Math.max(to + scheduleDelay, dueAt)];
    if (carriedOver) this.group.carryOver(this.inlets, count, from, to, age);
    else this.group.create(this.inlets, count, dueFrom, dueTo, (dueFrom + dueTo - from - to) / 2);
  }
}

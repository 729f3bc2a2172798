import { SERVICE_LIMITS } from '../limits.ts';
import type { Island } from '../model/islands.ts';
import type { Group } from './group.ts';
import type { FlowLane } from './lane.ts';
import type { TargetTraffic } from './target-traffic.ts';
import { SHORTEST_STEP } from './time-step.ts';

/** Step lengths. Each divides, or is a multiple of, the ten seconds in which limits are recorded. */
const GEARS = [1, 2, 5, 10, 20, 60, 120, 300, 600, 1200, 3600];
/** The step in which a full bucket is spent. */
const INSTANT = 1 / 1024;
/** A run takes at least this many steps, or steps of ten seconds, and at most about this many for feedback. */
const FEWEST_STEPS = 500;
/** With hundreds of lanes the series have fewer points, and this many steps times lanes are enough. */
const FEWEST_LANE_STEPS = 50_000;
const MOST_FEEDBACK_STEPS = 50_000;

/** Relative changes of rate from one step to the next under which steps lengthen, and over which they shorten. */
const UNREST = { calm: 0.02, uneasy: 0.08, upset: 0.25 } as const;

/** The longest step that the recorder takes while rates change. */
const COARSE_GRID = 5;
/** Among this many lanes something changes every second, so only events and bursts end a step off that grid. */
const MANY_LANES = 50;

/** The bounds on a run's steps. They follow from the size of the whole plan, and hold on each of its islands. */
export interface Stride {
  duration: number;
  /** Only events and bursts end a step off the multiples of this many seconds. */
  grid: number;
  topGear: number;
  shortestFeedback: number;
}

export function strideOf(duration: number, lanes: number): Stride {
  const fewest = Math.min(FEWEST_STEPS, FEWEST_LANE_STEPS / lanes);
  return {
    duration,
    grid: lanes > MANY_LANES ? COARSE_GRID : 1,
    topGear: GEARS.findLastIndex((seconds) => seconds <= Math.max(10, duration / fewest)),
    shortestFeedback: (duration * Math.max(1, lanes / 10)) / MOST_FEEDBACK_STEPS,
  };
}

/** A class has a layout of its own in V8. Plain objects share theirs, and are each rebuilt when another use changes it. */
class Mark {
  constructor(
    readonly at: number,
    /** Many tasks may start at this very moment. */
    readonly sudden: boolean,
    /** Present where it is only a change of rate, by `shift`, in traffic that goes on into this queue. */
    readonly queue?: number,
    readonly shift = Number.POSITIVE_INFINITY,
  ) {}
}

/** Every moment at which the plan itself changes something, in order. */
function marksOf({ queues, changes, inflows }: Island, { duration, grid }: Stride): Mark[] {
  const opensWithBacklog = queues.some(({ backlog }) => backlog > 0);
  const marks = [new Mark(0, opensWithBacklog), new Mark(SERVICE_LIMITS.retentionSeconds, false)];
  for (const { at, kind } of changes) marks.push(new Mark(at, kind === 'resume' || kind === 'updateQueue'));
  for (const { queue, segments, impulses, scheduleDelay, dueAt } of inflows) {
    const delays = scheduleDelay > 0 ? [0, scheduleDelay] : [0];
    if (dueAt > 0) marks.push(new Mark(dueAt, true), new Mark(dueAt - scheduleDelay, false));
    for (const delay of delays) {
      for (const { at } of impulses) marks.push(new Mark(at + delay, delay === scheduleDelay));
      for (let i = 0; i < segments.length; i++) {
        const { from, to, rate } = segments[i]!;
        const last = i > 0 ? segments[i - 1] : undefined;
        const at = Math.floor((from + delay) / grid) * grid;
        marks.push(last?.to === from ? new Mark(at, false, queue, Math.abs(rate - last.rate)) : new Mark(at, false));
        if (segments[i + 1]?.from !== to) marks.push(new Mark(Math.ceil((to + delay) / grid) * grid, false));
      }
    }
  }
  return marks.filter(({ at }) => at >= 0 && at < duration).sort((a, b) => a.at - b.at);
}

/** Chooses each step's end: a second after anything changes, up to an hour while nothing does. */
export class Pace {
  private readonly marks: Mark[];
  private mark = 0;
  private gear = 0;
  /** The latest sudden moment or end of a backlog, after which steps start short. */
  private joltAt = 0;

  constructor(
    island: Island,
    private readonly stride: Stride,
    /** By queue entry. */
    private readonly groups: Group[],
    private readonly traffics: TargetTraffic[],
  ) {
    this.marks = marksOf(island, stride);
  }

  /** Takes the last step's greatest change of rate, and whether a governor changed one. */
  shift(unrest: number, governed: boolean): void {
    if (unrest > UNREST.upset) this.gear = 0;
    else if (unrest > UNREST.uneasy) this.gear = Math.max(0, this.gear - 1);
    else if (unrest < UNREST.calm) this.gear = Math.min(this.stride.topGear, this.gear + 1);
    if (governed) this.gear = Math.min(this.gear, 1);
  }

  /** `lanes` are those that are awake. While the island is `still`, only the plan itself ends a step. */
  nextEnd(now: number, lanes: FlowLane[], latest: number, still: boolean): number {
    const { marks } = this;
    const { grid } = this.stride;
    let sudden = false;
    for (; this.mark < marks.length && marks[this.mark]!.at <= now; this.mark++) {
      const mark = marks[this.mark]!;
      sudden ||= mark.sudden;
      if (!this.isSlight(mark)) this.gear = 0;
    }
    for (const { ranDryAt } of lanes) if (ranDryAt === now) [this.joltAt, this.gear] = [now, 0];
    const seconds = GEARS[this.gear]!;
    let end = sudden ? now + INSTANT : still && this.gear > 0 ? latest : this.comfortableEnd(now, seconds, lanes);
    if (sudden) this.joltAt = now;
    for (const { reviews } of lanes) {
      const at = reviews.nextAt(now, seconds);
      if (at > now) end = Math.min(end, grid > 1 ? Math.ceil(at / grid) * grid : at);
    }
    end = Math.min(end, latest, this.nextStop(now, lanes));
    // The recorder takes whole seconds, so a step never passes one without stopping at the last.
    return Math.floor(end) > now ? Math.floor(end) : end;
  }

  private isSlight({ queue, shift }: Mark): boolean {
    return queue !== undefined && shift <= UNREST.uneasy * this.groups[queue]!.reach;
  }

  /** The next mark. While every lane keeps up, slight ones that come close together, as in a trace, share a step. */
  private nextStop(now: number, lanes: FlowLane[]): number {
    const { marks } = this;
    const latest = (Math.floor(now / COARSE_GRID) + 1) * COARSE_GRID;
    let next = this.mark;
    while (next + 1 < marks.length && marks[next + 1]!.at <= latest && this.isSlight(marks[next]!)) next++;
    if (next > this.mark && lanes.some(({ backlogged }) => backlogged)) next = this.mark;
    return next < marks.length ? marks[next]!.at : this.stride.duration;
  }

  private comfortableEnd(now: number, seconds: number, lanes: FlowLane[]): number {
    const { grid, duration, shortestFeedback } = this.stride;
    const soonest = (Math.floor(now / grid) + 1) * grid;
    let end = Math.max(soonest, (Math.floor(now / seconds) + 1) * seconds);
    if (end > soonest) {
      // Short steps at the close leave no more tasks in play than there really are.
      end = Math.min(end, (now + duration) / 2);
      for (const lane of lanes) end = Math.min(end, lane.trend.horizon(now, seconds));
      for (const { target, waitingSeconds } of this.traffics) {
        end = Math.min(end, target.slots.horizon(now), now + Math.max(2, shortestFeedback, waitingSeconds));
      }
      end = Math.max(soonest, Math.floor(end / grid) * grid);
    }
    for (const { feedbackSeconds } of this.traffics) {
      const longest = Math.max(feedbackSeconds, shortestFeedback);
      if (end - now > longest * 1.5) end = now + (longest < 1 ? longest : Math.floor(longest));
    }
    return grid === 1 && end <= soonest ? this.withinSecond(now, end, lanes) : end;
  }

  /** A backlog's last tasks leave at full speed, not spread over a second, and their answers follow soon after. */
  private withinSecond(now: number, latest: number, lanes: FlowLane[]): number {
    const soonest = now + SHORTEST_STEP;
    let end = Math.min(latest, Math.max(soonest, now + 3 * (now - this.joltAt)));
    for (const lane of lanes) {
      const drainedAt = lane.backlogged && lane.fedAt < now ? lane.trend.drainedAt(now, end - now) : end;
      if (drainedAt < end) end = Math.min(end, Math.max(soonest, drainedAt));
    }
    return end;
  }
}

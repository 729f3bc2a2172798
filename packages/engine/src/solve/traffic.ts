import { planDuration, seconds, tidy } from '../base/duration.ts';
import { formatDuration, formatMoment, formatNumber, formatRate, formatShare } from '../base/format.ts';
import { typeableBelow } from '../formulas/rounding.ts';
import { SPLIT_PRECISION, splitTable } from '../formulas/split.ts';
import { LIMITS } from '../limits.ts';
import type { Model, RateSegment, Source } from '../model/model.ts';
import { resolvePlan } from '../model/resolve.ts';
import { segmentTasks } from '../model/sources.ts';
import type { PlanTraffic } from '../plan/schema.ts';
import { RAMP_RULE, rampCeiling } from '../policy/ramp-rule.ts';
import { Curve } from './curve.ts';
import type { Draft } from './draft.ts';
import { entry, sum } from './load.ts';

const EVERY = RAMP_RULE.everySeconds;
const MINUTE = 60;
const MOST_SPREAD_BURSTS = 200;

/** By gentleness: the highest first step and the growth of each later one. */
export const PACES = [
  { start: Number.POSITIVE_INFINITY, growth: RAMP_RULE.growth },
  { start: 250, growth: 0.3 },
  { start: 100, growth: 0.2 },
  { start: 10, growth: 0.1 },
] as const;
type Pace = (typeof PACES)[number];

/** The room that 500/50/5 leaves one source, beside the traffic that is already settled. */
class Room {
  readonly own = new Curve();

  constructor(
    private readonly settled: Curve[],
    private readonly before: number,
  ) {}

  get isEmpty(): boolean {
    return this.before === 0 && this.settled.every(({ total }) => total === 0);
  }

  /** The highest rate that the source may take up at `at`, for five minutes. */
  at(at: number): number {
    const minutes = (first: number, count: number): number[] =>
      Array.from({ length: count }, (_, i) => first + i * MINUTE);
    const history = minutes(at - 2 * EVERY, 10).map((from) => this.others(from) + this.own.mean(from, from + MINUTE));
    // An earlier peak may leave the rule's window while the step lasts.
    const carried = Math.min(...[0, 1, 2, 3, 4].map((minute) => Math.max(...history.slice(minute, minute + 6))));
    return tidy(rampCeiling(carried) - Math.max(...minutes(at, 5).map((from) => this.others(from))));
  }

  /** The mean rate of the other traffic in the minute that begins at `from`. */
  private others(from: number): number {
    const beforeTheRun = Math.min(MINUTE, Math.max(0, -from)) / MINUTE;
    return sum(this.settled.map((curve) => curve.mean(from, from + MINUTE))) + this.before * beforeTheRun;
  }

  /** Steps up from `at` until `peak` is allowed, and returns when that is. */
  climb(at: number, peak: number, first: number, pace: Pace): number {
    let rate = 0;
    for (let time = at; time < LIMITS.durationSeconds; ) {
      const gentle =
        rate > 0
          ? pace === PACES[0]
            ? Number.POSITIVE_INFINITY
            : rate * (1 + pace.growth)
          : Math.min(first, pace.start);
      const allowed = Math.min(gentle, this.at(time));
      if (allowed >= peak) return time;
      rate = Math.max(0, typeableBelow(allowed));
      // A step that leaps out of a dip is in the rule's one-minute means only a minute later.
      const leaps =
        this.others(time) + rate > rampCeiling(this.others(time - MINUTE) + this.own.mean(time - MINUTE, time)) + 1e-6;
      const to = time + EVERY + (leaps ? MINUTE : 0);
      this.own.append({ from: time, to, rate });
      time = to;
    }
    return at;
  }
}

type Reshaped = { traffic: PlanTraffic; summary: string; peakAt?: number } | undefined;

function asTrace(
  { queue, arrivals, retryConfig, scheduleDelay }: PlanTraffic,
  segments: RateSegment[],
  until: number | undefined,
): PlanTraffic {
  const points = segments.flatMap(({ from, to, rate }, i): [string, number][] => {
    const next = segments[i + 1];
    return next && next.from > to
      ? [
          [planDuration(from), rate],
          [planDuration(to), 0],
        ]
      : [[planDuration(from), rate]];
  });
  return JSON.parse(
    JSON.stringify({
      kind: 'trace',
      queue,
      arrivals,
      retryConfig,
      scheduleDelay,
      points,
      until: until === undefined ? undefined : planDuration(Math.ceil(until)),
    }),
  );
}

/** Steady traffic or a ramp climbs to the same peak. If it has an end, that moves so that as many tasks are made. */
function climbToPeak(
  traffic: Extract<PlanTraffic, { kind: 'steady' | 'ramp' }>,
  { segments }: Source,
  room: Room,
  pace: Pace,
): Reshaped {
  const { from, rate: opening } = entry(segments, 0);
  const reached = segments.reduce((highest, { rate }) => Math.max(highest, rate), 0);
  const peak = tidy(
    traffic.kind === 'ramp' && traffic.growth > 0 && traffic.until === undefined
      ? (traffic.peakRate ?? reached)
      : reached,
  );
  const first = Math.min(opening, pace.start, room.at(from));
  const plain = room.isEmpty;
  const climbed = room.climb(from, peak, opening, pace);
  if (climbed === from) return undefined;
  const peakAt = plain ? from + EVERY * Math.ceil(Math.log(peak / first) / Math.log(1 + pace.growth) - 1e-9) : climbed;
  const left = sum(segments.map(segmentTasks)) - room.own.total;
  const until = traffic.until === undefined ? undefined : peakAt + Math.max(MINUTE, left / peak);
  const summary = `Bring the traffic into ${traffic.queue} up from ${formatRate(first)}, ${formatShare(pace.growth)} more every five minutes, to ${formatRate(peak)} at ${formatMoment(peakAt)}.`;
  if (!plain)
    return {
      summary,
      peakAt,
      traffic: asTrace(traffic, [...room.own.segments, { from: peakAt, to: peakAt, rate: peak }], until),
    };
  const { kind: _, ...rest } = traffic.kind === 'steady' ? (({ rate: _rate, ...others }) => others)(traffic) : traffic;
  const ramp = { startRate: first, growth: pace.growth, every: planDuration(EVERY), peakRate: peak };
  return {
    summary,
    peakAt,
    traffic: { kind: 'ramp', ...rest, ...ramp, ...(until !== undefined && { until: planDuration(Math.ceil(until)) }) },
  };
}

/** Wherever a trace rises too fast, steps are put in and the rest of it moves later. */
function stretchTrace(
  traffic: Extract<PlanTraffic, { kind: 'trace' }>,
  { segments }: Source,
  room: Room,
  duration: number,
): Reshaped {
  let shift = 0;
  let peakAt = 0;
  for (let i = 0; i < segments.length; i++) {
    const at = entry(segments, i).from + shift;
    if (entry(segments, i).rate > room.at(at) * (1 + RAMP_RULE.tolerance / 2)) {
      // A run of rises is one climb, to its top.
      while (segments[i + 1]?.from === entry(segments, i).to && entry(segments, i + 1).rate > entry(segments, i).rate)
        i++;
      peakAt = room.climb(at, entry(segments, i).rate, Number.POSITIVE_INFINITY, PACES[0]);
      shift = peakAt - entry(segments, i).from;
    }
    const { from, to, rate } = entry(segments, i);
    room.own.append({ from: from + shift, to: to + shift, rate });
  }
  if (!peakAt) return undefined;
  const end = entry(segments, segments.length - 1).to;
  return {
    peakAt,
    summary: `Stretch the rises in the traffic into ${traffic.queue}; the last ends at ${formatMoment(peakAt)}.`,
    traffic: asTrace(traffic, room.own.segments, end < duration ? end + shift : undefined),
  };
}

function spreadBatch(batch: Extract<PlanTraffic, { kind: 'batch' }>, room: Room, pace: Pace): Reshaped {
  const first = typeableBelow(Math.min(pace.start, room.at(seconds(batch.at ?? 0))));
  const peakRate = batch.growth ? batch.peakRate : batch.rate;
  const rate = Math.min(first, batch.rate ?? first);
  if (first <= 0 || (rate === batch.rate && !batch.growth)) return undefined;
  const climbs = batch.tasks > rate * EVERY;
  const { growth: _growth, every: _every, peakRate: _peak, ...rest } = batch;
  return {
    traffic: {
      ...rest,
      rate,
      ...(climbs && { growth: pace.growth, every: planDuration(EVERY), ...(peakRate && { peakRate }) }),
    },
    summary: `Create the ${formatNumber(batch.tasks)} tasks for ${batch.queue} at ${formatRate(rate)}${climbs ? `, ${formatShare(pace.growth)} faster every five minutes` : ''}.`,
  };
}

function spreadBursts(bursts: Extract<PlanTraffic, { kind: 'bursts' }>, { impulses }: Source, room: Room): Reshaped {
  const length = Math.ceil(bursts.tasks / room.at(seconds(bursts.from ?? 0)));
  if (length <= MINUTE || length >= seconds(bursts.every) || impulses.length > MOST_SPREAD_BURSTS) return undefined;
  const segments = impulses.map(({ at, tasks }) => ({ from: at, to: at + length, rate: tidy(tasks / length) }));
  return {
    traffic: asTrace(bursts, segments, segments.at(-1)?.to),
    summary: `Spread each burst into ${bursts.queue} over ${formatDuration(length)}.`,
  };
}

function stepSplit(split: Extract<PlanTraffic, { kind: 'split' }>): Reshaped {
  const start = seconds(split.steps.find(([, percent]) => percent > 0)?.[0] ?? 0);
  const last = split.steps.reduce((highest, [, percent]) => Math.max(highest, percent), 0);
  const table = splitTable({
    rate: split.rate,
    share: split.share ?? 1,
    precision: SPLIT_PRECISION[split.platform ?? 'appEngineRandom'],
  }).steps;
  const steps = table
    .filter((_, i) => (table[i - 1]?.versionPercent ?? 0) < last)
    .map(({ minute, versionPercent }): [string, number] => [
      planDuration(start + minute * MINUTE),
      Math.min(last, versionPercent),
    ]);
  const peakAt = start + (steps.length - 1) * EVERY;
  return {
    peakAt,
    traffic: { ...split, steps },
    summary: `Split traffic to ${split.queue} in ${steps.length} steps, from ${steps[0]?.[1]}% to ${last}% at ${formatMoment(peakAt)}.`,
  };
}

function reshape(traffic: PlanTraffic, source: Source, room: Room, pace: Pace, duration: number): Reshaped {
  if (traffic.kind === 'batch') return spreadBatch(traffic, room, pace);
  if (traffic.kind === 'bursts') return spreadBursts(traffic, source, room);
  if (!source.segments.length) return undefined;
  if (traffic.kind === 'split') return stepSplit(traffic);
  return traffic.kind === 'trace'
    ? stretchTrace(traffic, source, room, duration)
    : climbToPeak(traffic, source, room, pace);
}

/**
 * Spreads the traffic into some queue entries until it keeps to 500/50/5, oldest source first, each taking the room
 * that the earlier ones leave. Returns when the last of them reaches its peak.
 */
export function paceTraffic(draft: Draft, queues: number[], gentleness: number): number {
  // Failing CreateTask calls reshape a model's sources, and it is the plan's own that are wanted here.
  const resolve = (): Model => resolvePlan({ ...draft.plan, events: undefined });
  const into = (model: Model): Source[] => model.sources.filter(({ queue }) => queues.includes(queue));
  const startOf = ({ segments, impulses }: Source): number => segments[0]?.from ?? impulses[0]?.at ?? 0;
  const original = resolve();
  const standing = (source: Source): boolean => {
    const traffic = entry(original.plan.traffic ?? [], source.traffic);
    if (traffic.kind === 'split') return traffic.queue !== entry(original.queues, source.queue).id;
    return traffic.kind === 'steady' && startOf(source) === 0 && entry(original.queues, source.queue).start === 'warm';
  };
  const before = sum(queues.map((queue) => entry(original.queues, queue).before.created));
  const waiting = into(original)
    .filter((source) => !standing(source))
    .sort((a, b) => startOf(a) - startOf(b));
  const curves = into(original)
    .filter(standing)
    .map(({ segments }) => new Curve(segments));
  let peakAt = 0;
  for (const source of waiting) {
    const traffic = entry(draft.plan.traffic ?? [], source.traffic);
    const reshaped = reshape(traffic, source, new Room(curves, before), entry(PACES, gentleness), original.duration);
    const changed = reshaped && JSON.stringify(reshaped.traffic) !== JSON.stringify(traffic);
    if (changed) {
      const path = `traffic[${source.traffic}]`;
      const reason = gentleness
        ? 'A throttled queue follows a faster rise too late to keep waits within the objective.'
        : '500/50/5: creations start at no more than 500/s, and rise by at most 50% every five minutes.';
      draft.change({ path, summary: reshaped.summary, reason }, { path, value: reshaped.traffic });
      peakAt = Math.max(peakAt, reshaped.peakAt ?? 0);
    }
    const settled = changed
      ? into(resolve()).find((other) => other.traffic === source.traffic && other.queue === source.queue)
      : source;
    curves.push(new Curve(settled?.segments));
  }
  return peakAt;
}

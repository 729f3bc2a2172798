import { Histogram } from '../base/histogram.ts';
import { joined } from '../base/lists.ts';
import type { QueueModel, RateSegment } from '../model/model.ts';
import { segmentTasks } from '../model/sources.ts';
import { HALF_A_TASK } from '../policy/governor.ts';
import type { Delay, QueueResult } from '../result/schema.ts';
import { BusiestMinuteMonitor } from './busiest-minute.ts';
import type { FamilyRecorder } from './family-recorder.ts';
import { LimitSpans } from './limit-spans.ts';
import { QueueMeter } from './meters.ts';
import { RampMonitor } from './ramp-monitor.ts';
import type { QueueRecording } from './recording.ts';
import { rounded, type Sampler } from './sampler.ts';
import { totalsOf } from './totals.ts';
import { type Grid, pushCounts, rampRecord, Track } from './track.ts';
import { WorstWindowMonitor } from './worst-window.ts';

const Column = {
  created: 0,
  dispatched: 1,
  succeeded: 2,
  failed: 3,
  dropped: 4,
  enforced: 5,
  configured: 6,
  inFlight: 7,
  slots: 8,
  createCeiling: 9,
  dispatchCeiling: 10,
  depth: 11,
  firstStatus: 12,
} as const;

function delayOf(histogram: Histogram): Delay {
  if (histogram.count < HALF_A_TASK) return null;
  return {
    mean: rounded(histogram.sum / histogram.count),
    p50: rounded(histogram.percentile(0.5)),
    p99: rounded(histogram.percentile(0.99)),
    max: rounded(histogram.max),
  };
}

/** Turns one queue entry's meter into its series, spans and totals. */
export class QueueRecorder {
  readonly meter: QueueMeter;
  readonly limits: LimitSpans;
  /** The end of the last tick. */
  private at = 0;
  private readonly track: Track;
  private readonly creations: RampMonitor;
  private readonly dispatches: RampMonitor;
  private readonly delay = new Histogram();
  private readonly operations = new BusiestMinuteMonitor();
  private readonly waits: WorstWindowMonitor;
  private readonly timesToSuccess: WorstWindowMonitor | undefined;
  private readonly delayP50: number[] = [];
  private readonly delayP99: number[] = [];
  private createdAtOnce = 0;
  private peakDepth: number;
  private peakDepthAt = 0;
  private firstDropAt: number | undefined;
  private lastDropAt: number | undefined;
  private lostAtLastDrop = 0;

  constructor(
    readonly queue: QueueModel,
    private readonly grid: Grid,
    timesSuccess: boolean,
    private readonly family: FamilyRecorder | undefined,
  ) {
    this.meter = new QueueMeter(queue.count, queue.lanes.length);
    this.meter.backlog = this.peakDepth = queue.backlog;
    this.waits = new WorstWindowMonitor(this.meter.firstDelay);
    if (timesSuccess) this.meter.timeToSuccess = new Histogram();
    this.timesToSuccess = this.meter.timeToSuccess && new WorstWindowMonitor(this.meter.timeToSuccess);
    this.limits = new LimitSpans(this.meter, queue.lanes);
    this.track = new Track(
      grid,
      Array.from({ length: Column.firstStatus }, (_, column) => (column === Column.depth ? queue.backlog : 0)),
      Column.depth,
    );
    this.creations = new RampMonitor(queue.before.created);
    this.dispatches = new RampMonitor(queue.before.dispatched);
  }

  /** False while a long tick would smear a ceiling of 500/50/5 that is still to move. */
  get ceilingsHold(): boolean {
    return this.creations.ceilingHolds && this.dispatches.ceilingHolds;
  }

  /** When the minutes and the point that are now open end. */
  get closings(): number[] {
    return [this.operations.nextAt, this.waits.nextAt, this.track.nextAt];
  }

  tick(to: number, last: boolean): void {
    const { meter, at: from } = this;
    this.at = to;
    const { before, after: row } = this.track;
    const created = meter.created - before[Column.created]!;
    const dispatched = meter.dispatched - before[Column.dispatched]!;
    const atOnce = meter.createdAtOnce - this.createdAtOnce;
    this.createdAtOnce = meter.createdAtOnce;
    pushCounts(this.creations, created, atOnce, to - from);
    pushCounts(this.dispatches, dispatched, 0, to - from);
    this.family?.add(from, to, { created, atOnce, dispatched });

    const depth = Math.max(0, meter.depth);
    row[Column.created] = meter.created;
    row[Column.dispatched] = meter.dispatched;
    row[Column.succeeded] = meter.succeeded;
    row[Column.failed] = meter.failed;
    row[Column.dropped] = meter.droppedTotal;
    row[Column.enforced] = meter.enforced.areaUntil(to);
    row[Column.configured] = meter.configured.areaUntil(to);
    row[Column.inFlight] = meter.inFlight.areaUntil(to);
    row[Column.slots] = meter.slots.areaUntil(to);
    row[Column.createCeiling] = this.creations.ceilingArea;
    row[Column.dispatchCeiling] = this.dispatches.ceilingArea;
    row[Column.depth] = depth;
    for (let i = 0; i < meter.failures.length; i++) row[Column.firstStatus + i] = meter.failures[i]!;

    if (depth > this.peakDepth) {
      this.peakDepth = depth;
      this.peakDepthAt = to;
    }
    const lost = meter.dropped.retries + meter.dropped.retention;
    if (lost - this.lostAtLastDrop >= HALF_A_TASK) {
      this.lostAtLastDrop = lost;
      this.firstDropAt ??= from;
      this.lastDropAt = to;
    }
    this.operations.tick(to, meter.created, meter.dispatched);
    this.waits.tick(to, last);
    this.timesToSuccess?.tick(to, last);
    const points = this.track.commit(from, to);
    if (points) this.closeDelays(points);
  }

  private closeDelays(points: number): void {
    const recent = this.meter.delay;
    const [p50, p99] = [rounded(recent.percentile(0.5)), rounded(recent.percentile(0.99))];
    for (let i = 0; i < points; i++) {
      this.delayP50.push(p50);
      this.delayP99.push(p99);
    }
    recent.drainInto(this.delay);
  }

  read(): QueueRecording {
    const { meter, queue, track } = this;
    meter.delay.drainInto(this.delay);
    const { totals, droppedBy } = totalsOf(meter);
    const series = this.seriesOf(track.series);
    const failedSeries = this.failuresOf(track.series);
    const sameStep = track.history === track.series;
    return {
      measured: {
        id: queue.id,
        count: queue.count,
        totals,
        droppedBy,
        finishedAt: totals.remaining ? null : rounded(meter.lastEndAt),
        peakDepth: Math.round(this.peakDepth),
        delay: delayOf(this.delay),
        firstDelay: delayOf(this.waits.whole),
        worstWait: this.waits.read(),
        worstTimeToSuccess: this.timesToSuccess?.read() ?? null,
        failedByStatus: Object.fromEntries(
          Object.keys(failedSeries).map((status) => [
            status,
            Math.round(meter.failures[meter.statuses.indexOf(Number(status))]!),
          ]),
        ),
        limitedBy: this.limits.read(),
        series: joined(series, { delayP50: this.delayP50.slice(), delayP99: this.delayP99.slice() }),
        failedSeries,
        ...(queue.producer && { producer: this.producerOf(queue.producer, series.created) }),
      },
      history: sameStep ? series : this.seriesOf(track.history),
      failedHistory: sameStep ? failedSeries : this.failuresOf(track.history),
      creations: rampRecord(this.creations),
      dispatches: rampRecord(this.dispatches),
      busiestMinute: this.operations.worst,
      started: this.waits.whole.count + meter.firstDelay.count,
      peakDepthAt: this.peakDepthAt,
      firstDropAt: this.firstDropAt,
      lastDropAt: this.lastDropAt,
      wentColdAt: meter.wentColdAt,
      cutAt: meter.cutAt,
    };
  }

  private seriesOf(sampler: Sampler): QueueRecording['history'] {
    const read = (name: keyof typeof Column): number[] => sampler.read(Column[name]);
    return {
      created: read('created'),
      dispatched: read('dispatched'),
      succeeded: read('succeeded'),
      failed: read('failed'),
      dropped: read('dropped'),
      enforced: read('enforced'),
      configured: read('configured'),
      depth: read('depth'),
      inFlight: read('inFlight'),
      slots: read('slots'),
      createCeiling: read('createCeiling'),
      dispatchCeiling: read('dispatchCeiling'),
    };
  }

  private failuresOf(sampler: Sampler): QueueResult['failedSeries'] {
    const { statuses, failures } = this.meter;
    return Object.fromEntries(
      statuses.flatMap((status, i) =>
        failures[i]! < HALF_A_TASK ? [] : [[status, sampler.read(Column.firstStatus + i)]],
      ),
    );
  }

  private producerOf(
    { lost, extraCalls }: { lost: number; extraCalls: RateSegment[] },
    created: number[],
  ): QueueResult['producer'] {
    const { step, duration } = this.grid;
    const callSeries = [...created];
    for (const { from, to, rate } of extraCalls) {
      for (let point = Math.floor(from / step); point * step < to && point < callSeries.length; point++) {
        const end = Math.min(duration, (point + 1) * step);
        callSeries[point]! += (rate * (Math.min(to, end) - Math.max(from, point * step))) / (end - point * step);
      }
    }
    const calls = extraCalls.reduce((sum, segment) => sum + segmentTasks(segment), this.meter.created);
    return { calls: Math.round(calls), lost: Math.round(lost), callSeries: callSeries.map(rounded) };
  }
}

import type { TargetModel } from '../model/model.ts';
import type { TargetResult } from '../result/schema.ts';
import { TargetMeter } from './meters.ts';
import { RampMonitor } from './ramp-monitor.ts';
import type { TargetRecording } from './recording.ts';
import { RefusalMonitor } from './refusal-monitor.ts';
import type { Sampler } from './sampler.ts';
import { type Grid, pushCounts, rampRecord, Track } from './track.ts';

const Column = { requests: 0, rejected: 1, ceiling: 2, busy: 3, waiting: 4, instances: 5 } as const;

function seriesOf(sampler: Sampler): TargetResult['series'] {
  const read = (name: keyof typeof Column): number[] => sampler.read(Column[name]);
  return {
    requests: read('requests'),
    rejected: read('rejected'),
    ceiling: read('ceiling'),
    busy: read('busy'),
    waiting: read('waiting'),
    instances: read('instances'),
  };
}

/** Turns one target's meter into its series and totals. */
export class TargetRecorder {
  readonly meter = new TargetMeter();
  readonly refusals: RefusalMonitor;
  private readonly track: Track;
  private readonly requests: RampMonitor;

  constructor(
    readonly target: TargetModel,
    grid: Grid,
    allowedShare: number,
  ) {
    this.refusals = new RefusalMonitor(allowedShare, grid.duration);
    this.track = new Track(
      grid,
      Object.values(Column).map(() => 0),
    );
    this.requests = new RampMonitor(target.before.requests);
  }

  get ceilingHolds(): boolean {
    return this.requests.ceilingHolds;
  }

  tick(from: number, to: number): void {
    const { meter } = this;
    const { before, after: row } = this.track;
    pushCounts(this.requests, meter.requests - before[Column.requests]!, 0, to - from);
    row[Column.requests] = meter.requests;
    row[Column.rejected] = meter.rejected;
    row[Column.ceiling] = this.requests.ceilingArea;
    row[Column.busy] = meter.busy.areaUntil(to);
    row[Column.waiting] = meter.waiting.areaUntil(to);
    row[Column.instances] = meter.instances.areaUntil(to);
    this.track.commit(from, to);
  }

  read(): TargetRecording {
    const { meter, track } = this;
    const series = seriesOf(track.series);
    return {
      measured: {
        id: this.target.id,
        requests: Math.round(meter.requests),
        rejected: Math.round(meter.rejected),
        duplicates: Math.round(meter.duplicates),
        series,
      },
      history: track.history === track.series ? series : seriesOf(track.history),
      requests: rampRecord(this.requests),
      worstRefusals: this.refusals.worst,
      overload: this.refusals.overload,
    };
  }
}

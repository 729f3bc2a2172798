import { firstWhere } from '../../base/search.ts';
import type { RateSegment } from '../../model/model.ts';
import { segmentTasks } from '../../model/sources.ts';

/** A rate over time, built in time order, that answers for any span in logarithmic time. */
export class Curve {
  readonly segments: RateSegment[] = [];
  private readonly tasksBefore: number[] = [];

  constructor(segments: RateSegment[] = []) {
    for (const segment of segments) this.append(segment);
  }

  get total(): number {
    return this.tasksBy(Number.POSITIVE_INFINITY);
  }

  append(segment: RateSegment): void {
    if (segment.to <= segment.from) return;
    this.tasksBefore.push(this.total);
    this.segments.push(segment);
  }

  mean(from: number, to: number): number {
    return (this.tasksBy(to) - this.tasksBy(from)) / (to - from);
  }

  private tasksBy(time: number): number {
    const index = firstWhere((n) => n > this.segments.length || (this.segments[n - 1]?.from ?? time) > time) - 2;
    const segment = this.segments[index];
    return segment ? (this.tasksBefore[index] ?? 0) + segmentTasks({ ...segment, to: Math.min(time, segment.to) }) : 0;
  }
}

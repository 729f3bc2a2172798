import { LIMIT_WINDOW } from './limit-spans.ts';
import type { QueueMeter, TargetMeter } from './meters.ts';
import type { QueueRecorder } from './queue-recorder.ts';
import type { TargetRecorder } from './target-recorder.ts';

/**
 * Records queue entries and targets that are played together. The driver adds to the meters as things happen and calls
 * `tick` at whole seconds, the last time at the plan's duration. Ticks of up to 5 s keep 500/50/5 exact enough while rates
 * change; they may be of any length while rates hold. Before a tick for which `closesWindow` is true, the driver reports
 * its limited seconds up to that moment.
 */
export class Recorder {
  readonly queues: QueueMeter[];
  readonly targets: TargetMeter[];
  now = 0;
  private windowEnd = LIMIT_WINDOW;

  constructor(
    readonly queueRecorders: QueueRecorder[],
    readonly targetRecorders: TargetRecorder[],
    private readonly duration: number,
  ) {
    this.queues = queueRecorders.map(({ meter }) => meter);
    this.targets = targetRecorders.map(({ meter }) => meter);
  }

  closesWindow(now: number): boolean {
    return now >= this.windowEnd || now >= this.duration;
  }

  /** `last` is for a live run that is stopped early. A driver that leaves entries out of `queues` ticks those itself. */
  tick(now: number, last = false, queues = this.queueRecorders): void {
    const from = this.now;
    this.now = now;
    for (const queue of queues) queue.tick(now, last || now >= this.duration);
    for (const target of this.targetRecorders) target.tick(from, now);
    if (!last && !this.closesWindow(now)) return;
    this.windowEnd = (Math.floor(now / LIMIT_WINDOW) + 1) * LIMIT_WINDOW;
    for (const queue of queues) queue.limits.close(now);
    for (const { refusals, meter } of this.targetRecorders) refusals.mark(now, meter.requests, meter.rejected);
  }
}

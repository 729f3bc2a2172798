import { planDuration } from '../base/duration.ts';
import { formatNumber } from '../base/format.ts';
import { InputError } from '../base/problem.ts';
import { LIMITS } from '../limits.ts';
import type { Model, Network } from '../model/model.ts';
import { limitOf } from '../objectives/monitor.ts';
import { type FamilyRecorder, familiesOf } from './family-recorder.ts';
import { QueueRecorder } from './queue-recorder.ts';
import { Recorder } from './recorder.ts';
import type { QueueRecording, Recording, TargetRecording } from './recording.ts';
import { stepFor } from './sampler.ts';
import { TargetRecorder } from './target-recorder.ts';
import type { Grid } from './track.ts';

const DEFAULT_POINTS = 600;

function gridOf({ duration, queues, targets }: Model, step: number | undefined): Grid {
  const mostPoints = LIMITS.resultPoints / (queues.length + targets.length);
  // Dozens of queues share a smaller allowance, so that their result is no slower to send and draw than a few's.
  const historyStep = stepFor(duration, Math.min(DEFAULT_POINTS, Math.max(60, mostPoints / 20)));
  if (step === undefined) return { duration, step: historyStep, historyStep };
  if (!Number.isInteger(step) || step < 1)
    throw new InputError(`The step must be a whole number of seconds, 1 or more; ${step} is not.`);
  if (duration / step > mostPoints) {
    throw new InputError(
      `A step of ${planDuration(step)} gives more than ${formatNumber(LIMITS.resultPoints)} points over all queues and targets. Use ${planDuration(Math.ceil(duration / mostPoints))} or more.`,
    );
  }
  return { duration, step, historyStep };
}

/** Gives every driver's run the same shape, whether it plays the whole model at once or one part after another. */
export class Tape {
  private readonly grid: Grid;
  private readonly families: FamilyRecorder[];
  private readonly familyOf: Map<number, FamilyRecorder>;
  private readonly queues: QueueRecording[];
  private readonly targets: TargetRecording[];
  private recorder: Recorder | undefined;

  constructor(
    private readonly model: Model,
    step?: number,
  ) {
    this.grid = gridOf(model, step);
    this.families = familiesOf(model);
    this.familyOf = new Map(this.families.flatMap((family) => family.queues.map((index) => [index, family] as const)));
    this.queues = new Array(model.queues.length);
    this.targets = new Array(model.targets.length);
  }

  /** Ends the part that was being recorded, and begins another at time 0. */
  record({ queues, targets }: Network = this.model): Recorder {
    const { grid } = this;
    const { objectives } = this.model.plan;
    const allowedShare = limitOf('maxRejectedShare', objectives) ?? 0;
    this.keep();
    this.recorder = new Recorder(
      queues.map((queue) => {
        const timed = limitOf('maxTimeToSuccessP99', objectives, queue.written.objectives) !== undefined;
        return new QueueRecorder(queue, grid, timed, this.familyOf.get(queue.index));
      }),
      targets.map((target) => new TargetRecorder(target, grid, allowedShare)),
      grid.duration,
    );
    return this.recorder;
  }

  /** What has been measured up to the last tick. A live run may call this at any time. */
  read(): Recording {
    this.keep();
    return {
      ...this.grid,
      duration: this.recorder?.now ?? 0,
      queues: [...this.queues],
      targets: [...this.targets],
      families: this.families.map((family) => family.read()),
    };
  }

  private keep(): void {
    for (const each of this.recorder?.queueRecorders ?? []) this.queues[each.queue.index] = each.read();
    for (const each of this.recorder?.targetRecorders ?? []) this.targets[each.target.index] = each.read();
  }
}

import { sumOf } from '../base/lists.ts';
import { Random } from '../base/random.ts';
import { islandsOf } from '../model/islands.ts';
import type { Model, Network, QueueModel } from '../model/model.ts';
import { fedQueues } from '../model/reach.ts';
import type { Driver, RunOptions } from '../record/driver.ts';
import type { Tape } from '../record/tape.ts';
import { IslandRun, type RunSetting } from './island-run.ts';
import { chainLoops, playingOrder } from './order.ts';
import { strideOf } from './pace.ts';

/** Steps times queue entries and targets between reports of progress. */
const REPORT_EVERY = 50_000;
/** A sampled run gives each queue of a group up to this size its own luck. In a larger one, luck averages out. */
const FEW_QUEUES = 4;

function settingOf(model: Model, { constants }: RunOptions, random: Random | undefined): RunSetting {
  const singly = ({ count }: QueueModel): boolean => !!random && !!constants && count <= FEW_QUEUES;
  const lanes = sumOf(model.queues, (queue) => (singly(queue) ? queue.count : queue.lanes.length));
  const stride = strideOf(model.duration, lanes);
  // Handlers create tasks at moments that the plan does not tell, so their queues stay awake.
  const fed = fedQueues(model);
  return {
    stride,
    constants,
    random,
    ranks: new Map(playingOrder(model).map((target, rank) => [target, rank])),
    loops: chainLoops(model),
    singly,
    mayRest: (queue) => stride.grid > 1 && !random && queue.lanes.length === 1 && !fed.has(queue.index),
  };
}

const sizeOf = ({ queues, targets }: Network): number => queues.length + targets.length;

/** Plays one island after another. Each takes only the short steps that it needs itself, and is soon let go. */
function play(model: Model, tape: Tape, options: RunOptions, random?: Random): void {
  const setting = settingOf(model, options, random);
  let played = 0;
  let unreported = 0;
  for (const island of islandsOf(model)) {
    const run = new IslandRun(island, tape.record(island), setting);
    const size = sizeOf(island);
    while (run.step.to < model.duration) {
      run.playStep();
      unreported += size;
      if (unreported < REPORT_EVERY) continue;
      unreported = 0;
      options.onProgress?.((played + (size * run.step.to) / model.duration) / sizeOf(model));
    }
    played += size;
  }
}

/** Plays what happens on average. */
export const runFlow: Driver = (model, tape, options) => play(model, tape, options);

/** Plays one draw, from the model's seed, of the arrivals, the refusals, the failures that each governor sees, and the drops. */
export const runDrawnFlow: Driver = (model, tape, options) => play(model, tape, options, new Random(model.seed));

import { formatNumber } from '../base/format.ts';
import { InputError } from '../base/problem.ts';
import { LIMITS } from '../limits.ts';
import type { Model } from '../model/model.ts';
import type { SimulateOptions } from './options.ts';
import { workloadOf } from './workload.ts';

/** About what the exact driver gets through, on three profiles, between two keystrokes. */
const ATTEMPTS_AT_ONCE = 300_000;
/** What the passing of time costs the exact driver, in attempts: per second of each entry and of each single queue. */
const ENTRY_SECOND = 0.5;
const QUEUE_SECOND = 0.05;

/** Picks the driver from the plan alone. Throws an InputError when the exact one is asked for more than its limit. */
export function chooseMethod(model: Model, asked: NonNullable<SimulateOptions['method']>): 'exact' | 'flow' {
  if (asked === 'flow') return asked;
  const { attempts, arrivals } = workloadOf(model);
  const work = Math.max(attempts, arrivals);
  if (asked === 'auto') {
    const entries = model.queues.length + model.targets.length;
    const queues = model.queues.reduce((sum, { count }) => sum + count, 0);
    const idling = model.duration * (entries * ENTRY_SECOND + queues * QUEUE_SECOND);
    return work + idling <= ATTEMPTS_AT_ONCE ? 'exact' : 'flow';
  }
  if (work <= LIMITS.exactAttempts) return asked;
  throw new InputError(
    `This plan makes about ${formatNumber(Number(work.toPrecision(2)))} ${attempts < arrivals ? 'tasks' : 'attempts'}, and the exact method follows at most ${formatNumber(LIMITS.exactAttempts)}. Use the flow method, whose cost does not depend on the number of tasks.`,
  );
}

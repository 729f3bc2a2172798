import { InputError } from '../base/problem.ts';
import { suggest } from '../base/suggest.ts';
import { queueNames } from '../plan/names.ts';
import type { Plan } from '../plan/schema.ts';
import { exportSteps } from './follow-up.ts';
import { subjectOf } from './reading.ts';
import type { DiagnoseRequest, Step } from './schema.ts';

export type QueueConfig = Pick<DiagnoseRequest, 'queue' | 'project' | 'location'>;

/** The names of a plan's real queues, those of groups included. */
export const realQueueNames = (plan: Plan): string[] => plan.queues.flatMap((queue) => queueNames(plan, queue));

/** One real queue of a plan or an import. The name may be left out where there is only one. */
export function pickQueue(plan: Plan, name?: string): QueueConfig {
  const names = realQueueNames(plan);
  const id = name ?? (names.length === 1 ? names[0] : undefined);
  const entry = id && plan.queues.find((queue) => queueNames(plan, queue).includes(id));
  if (!id) {
    const some = names.slice(0, 10).join(', ') + (names.length > 10 ? ' and more' : '');
    throw new InputError(`The configuration has ${names.length} queues. Name one with --queue: ${some}.`);
  }
  if (!entry) throw new InputError(`The configuration has no queue "${id.slice(0, 100)}". ${suggest(id, names)}`);
  const { count, names: pattern, interleaves, backlog, ...queue } = entry;
  return { queue: { ...queue, id }, project: plan.project, location: queue.location ?? plan.location };
}

/** The commands that export a queue's four metrics and its log. */
export const exportCommands = (config: QueueConfig): Step[] => Object.values(exportSteps(subjectOf(config)));

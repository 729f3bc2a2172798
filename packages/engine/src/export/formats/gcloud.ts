import { hasRoute } from '../../plan/routing.ts';
import type { Plan, PlanQueue } from '../../plan/schema.ts';
import { createOrUpdate, queueSet } from '../commands/queue-commands.ts';
import { comment, script } from '../commands/shell.ts';
import { aboutQueues, apiWarnings, laterChanges } from '../warnings.ts';
import { type Document, titleOf } from './document.ts';

/** gcloud sends an empty path and query with any URI override that names none. */
export function emptyPathRisk({ httpTarget }: PlanQueue): boolean {
  const route = httpTarget?.uriOverride;
  return Boolean(
    route && route.uriOverrideEnforceMode !== 'IF_NOT_EXISTS' && !(route.pathOverride && route.queryOverride),
  );
}

export const EMPTY_PATH =
  "gcloud sends an empty path or query override where the route names none, and the API documents an empty one as removing the task's. Check where one task lands, or name both.";

export const placeWarnings = (plan: Plan, queues: readonly PlanQueue[]): string[] => [
  ...(plan.project ? [] : ["The plan names no project, so the commands use gcloud's current one."]),
  ...(plan.location || queues.every(({ location }) => location)
    ? []
    : ['The plan names no location. Set the variable LOCATION, or the commands refuse to run.']),
];

export function gcloudScript(plan: Plan, queues: readonly PlanQueue[]): Document {
  return {
    text: script(
      comment('Creates or updates the queues, as at time 0, of', titleOf(plan)),
      queues.map((queue) => createOrUpdate(queueSet(plan, queue), queue)),
    ),
    warnings: [
      ...placeWarnings(plan, queues),
      'On a queue that exists, limits and retry settings that the plan leaves out return to their defaults, and the queue is paused or resumed as the plan starts it. Routing, credentials and logging that the plan leaves out stay.',
      ...aboutQueues(
        queues,
        (queue) => hasRoute(queue) && queue.start !== 'paused',
        'if the queue runs on another route now, pause it first and resume it a minute after the update.',
      ),
      ...aboutQueues(queues, emptyPathRisk, EMPTY_PATH),
      ...apiWarnings(plan, queues),
      ...laterChanges(plan),
    ],
  };
}

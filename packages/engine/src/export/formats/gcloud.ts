import { hasRoute } from '../../plan/routing.ts';
import type { Plan, PlanQueue } from '../../plan/schema.ts';
import { createOrUpdate, queueSet } from '../commands/queue-commands.ts';
import { clearedBy, startFlags } from '../commands/queue-flags.ts';
import { comment, script } from '../commands/shell.ts';
import {
  aboutQueues,
  apiWarnings,
  assumedSettings,
  BUCKET_DISCARDED,
  EMPTY_PATH,
  emptyPathRisk,
  laterChanges,
  placeWarnings,
} from '../warnings.ts';
import { type Document, titleOf } from './document.ts';

/** What the script does to queues that exist. It opens with these too, since a file outlives what was printed beside it. */
function overwriteWarnings(queues: readonly PlanQueue[], exact: boolean): string[] {
  return [
    ...aboutQueues(
      queues,
      (queue) => clearedBy(startFlags(queue, exact)).join(', '),
      'on a queue that exists, these settings return to their defaults, since the plan leaves them out.',
    ),
    `A queue that exists is resumed, unless the plan starts it paused. ${BUCKET_DISCARDED}${exact ? '' : ' Routing, credentials and logging that the plan leaves out stay.'}`,
  ];
}

export function gcloudScript(plan: Plan, queues: readonly PlanQueue[], exact = false): Document {
  const overwrites = overwriteWarnings(queues, exact);
  const heading = [
    comment('Creates or updates the queues, as at time 0, of', titleOf(plan)),
    ...overwrites.map((warning) => comment('WARNING:', warning)),
  ];
  return {
    text: script(
      heading.join('\n'),
      queues.map((queue) => createOrUpdate(queueSet(plan, queue), queue, startFlags(queue, exact))),
    ),
    warnings: [
      ...overwrites,
      ...aboutQueues(
        queues,
        (queue) => !exact && assumedSettings(queue),
        'what the plan leaves out stays as it is on a queue in use, but the verdict assumes these defaults.',
      ),
      ...placeWarnings(plan, queues),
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

import { planDuration, seconds } from '../../base/duration.ts';
import { formatCount, formatDuration, formatNumber } from '../../base/format.ts';
import { hasRoute } from '../../plan/routing.ts';
import type { Plan, PlanQueue, PlanTarget } from '../../plan/schema.ts';
import { chained, createOrUpdate, listQueues, onEveryQueue, queueSet } from '../commands/queue-commands.ts';
import { clearedBy, startFlags } from '../commands/queue-flags.ts';
import { setTraffic, updateService } from '../commands/service-commands.ts';
import { flag } from '../commands/shell.ts';
import { splitsOf } from '../splits.ts';
import { assumedSettings, hasToken, lostBurst, QUEUE_YAML_PAUSES } from '../warnings.ts';
import { backupFile, queueLabel } from './queue-steps.ts';
import { routeNotes } from './route-notes.ts';
import type { Action, Draft } from './schema.ts';
import { CLOUD_RUN_NOTE } from './target-steps.ts';

type Step = Omit<Draft, 'kind' | 'at'>;

/** What one run of gcloud takes, about. */
const CALL_SECONDS = 2;
const CALLS_PER_QUEUE = 3;

function queueStep(plan: Plan, queue: PlanQueue): Step {
  const set = queueSet(plan, queue);
  const takes = set.names.length * CALLS_PER_QUEUE * CALL_SECONDS;
  const burst = lostBurst(queue);
  const { start = 'cold', backlog, dispatchDeadline } = queue;
  const backup = backupFile(queue);
  const flags = startFlags(queue);
  const cleared = clearedBy(flags);
  const assumed = assumedSettings(queue);
  return {
    title: `Create or update ${queueLabel(queue, set.names)}${start === 'paused' ? ', paused' : ''}`,
    command: createOrUpdate(set, queue, flags, chained),
    notes: [
      ...(cleared.length
        ? [`On a queue that exists, what the plan leaves out returns to its default: ${cleared.join(', ')}.`]
        : []),
      ...(assumed
        ? [
            `Other settings stay as they are, but the verdict assumes ${assumed}. If ${backup} shows otherwise, put that in the plan first.`,
          ]
        : []),
      ...(burst
        ? [
            `gcloud cannot set the burst size (${burst}), and the verdict rests on it. Deploy the queue.yaml export after this step. ${QUEUE_YAML_PAUSES}`,
          ]
        : []),
      ...(takes > 120 ? [`Allow about ${formatDuration(Math.ceil(takes / 60) * 60)} for the loop.`] : []),
      ...(start === 'warm' ? ['The plan takes this to be warm: already dispatching, not newly created or idle.'] : []),
      ...(start === 'cold' ? ['A new queue may need a minute before it accepts tasks.'] : []),
      ...(backlog ? [`The plan starts with ${formatCount(backlog, 'task')} waiting.`] : []),
      ...(backlog && start !== 'paused'
        ? ['This resumes the queue if it is paused, so then run it at the start itself.']
        : []),
      ...(dispatchDeadline === undefined
        ? []
        : [`In the producer, give tasks a dispatch deadline of ${planDuration(seconds(dispatchDeadline))}.`]),
      ...(hasRoute(queue) || hasToken(queue) ? routeNotes(plan, {}, queue) : []),
      ...(hasRoute(queue) && start !== 'paused'
        ? ['If the queue runs on another route now, pause it first and resume it a minute after the update.']
        : []),
    ],
    stopIf: ['Any command fails.'],
    undo: {
      text: `Write the commands that restore the record, then read and run them. An empty record means that the queue is new. Do not delete it: its name would be blocked for days.`,
      command: `rampwise import ${backup} | rampwise export - --to gcloud --exact >restore-${queue.id}.sh`,
    },
  };
}

function instanceStep(plan: Plan, target: PlanTarget): Step[] {
  const { capacity, id } = target;
  if (capacity?.kind !== 'autoscaled' || !capacity.minInstances) return [];
  const onCloudRun = target.platform !== 'appEngine';
  const setMinimum = (value: number | string): string | undefined =>
    onCloudRun ? updateService(plan, target, [flag('min', value)]) : undefined;
  return [
    {
      title: `Keep ${formatCount(capacity.minInstances, 'instance')} of ${id} running`,
      command: setMinimum(capacity.minInstances),
      notes: [
        onCloudRun
          ? CLOUD_RUN_NOTE
          : `Deploy it with min_instances: ${capacity.minInstances} under automatic_scaling in app.yaml.`,
        `The plan also counts on up to ${formatCount(capacity.maxInstances, 'instance')} of ${formatNumber(capacity.concurrencyPerInstance)} requests each. Check that the service allows them.`,
      ],
      stopIf: [`The instances are not up after ${formatDuration(Math.max(60, 2 * seconds(capacity.startup)))}.`],
      undo: { text: 'Remove the minimum, or set the one that the service had.', command: setMinimum('default') },
    },
  ];
}

/** What comes before the start: a record of the queues as they are, the queues as at time 0, and instances. */
export function preparation(plan: Plan): Draft[] {
  const record: Step = {
    title: 'Record the queues as they are',
    command: plan.queues.map((queue) => `${listQueues(queueSet(plan, queue))} >${backupFile(queue)}`).join('\n'),
    notes: ['Run this once only: a second run would overwrite the record with the new settings.'],
    stopIf: ['A command fails, or the record of a queue that exists is empty or names another project.'],
  };
  return [
    record,
    ...plan.queues.map((queue) => queueStep(plan, queue)),
    ...plan.targets.flatMap((target) => instanceStep(plan, target)),
  ].map((step) => ({ ...step, kind: 'prepare', at: 0 }));
}

/** Pauses the queues that feed others first, so that nothing more is fanned out meanwhile. */
export function stopEverything(plan: Plan): Action[] {
  const injectors = new Set(plan.targets.filter(({ enqueues }) => enqueues?.length).map(({ id }) => id));
  const queues = plan.queues.toSorted((a, b) => Number(injectors.has(b.target)) - Number(injectors.has(a.target)));
  return [
    {
      text: 'Pause every queue of the plan. No task is lost, but new ones pile up until you stop the producer, and the queues restart cold.',
      command: queues.map((queue) => onEveryQueue(queueSet(plan, queue), 'pause')).join('\n'),
    },
    ...splitsOf(plan).map((split) => ({
      text: `Send all traffic back to ${split.oldVersion ?? 'the old version'}. Tasks already in ${split.queue} stay there.`,
      command: setTraffic(plan, split, 0),
    })),
  ];
}

import { seconds } from '../../base/duration.ts';
import { formatCount, formatDuration, formatMoment, formatNumber, formatRate, formatShare } from '../../base/format.ts';
import type { Moment } from '../../model/timeline.ts';
import type { Plan, PlanTarget, PlanTargetSettings } from '../../plan/schema.ts';
import { ASSUMED, latencyOf } from '../../plan/settings.ts';
import { meanLatency } from '../../policy/latency.ts';
import { updateService } from '../commands/service-commands.ts';
import { flag } from '../commands/shell.ts';
import { listed } from '../plain-text.ts';
import { planNote } from './queue-steps.ts';
import type { Draft } from './schema.ts';

type Update = Extract<Moment, { kind: 'updateTarget' }>;
type Capacity = NonNullable<PlanTarget['capacity']>;

const UNLIMITED: Capacity = { kind: 'unlimited' };
/** `--min` is the service's own, and so deploys no new revision. */
const SCALING_FLAGS = {
  minInstances: 'min',
  maxInstances: 'max-instances',
  concurrencyPerInstance: 'concurrency',
} as const;

export const CLOUD_RUN_NOTE =
  'The command takes the target for the Cloud Run service of that name. Minimum instances are billed while idle.';

/** What a capacity admits, and how to say it. Only amounts of one kind compare. */
function sizeOf(capacity: Capacity = UNLIMITED): { amount: number; text: string } {
  switch (capacity.kind) {
    case 'unlimited':
      return { amount: Number.POSITIVE_INFINITY, text: 'no limit on its capacity' };
    case 'concurrency':
      return { amount: capacity.limit, text: `${formatCount(capacity.limit, 'request')} at once` };
    case 'pool':
      return { amount: capacity.workers, text: formatCount(capacity.workers, 'worker') };
    case 'quota': {
      const per = seconds(capacity.per);
      return {
        amount: capacity.requests / per,
        text: `a quota of ${formatNumber(capacity.requests)} per ${formatDuration(per)}`,
      };
    }
    case 'autoscaled': {
      const { minInstances, maxInstances, concurrencyPerInstance } = capacity;
      return {
        amount: maxInstances * concurrencyPerInstance,
        text: `${formatNumber(minInstances)} to ${formatCount(maxInstances, 'instance')} of ${formatCount(concurrencyPerInstance, 'request')} each`,
      };
    }
  }
}

function describe(keys: string[], target: PlanTarget): string {
  const {
    errorRate = 0,
    errorStatus = ASSUMED.errorStatus,
    poisonRate = 0,
    timeout,
    calls = [],
    enqueues = [],
  } = target;
  const errors = errorRate ? `${formatShare(errorRate)} of attempts failing with ${errorStatus}` : 'no errors';
  const phrases: Record<keyof PlanTargetSettings, string> = {
    latency: `a mean latency of ${formatDuration(meanLatency(latencyOf(target)))}`,
    timeout: timeout === undefined ? 'no timeout' : `a timeout of ${formatDuration(seconds(timeout))}`,
    errorRate: errors,
    errorStatus: errors,
    poisonRate: `${formatShare(poisonRate)} of tasks failing for good`,
    capacity: sizeOf(target.capacity).text,
    calls:
      listed(calls.map((call) => `${formatCount(call.perRequest, 'call')} to ${call.target} per request`)) ||
      'no calls',
    enqueues:
      listed(enqueues.map((each) => `${formatCount(each.perTask, 'task')} created in ${each.queue} per run`)) ||
      'no tasks created',
  };
  const changed = Object.entries(phrases).flatMap(([key, phrase]) => (keys.includes(key) ? [phrase] : []));
  return listed([...new Set(changed)], changed.length) || 'no change';
}

function scalingCommand(plan: Plan, { capacity: from }: PlanTarget, to: PlanTarget): string | undefined {
  const { capacity } = to;
  if (from?.kind !== 'autoscaled' || capacity?.kind !== 'autoscaled' || to.platform === 'appEngine') return undefined;
  const flags = (['minInstances', 'maxInstances', 'concurrencyPerInstance'] as const).flatMap((field) =>
    from[field] === capacity[field] ? [] : [flag(SCALING_FLAGS[field], capacity[field])],
  );
  return flags.length ? updateService(plan, to, flags) : undefined;
}

/** An operator releases new fan-out, sets a timeout, adds capacity and moves the minimum. The rest befalls a target. */
function isDeliberate({ before, after }: Update, keys: string[]): boolean {
  if (keys.some((key) => ['calls', 'enqueues', 'timeout'].includes(key))) return true;
  const [from, to] = [before.capacity, after.capacity];
  if (from?.kind === 'autoscaled' && to?.kind === 'autoscaled' && from.minInstances !== to.minInstances)
    return sizeOf(to).amount >= sizeOf(from).amount;
  return sizeOf(to).amount > sizeOf(from).amount;
}

/** The queues whose tasks reach a target, directly or through the targets that call it. */
function queuesReaching(plan: Plan, target: string): string[] {
  const reached = new Set([target]);
  for (const id of reached)
    for (const caller of plan.targets) if (caller.calls?.some((call) => call.target === id)) reached.add(caller.id);
  return plan.queues.filter((queue) => reached.has(queue.target)).map(({ id }) => id);
}

const WHAT_IF = 'Nothing to do: the plan supposes this, and the readings from here on include its effect.';

export function targetSteps(plan: Plan, timeline: Moment[]): Draft[] {
  const deliberate = new Set<number>();
  return timeline.flatMap((moment): Draft[] => {
    const event = plan.events?.[moment.event];
    if (moment.kind !== 'updateTarget' || event?.kind !== 'updateTarget') return [];
    const { at, before, after, restores } = moment;
    const keys = Object.keys(event.set);
    if (!restores && isDeliberate(moment, keys)) deliberate.add(moment.event);
    if (!deliberate.has(moment.event)) {
      const until = event.until === undefined ? '' : `, until ${formatMoment(seconds(event.until))}`;
      const title = `Suppose that ${after.id} has ${describe(keys, after)}${until}`;
      return restores ? [] : [{ kind: 'what-if', at, title, notes: [...planNote(plan, moment), WHAT_IF] }];
    }
    const command = scalingCommand(plan, before, after);
    const deploys = command && /--(max-instances|concurrency)=/.test(command);
    return [
      {
        kind: 'target',
        at,
        title: `${restores ? 'Return' : 'Change'} ${after.id} to ${describe(keys, after)}`,
        command,
        notes: [
          ...planNote(plan, moment),
          command ? CLOUD_RUN_NOTE : "Make this change in the target's own deployment.",
          ...(deploys
            ? [
                'A new maximum or concurrency deploys a new revision, which gets no traffic while that is split between named revisions.',
              ]
            : []),
        ],
        undo: { text: `Return it to ${describe(keys, before)}.`, command: scalingCommand(plan, after, before) },
        queues: queuesReaching(plan, after.id),
      },
    ];
  });
}

export function createErrorSteps(plan: Plan): Draft[] {
  return (plan.events ?? []).flatMap((event, index): Draft[] => {
    if (event.kind !== 'createErrors') return [];
    const faults = [
      ...(event.errorRate === undefined ? [] : [`for ${formatShare(event.errorRate)} of calls`]),
      ...(event.acceptRate === undefined ? [] : [`beyond ${formatRate(event.acceptRate)}`]),
    ];
    return [
      {
        kind: 'what-if',
        at: seconds(event.at),
        title: `Suppose that CreateTask on ${event.queue} fails ${listed(faults)}, until ${formatMoment(seconds(event.until))}`,
        notes: [...planNote(plan, { event: index, restores: false }), WHAT_IF],
      },
    ];
  });
}

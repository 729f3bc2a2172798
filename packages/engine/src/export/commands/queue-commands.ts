import { quote } from 'shlex';
import { queueNames } from '../../plan/names.ts';
import type { Plan, PlanQueue } from '../../plan/schema.ts';
import { namePattern, nameSequence } from '../name-sequence.ts';
import { changeFlags } from './queue-flags.ts';
import { flag, indent, locationFlag, placeholder, projectFlags, wrap } from './shell.ts';

/** Real queues that a command treats alike. */
export interface QueueSet {
  names: string[];
  project: string | undefined;
  location: string | undefined;
}

type Verb = 'create' | 'update' | 'describe' | 'pause' | 'resume' | 'purge';
/** Spells a command on whichever queue a loop has reached. */
type Gcloud = (verb: Verb, flags?: string[]) => string;

/** gcloud takes a second or two per queue, so a timed step on more queues than this runs so many at once. */
const PARALLEL_CALLS = 16;

export const queueSet = (plan: Plan, queue: PlanQueue): QueueSet => ({
  names: queueNames(plan, queue),
  project: plan.project,
  location: queue.location || plan.location,
});

const placeFlags = (set: QueueSet): string[] => [...projectFlags(set), locationFlag('location', set.location)];
const readsAsFlag = ({ names }: QueueSet): boolean => names.some((name) => name.startsWith('-'));

/** seq rather than {0000..0011}, whose zeros the bash of macOS drops. */
function seqCommand(names: string[]): string | undefined {
  const sequence = nameSequence(names);
  if (!sequence) return undefined;
  const { prefix, digits, suffix, first, stride, last } = sequence;
  return `seq -f '${prefix}%0${digits}.0f${suffix}' ${first} ${stride > 1 ? `${stride} ` : ''}${last}`;
}

/** The body once for a single queue, or a loop over the names. */
export function forEachQueue(set: QueueSet, body: (gcloud: Gcloud) => string[]): string {
  const { names, project, location } = set;
  const parent = readsAsFlag(set)
    ? `projects/${project ? quote(project) : placeholder('PROJECT')}/locations/${location ? quote(location) : placeholder('LOCATION')}/queues/`
    : '';
  const on = (name: string): string =>
    body((verb, flags = []) => wrap(['gcloud tasks queues', verb, parent + name, ...placeFlags(set), ...flags])).join(
      '\n',
    );
  if (names.length === 1) return on(names.join());
  const seq = seqCommand(names);
  return `${wrap(['for queue in', ...(seq ? [`$(${seq})`] : names)])}; do\n${indent(on('"$queue"'))}\ndone`;
}

/** Whether `onEveryQueue` goes through xargs, which leaves gcloud no terminal to ask on. */
export const runsInParallel = (set: QueueSet): boolean => set.names.length > PARALLEL_CALLS && !readsAsFlag(set);

/** One command on every queue of a set, quickly enough to count as one instant of a plan. */
export function onEveryQueue(set: QueueSet, verb: Verb, flags: string[] = []): string {
  if (!runsInParallel(set)) return forEachQueue(set, (gcloud) => [gcloud(verb, flags)]);
  const source = seqCommand(set.names) ?? wrap(["printf '%s\\n'", ...set.names]);
  const call = wrap([`xargs -n 1 -P ${PARALLEL_CALLS} gcloud tasks queues`, verb, ...placeFlags(set), ...flags]);
  return `${source} |\n${indent(call)}`;
}

/** For commands that are pasted, where no `set -e` keeps the next from running after one that failed. */
export const chained = (commands: string[]): string[] => [commands.join(' &&\n')];

/** Brings queues to their state at time 0, whether or not they exist. Those that do are updated with `flags`. */
export function createOrUpdate(
  set: QueueSet,
  queue: PlanQueue,
  flags: string[],
  join = (commands: string[]): string[] => commands,
): string {
  const paused = queue.start === 'paused';
  const { appEngineRoutingOverride, ...withoutAppEngine } = queue;
  return forEachQueue(set, (gcloud) => {
    const update = flags.length ? [gcloud('update', flags)] : [];
    // `create` refuses both kinds of routing together; `update` does not.
    const create =
      appEngineRoutingOverride && queue.httpTarget
        ? [gcloud('create', changeFlags({}, withoutAppEngine)), ...update]
        : [gcloud('create', changeFlags({}, queue))];
    return [
      `if ${gcloud('describe')} >/dev/null 2>&1; then`,
      ...join(paused ? [gcloud('pause'), ...update] : [...update, gcloud('resume')]).map(indent),
      'else',
      ...join(paused ? [...create, gcloud('pause')] : create).map(indent),
      'fi',
    ];
  });
}

/** Prints the settings of those of the queues that exist. */
export function listQueues(set: QueueSet): string {
  const filter = flag('filter', `name~"(^|/)${namePattern(set.names)}$"`);
  return wrap(['gcloud tasks queues list', ...placeFlags(set), filter, '--format=yaml']);
}

import { formatMoment, formatNumber, formatRate, formatShare } from '../../base/format.ts';
import { entry, highest } from '../../base/lists.ts';
import { METRICS } from '../../formulas/monitoring.ts';
import { feedersOf } from '../../model/reach.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import type { Breach } from '../../record/ramp-monitor.ts';
import type { FamilyRecording } from '../../record/recording.ts';
import type { Finding } from '../../result/schema.ts';
import { causeAt, type QueueRun, type Run, type Span, type TargetRun } from '../run.ts';
import { confirmCreations, during, sentences, tasks } from '../wording.ts';
import { culpritOf, paceCreations } from './pace-creations.ts';
import { stepDispatches } from './step-dispatches.ts';

/** All the breaches of one stream of counts, as one. */
interface Breaches {
  from: number;
  to: number;
  first: Breach;
  worst: Breach;
  spans: Span[];
}

function gather(breaches: Breach[]): Breaches | undefined {
  const [first, last] = [breaches[0], breaches.at(-1)];
  const worst = highest(breaches, ({ rate, ceiling }) => rate / ceiling);
  const spans = breaches.map(({ from, to }) => ({ from, to }));
  return first && last && worst && { from: first.from, to: last.to, first, worst, spans };
}

const headline = (who: string, { worst }: Breaches): string =>
  `${who} reach ${formatRate(worst.rate)} at ${formatMoment(worst.worstAt)}, where 500/50/5 allows ${formatRate(worst.ceiling)}.`;

function common(breaches: Breaches): Pick<Finding, 'severity' | 'from' | 'to' | 'spans' | 'arithmetic'> {
  const { from, to, worst, spans } = breaches;
  const factor = 1 + RAMP_RULE.growth;
  const basis =
    worst.ceiling > RAMP_RULE.startRate * 1.001
      ? `${factor} × the ${formatRate(worst.ceiling / factor)} of five minutes before = ${formatRate(worst.ceiling)}`
      : `${formatRate(worst.ceiling)} to start with`;
  return {
    severity: 'error',
    from,
    to,
    spans,
    arithmetic: `Allowed: ${basis}. The one-minute mean is ${formatShare(worst.rate / worst.ceiling - 1)} over that at worst, and is over it ${spans.length > 1 ? `${spans.length} times ` : ''}${during(breaches)}.`,
  };
}

const GROWTH_READING = `the one-minute rate is over ${formatRate(RAMP_RULE.startRate)}, and more than ${formatShare(RAMP_RULE.growth)} above that of five minutes before.`;
const confirmDispatches = { metric: METRICS.attempts, reading: `Summed over the queues, ${GROWTH_READING}` };

/** True where creations break the rule first. Pacing them is then the cure, and holding dispatches back is not. */
const followCreations = (run: Run, queues: QueueRun[], { first }: Breaches): boolean =>
  [
    ...queues.filter(({ written }) => !written.interleaves),
    ...run.families.filter((family) => queues.some(({ index }) => family.queues.includes(index))),
  ].some(({ creations }) =>
    creations.breaches.some(({ from, to }) => from <= first.to && to > first.from - RAMP_RULE.everySeconds),
  );

function whyDispatchesSurge(run: Run, queues: QueueRun[], breaches: Breaches): string | undefined {
  const { first } = breaches;
  if (followCreations(run, queues, breaches)) return 'They follow the creations, so pace those first.';
  const recent = (at: number): boolean => at <= first.from && at > first.from - 2 * RAMP_RULE.everySeconds;
  const resume = queues.flatMap(({ changes }) => changes).findLast(({ kind, at }) => kind === 'resume' && recent(at));
  if (resume) return `The backlog is let go by the resume at ${formatMoment(resume.at)}.`;
  const due = queues.flatMap(({ sources }) => sources).find(({ dueAt }) => dueAt > 0 && recent(dueAt));
  if (due) return `A batch falls due all at once at ${formatMoment(due.dueAt)}.`;
  const delayed = queues.some(
    ({ model, sources }) =>
      model.before.created > 0 && sources.some(({ scheduleDelay }) => scheduleDelay > 0 && recent(scheduleDelay)),
  );
  if (delayed)
    return 'The run starts with no task scheduled ahead, so this is no surge if that traffic was already flowing: check it without its scheduleDelay.';
  if (queues.some(({ model }) => model.backlog > 0)) return 'The backlog goes out as fast as the limits let it.';
  const throttled = queues
    .flatMap(({ measured }) => measured.limitedBy)
    .filter(({ cause, from }) => (cause === 'cold-ramp' || cause === 'congestion') && from <= breaches.worst.worstAt);
  const latest = highest(throttled, ({ from }) => from)?.cause;
  if (latest === 'congestion')
    return 'Creations keep to the rule, but errors slow the dispatches, which then catch up faster than it allows.';
  if (latest === 'cold-ramp')
    return 'Creations keep to the rule, but dispatches start late, in the cold ramp, and then catch up faster than it allows.';
  return queues.some(({ measured }) => causeAt(measured, first.from) !== 'demand')
    ? 'Creations keep to the rule; a backlog does not.'
    : undefined;
}

function queueBreaches(
  run: Run,
  queues: QueueRun[],
  records: Pick<FamilyRecording, 'creations' | 'dispatches'>,
  name: string,
): Finding[] {
  const findings: Finding[] = [];
  const creations = gather(records.creations.breaches);
  const dispatches = gather(records.dispatches.breaches);
  const lead = entry(queues, 0);
  const about = { rule: 'ramp-queue', subject: lead.id, queues: queues.map(({ id }) => id) };
  if (creations) {
    const culprit = culpritOf(queues, creations.first);
    findings.push({
      ...about,
      ...common(creations),
      message: `${headline(`Creations in ${name}`, creations)} Google warns of slower and failing CreateTask calls, but gives no figures.`,
      confirm: confirmCreations(GROWTH_READING),
      field: culprit ? `traffic[${culprit.traffic}]` : lead.path,
      fix: culprit && paceCreations(run, culprit),
    });
  }
  if (dispatches) {
    const follows = followCreations(run, queues, dispatches);
    findings.push({
      ...about,
      ...common(dispatches),
      message: sentences(
        headline(`Dispatches from ${name}`, dispatches),
        whyDispatchesSurge(run, queues, dispatches),
        !follows && 'Start with a lower maxDispatchesPerSecond and raise it in steps.',
      ),
      confirm: confirmDispatches,
      field: `${lead.path}.rateLimits.maxDispatchesPerSecond`,
      fix: follows
        ? undefined
        : stepDispatches(
            run,
            queues.map((queue) => ({ queue, calls: 1 })),
            dispatches.first,
          ),
    });
  }
  return findings;
}

/** Interleaved queues are exempt: they have limits of their own. */
export const rampOfQueue = (run: Run, queue: QueueRun): Finding[] =>
  queue.written.interleaves ? [] : queueBreaches(run, [queue], queue, queue.name);

/** Neighbours by name, where together they break the rule in a way that none does alone. */
export function rampOfFamily(run: Run, family: FamilyRecording): Finding[] {
  const queues = family.queues.map((index) => entry(run.queues, index));
  const unlessOwn = (kind: 'creations' | 'dispatches'): FamilyRecording['creations'] =>
    queues.some((queue) => queue[kind].breaches.length) ? { ...family[kind], breaches: [] } : family[kind];
  const records = { creations: unlessOwn('creations'), dispatches: unlessOwn('dispatches') };
  return queueBreaches(run, queues, records, `the queues named "${family.prefix}" and a number, taken together,`);
}

export function rampOfTarget(run: Run, target: TargetRun): Finding[] {
  const breaches = gather(target.requests.breaches);
  if (!breaches) return [];
  const feeders = feedersOf(run, target, breaches.worst.worstAt);
  const queues = feeders.map(({ queue }) => queue);
  const fanOut = highest(feeders, ({ calls }) => calls);
  const lead = fanOut?.queue;
  return [
    {
      rule: 'ramp-target',
      subject: target.id,
      ...common(breaches),
      message: sentences(
        headline(`Requests to ${target.name}`, breaches),
        fanOut && fanOut.calls > 1
          ? `Each attempt of ${fanOut.queue.name} makes ${formatNumber(fanOut.calls)} of them.`
          : whyDispatchesSurge(run, queues, breaches),
        'The target, and what it depends on, may not scale that fast.',
      ),
      confirm: {
        ...confirmDispatches,
        reading: `${confirmDispatches.reading} The target's own request count shows the same.`,
      },
      field: lead ? `${lead.path}.rateLimits.maxDispatchesPerSecond` : target.path,
      fix: followCreations(run, queues, breaches) ? undefined : stepDispatches(run, feeders, breaches.first),
    },
  ];
}

/** A single second far over the ceiling, which a one-minute mean hides. */
export function creationSpike(run: Run, queue: QueueRun): Finding[] {
  const spikes = gather(queue.creations.spikes);
  if (!spikes || queue.creations.breaches.length || queue.written.interleaves) return [];
  const { worst, from, to, spans } = spikes;
  const culprit = culpritOf([queue], worst);
  return [
    {
      rule: 'creation-spike',
      severity: 'warning',
      subject: queue.id,
      from,
      to,
      message: sentences(
        `${tasks(worst.rate)} are created in ${queue.name} within one second at ${formatMoment(worst.worstAt)}${spans.length > 1 ? `, one of ${spans.length} such spikes` : ''}, where 500/50/5 allows ${formatRate(worst.ceiling)}.`,
        'CreateTask may slow down or fail; timeouts in your own client are outside this model.',
      ),
      arithmetic: `At ${formatRate(worst.ceiling)}, creating ${tasks(worst.rate)} takes ${formatNumber(worst.rate / worst.ceiling)} s.`,
      confirm: confirmCreations('look for response codes other than OK. One-minute samples hide the spike itself.'),
      field: culprit ? `traffic[${culprit.traffic}]` : queue.path,
      fix: culprit && paceCreations(run, culprit),
    },
  ];
}

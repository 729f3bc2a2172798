import { formatNumber, formatRate, formatShare } from '../../base/format.ts';
import { entry, highest } from '../../base/lists.ts';
import { METRICS } from '../../formulas/monitoring.ts';
import type { Source } from '../../model/model.ts';
import { feedersOf } from '../../model/reach.ts';
import { slackOf } from '../../objectives/monitor.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import type { Breach } from '../../record/ramp-monitor.ts';
import type { FamilyRecording, RampRecord } from '../../record/recording.ts';
import { createdIn } from '../arrivals.ts';
import { eachQueue, eachTarget, type FindingSubject, type Found, type Gauge, rule } from '../rule.ts';
import { causeAt, type QueueRun, type Run, type Span, type TargetRun } from '../run.ts';
import { confirmCreations, during, sentences, tasks, when } from '../wording.ts';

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

/** The traffic that adds most, at the worst of a breach, to what it created five minutes before. */
function culpritOf(queues: QueueRun[], { worstAt }: Breach): Source | undefined {
  const minuteTo = (source: Source, to: number): number => createdIn(source, { from: to - 60, to });
  const rise = (source: Source): number =>
    minuteTo(source, worstAt + 1) - minuteTo(source, worstAt + 1 - RAMP_RULE.everySeconds);
  const source = highest(
    queues.flatMap(({ sources }) => sources),
    rise,
  );
  return source && rise(source) > 0 ? source : undefined;
}

const headline = (run: Run, who: string, { worst }: Breaches): string =>
  `${who} reach ${formatRate(worst.rate)} at ${when(run, worst.worstAt)}, where 500/50/5 allows ${formatRate(worst.ceiling)}.`;

function common(run: Run, breaches: Breaches): Pick<Found, 'size' | 'from' | 'to' | 'spans' | 'arithmetic'> {
  const { from, to, worst, spans } = breaches;
  const factor = 1 + RAMP_RULE.growth;
  const basis =
    worst.ceiling > RAMP_RULE.startRate * 1.001
      ? `${factor} × the ${formatRate(worst.ceiling / factor)} of five minutes before = ${formatRate(worst.ceiling)}`
      : `${formatRate(worst.ceiling)} to start with`;
  return {
    size: worst.rate / worst.ceiling,
    from,
    to,
    spans,
    arithmetic: `Allowed: ${basis}. The one-minute mean is ${formatShare(worst.rate / worst.ceiling - 1)} over that at worst, and is over it ${spans.length > 1 ? `${spans.length} times ` : ''}${during(run, breaches)}.`,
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
  if (resume) return `The backlog is let go by the resume at ${when(run, resume.at)}.`;
  const due = queues.flatMap(({ sources }) => sources).find(({ dueAt }) => dueAt > 0 && recent(dueAt));
  if (due) return `A batch falls due all at once at ${when(run, due.dueAt)}.`;
  if (queues.some(({ backlog }) => backlog > 0)) return 'The backlog goes out as fast as the limits let it.';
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
): Found[] {
  const findings: Found[] = [];
  const creations = gather(records.creations.breaches);
  const dispatches = gather(records.dispatches.breaches);
  const lead = entry(queues, 0);
  const about = { subject: lead, queues: queues.map(({ id }) => id) };
  if (creations) {
    const culprit = culpritOf(queues, creations.first);
    findings.push({
      ...about,
      ...common(run, creations),
      message: `${headline(run, `Creations in ${name}`, creations)} Google warns of slower and failing CreateTask calls, but gives no figures.`,
      confirm: confirmCreations(GROWTH_READING),
      field: culprit ? `traffic[${culprit.traffic}]` : lead.path,
    });
  }
  if (dispatches) {
    const follows = followCreations(run, queues, dispatches);
    findings.push({
      ...about,
      ...common(run, dispatches),
      message: sentences(
        headline(run, `Dispatches from ${name}`, dispatches),
        whyDispatchesSurge(run, queues, dispatches),
        !follows && 'Start with a lower maxDispatchesPerSecond and raise it in steps.',
      ),
      confirm: confirmDispatches,
      field: `${lead.path}.rateLimits.maxDispatchesPerSecond`,
    });
  }
  return findings;
}

/** Interleaved queues are exempt: they have limits of their own. */
const rampOfQueue = (run: Run, queue: QueueRun): Found[] =>
  queue.written.interleaves ? [] : queueBreaches(run, [queue], queue, queue.name);

/** Neighbours by name, where together they break the rule in a way that none does alone. */
function rampOfFamily(run: Run, family: FamilyRecording): Found[] {
  const queues = family.queues.map((index) => entry(run.queues, index));
  const unlessOwn = (kind: 'creations' | 'dispatches'): FamilyRecording['creations'] =>
    queues.some((queue) => queue[kind].breaches.length) ? { ...family[kind], breaches: [] } : family[kind];
  const records = { creations: unlessOwn('creations'), dispatches: unlessOwn('dispatches') };
  return queueBreaches(run, queues, records, `the queues named "${family.prefix}" and a number, taken together,`);
}

function rampOfTarget(run: Run, target: TargetRun): Found[] {
  const breaches = gather(target.requests.breaches);
  if (!breaches) return [];
  const feeders = feedersOf(run, target, breaches.worst.worstAt);
  const queues = feeders.map(({ queue }) => queue);
  const fanOut = highest(feeders, ({ calls }) => calls);
  const lead = fanOut?.queue;
  return [
    {
      subject: target,
      ...common(run, breaches),
      message: sentences(
        headline(run, `Requests to ${target.name}`, breaches),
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
    },
  ];
}

/** A single second far over the ceiling, which a one-minute mean hides. */
function creationSpike(run: Run, queue: QueueRun): Found[] {
  const spikes = gather(queue.creations.spikes);
  if (!spikes || queue.creations.breaches.length || queue.written.interleaves) return [];
  const { worst, from, to, spans } = spikes;
  const culprit = culpritOf([queue], worst);
  return [
    {
      subject: queue,
      from,
      to,
      message: sentences(
        `${tasks(worst.rate)} are created in ${queue.name} within one second at ${when(run, worst.worstAt)}${spans.length > 1 ? `, one of ${spans.length} such spikes` : ''}, where 500/50/5 allows ${formatRate(worst.ceiling)}.`,
        'CreateTask may slow down or fail; timeouts in your own client are outside this model.',
      ),
      arithmetic: `At ${formatRate(worst.ceiling)}, creating ${tasks(worst.rate)} takes ${formatNumber(worst.rate / worst.ceiling)} s.`,
      confirm: confirmCreations('look for response codes other than OK. One-minute samples hide the spike itself.'),
      field: culprit ? `traffic[${culprit.traffic}]` : queue.path,
    },
  ];
}

/** The second that came closest to a breach. The limit includes the rule's tolerance. */
function gauge(metric: string, subject: FindingSubject, { closest: { at, rate, ceiling } }: RampRecord): Gauge[] {
  const limit = ceiling * (1 + RAMP_RULE.tolerance);
  const span = { from: Math.max(0, at - 60), to: at };
  return rate > 0 ? [{ metric, subject, ...span, limit, value: rate, slack: slackOf(rate, limit) }] : [];
}

const queueGauges = (run: Run): Gauge[] =>
  [
    ...run.queues.filter(({ written }) => !written.interleaves).map((queue) => ({ lead: queue, counted: queue })),
    ...run.families.map((family) => ({ lead: entry(run.queues, entry(family.queues, 0)), counted: family })),
  ].flatMap(({ lead, counted: { creations, dispatches } }) => [
    ...gauge('rampCreations', lead, creations),
    ...gauge('rampDispatches', lead, dispatches),
  ]);

export const RAMP_RULES = [
  rule({
    name: 'ramp-queue',
    severity: 'error',
    harm: 'guidance',
    meaning:
      'Creations or dispatches break 500/50/5, in a queue, a group, or queues whose names differ only in a number',
    checkRun: (run) => [...eachQueue(rampOfQueue)(run), ...run.families.flatMap((family) => rampOfFamily(run, family))],
    gauges: queueGauges,
  }),
  rule({
    name: 'ramp-target',
    severity: 'error',
    harm: 'guidance',
    meaning: 'Requests to a target break 500/50/5',
    checkRun: eachTarget(rampOfTarget),
    gauges: ({ targets }) => targets.flatMap((target) => gauge('rampRequests', target, target.requests)),
  }),
  rule({
    name: 'creation-spike',
    severity: 'warning',
    harm: 'guidance',
    meaning: 'One second of creations is far over what 500/50/5 allows, though its minute is not',
    checkRun: eachQueue(creationSpike),
  }),
];

import { seconds } from '../../base/duration.ts';
import { entry, highest, sumOf } from '../../base/lists.ts';
import { type PacedSource, paceTraffic } from '../../formulas/pacing/pace-traffic.ts';
import { judgeSplit } from '../../formulas/split.ts';
import type { Source } from '../../model/model.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import type { Breach } from '../../record/ramp-monitor.ts';
import { createdIn } from '../arrivals.ts';
import type { QueueRun, Run } from '../run.ts';
import { type Fix, firstSentence } from '../wording.ts';
import { stepAfterPacing } from './step-dispatches.ts';

/** Each source is paced beside all the others, for each finding; more than this is the solver's work. */
const MOST = { sources: 20, segments: 2000 };

/** The source that grew most in the run-up to a breach; none where handlers create the tasks. */
export function culpritOf(queues: QueueRun[], { worstAt }: Breach): Source | undefined {
  const minuteTo = (source: Source, to: number): number => createdIn(source, { from: to - 60, to });
  const rise = (source: Source): number =>
    minuteTo(source, worstAt + 1) - minuteTo(source, worstAt + 1 - RAMP_RULE.everySeconds);
  const source = highest(
    queues.flatMap(({ sources }) => sources),
    rise,
  );
  return source && rise(source) > 0 ? source : undefined;
}

/** Pacing reckons with rates over time. It cannot with tasks that come from handlers, retries or other instants. */
function canPace(run: Run, queues: QueueRun[], culprit: Source): boolean {
  const members = new Set(queues.map(({ index }) => index));
  const fed = run.targets.some(({ states }) =>
    states.some(({ settings }) => settings.enqueues.some(({ queue }) => members.has(queue))),
  );
  const sources = queues.flatMap((queue) => queue.sources);
  return (
    !fed &&
    sources.length <= MOST.sources &&
    sumOf(sources, ({ segments }) => segments.length) <= MOST.segments &&
    !queues.some(({ model }) => model.producer) &&
    sources.every((source) => source === culprit || !source.impulses.length)
  );
}

/** A split that its platform's precision keeps from following the rule. */
const splitTooCoarse = ({ traffic }: PacedSource, alone: boolean): boolean =>
  traffic.kind === 'split' &&
  (alone || traffic.oldQueue !== undefined) &&
  judgeSplit(
    { rate: traffic.rate, share: traffic.share ?? 1 },
    traffic.steps.map(([at, versionPercent]) => ({ minute: seconds(at) / 60, versionPercent })),
  ).some(({ withinRule }) => !withinRule);

/** Rewrites the traffic into a queue and its neighbours by name to keep to 500/50/5. */
export function paceCreations(run: Run, culprit: Source): Fix | undefined {
  const neighbours = run.families.find((family) => family.queues.includes(culprit.queue))?.queues ?? [culprit.queue];
  const queues = neighbours.map((index) => entry(run.queues, index));
  if (!canPace(run, queues, culprit)) return undefined;
  const paced = paceTraffic(run.model, neighbours);
  const own = paced.find(({ index }) => index === culprit.traffic) ?? paced[0];
  const alone = sumOf(queues, ({ sources }) => sources.length) === 1;
  if (!own || paced.some((each) => splitTooCoarse(each, alone))) return undefined;
  const [only] = queues;
  const steps =
    only && queues.length === 1 && only.creations.breaches.length ? stepAfterPacing(run, only, own.traffic) : [];
  const what = paced.length > 1 ? `Spread ${paced.length} sources of traffic over time` : firstSentence(own.summary);
  return {
    label: steps.length ? `${what}, and limit dispatches to match` : what,
    edits: [...paced.map(({ index, traffic }) => ({ path: `traffic[${index}]`, value: traffic })), ...steps],
  };
}

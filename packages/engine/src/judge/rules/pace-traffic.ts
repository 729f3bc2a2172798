import { planDuration, seconds } from '../../base/duration.ts';
import { formatRate } from '../../base/format.ts';
import { typeableBelow } from '../../formulas/rounding.ts';
import { SPLIT_PRECISION, splitTable } from '../../formulas/split.ts';
import type { Source } from '../../model/model.ts';
import type { PlanTraffic } from '../../plan/schema.ts';
import { RAMP_RULE, rampCeiling } from '../../policy/ramp-rule.ts';
import type { Breach } from '../../record/ramp-monitor.ts';
import { createdIn, trafficOf } from '../arrivals.ts';
import type { QueueRun, Run } from '../run.ts';
import { entry, highest, sumOf } from '../setup.ts';
import type { Fix } from '../wording.ts';

const STAIRS = { growth: RAMP_RULE.growth, every: planDuration(RAMP_RULE.everySeconds) };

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

/** What a source may start at, beside steady traffic. Undefined where other traffic changes too. */
function roomFor(run: Run, queues: QueueRun[], culprit: Source): number | undefined {
  const others = queues.flatMap(({ sources }) => sources).filter((source) => source !== culprit);
  const isSteady = ({ segments: [first, ...rest], impulses }: Source): boolean =>
    !impulses.length && !rest.length && first?.from === 0 && first.to >= run.duration;
  const fed = run.targets.some(({ states }) =>
    states.some(({ settings }) => settings.enqueues.some(({ queue }) => queues.some(({ index }) => index === queue))),
  );
  if (fed || queues.some(({ model }) => model.producer) || !others.every(isSteady)) return undefined;
  const steady = (sources: Source[]): number => sumOf(sources, ({ segments }) => segments[0]?.rate ?? 0);
  const carried = steady(
    others.filter(
      (source) => run.queues[source.queue]?.model.start === 'warm' && trafficOf(run, source).kind === 'steady',
    ),
  );
  const ownQueue = others.filter(({ queue }) => queue === culprit.queue);
  // The queue must keep to the rule alone as well as with its neighbours.
  const alone = rampCeiling(Math.min(carried, steady(ownQueue))) - steady(ownQueue);
  const room = typeableBelow(Math.min(alone, rampCeiling(carried) - steady(others)));
  return room >= RAMP_RULE.startRate / 10 ? room : undefined;
}

function pacedSplit(split: Extract<PlanTraffic, { kind: 'split' }>, room: number): PlanTraffic | undefined {
  const { rate, share = 1, platform } = split;
  if (room < RAMP_RULE.startRate || !rate || !share) return undefined;
  const goal = split.steps.at(-1)?.[1] ?? 100;
  const start = Math.max(seconds(split.from ?? 0), seconds(split.steps.find(([, percent]) => percent > 0)?.[0] ?? 0));
  const { steps } = splitTable({ rate, share, precision: platform ? SPLIT_PRECISION[platform] : 0.01 });
  const needed = steps.slice(0, steps.findIndex(({ versionPercent }) => versionPercent >= goal) + 1);
  if (needed.some(({ withinRule }) => !withinRule)) return undefined;
  return {
    ...split,
    steps: needed.map(({ minute, versionPercent }) => [
      planDuration(start + minute * 60),
      Math.min(goal, versionPercent),
    ]),
  };
}

function paced(traffic: PlanTraffic, room: number, queues: QueueRun[]): PlanTraffic | undefined {
  switch (traffic.kind) {
    case 'steady': {
      const { rate, ...rest } = traffic;
      return { ...rest, kind: 'ramp', startRate: room, ...STAIRS, peakRate: rate };
    }
    case 'ramp': {
      const peakRate = traffic.growth > 0 ? traffic.peakRate : traffic.startRate;
      const perRule = (1 + traffic.growth) ** Math.ceil(RAMP_RULE.everySeconds / seconds(traffic.every));
      const keepsStairs = traffic.growth > 0 && perRule <= 1 + RAMP_RULE.growth;
      if (traffic.growth < 0) return undefined;
      return {
        ...traffic,
        startRate: Math.min(room, traffic.startRate),
        ...(!keepsStairs && STAIRS),
        ...(peakRate && { peakRate }),
      };
    }
    case 'batch': {
      const dispatchable = sumOf(queues, ({ count, initial }) => count * initial.rateLimits.maxDispatchesPerSecond);
      const peakRate = traffic.peakRate ?? (traffic.growth ? undefined : traffic.rate) ?? dispatchable;
      const { growth, every, peakRate: _, ...rest } = traffic;
      const rate = Math.min(room, traffic.rate ?? room);
      const climbs = peakRate > rate && traffic.tasks > rate * RAMP_RULE.everySeconds;
      return { ...rest, rate, ...(climbs && { ...STAIRS, peakRate }) };
    }
    case 'split':
      return pacedSplit(traffic, room);
    default:
      return undefined;
  }
}

/** Rewrites one source to keep to 500/50/5, with the same peak rate or number of tasks. */
export function paceTraffic(run: Run, culprit: Source): Fix | undefined {
  const neighbours = run.families.find((family) => family.queues.includes(culprit.queue))?.queues ?? [culprit.queue];
  const queues = neighbours.map((index) => entry(run.queues, index));
  const traffic = trafficOf(run, culprit);
  const room = traffic.queue === run.queues[culprit.queue]?.id ? roomFor(run, queues, culprit) : undefined;
  const value = room && paced(traffic, room, queues);
  if (!value) return undefined;
  const start = value.kind === 'ramp' ? value.startRate : value.kind === 'batch' ? value.rate : undefined;
  const climbs = 'growth' in value && value.growth === RAMP_RULE.growth ? ', adding 50% every 5 min' : '';
  return {
    label: start
      ? `${value.kind === 'batch' ? 'Create the batch' : 'Start the traffic'} at ${formatRate(start)}${climbs}`
      : 'Use split steps that keep to 500/50/5',
    edits: [{ path: `traffic[${culprit.traffic}]`, value }],
  };
}

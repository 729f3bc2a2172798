import { seconds, tidy } from '../../base/duration.ts';
import { formatCount, formatDuration, formatMoment, formatNumber, formatRate } from '../../base/format.ts';
import type { Source } from '../../model/model.ts';
import { indexesOf } from '../../model/settings.ts';
import { sourcesOf } from '../../model/sources.ts';
import type { Plan, PlanTraffic } from '../../plan/schema.ts';
import { setTraffic } from '../commands/service-commands.ts';
import { EXPORT_LIMITS } from '../limits.ts';
import { percentSteps, platformOf, type Split } from '../splits.ts';
import type { Draft } from './schema.ts';

type Step = Omit<Draft, 'kind'>;
type Level = { at: number; rate: number };

/** Rounded down, so that typing it in never makes a step steeper than the plan's. */
const rateText = (rate: number): string => formatRate(rate >= 100 ? Math.floor(tidy(rate)) : rate);

const STOP_PRODUCER = { text: 'Stop the producer. Tasks that it has created stay in the queue.' };

/** Each change of a source's rate, those to 0 included. */
function levelsOf({ segments }: Source, duration: number): Level[] {
  return segments
    .flatMap(({ from, to, rate }, i) => [
      { at: from, rate },
      ...(to < duration && Math.abs(to - (segments[i + 1]?.from ?? -1)) > 1e-6 ? [{ at: to, rate: 0 }] : []),
    ])
    .filter(({ rate }, i, all) => rate !== all[i - 1]?.rate);
}

function rateSteps(traffic: PlanTraffic, levels: Level[]): Step[] {
  const { queue } = traffic;
  const peak = levels.reduce((most, { rate }) => Math.max(most, rate), 0);
  const [first] = levels;
  if (first && levels.length > EXPORT_LIMITS.stepsPerSource) {
    const notes = [
      `The rate changes ${formatNumber(levels.length)} times, too often to set by hand. The k6 export holds every stage.`,
    ];
    const title = `Start the traffic to ${queue} at ${rateText(first.rate)}, peaking at ${rateText(peak)}`;
    return [{ at: first.at, title, notes, undo: STOP_PRODUCER }];
  }
  return levels.map(({ at, rate }, i): Step => {
    const before = levels[i - 1]?.rate ?? 0;
    const back = { text: `Return the producer to ${rateText(before)}.` };
    if (!rate && traffic.kind === 'batch') return { at, title: `Check that the batch for ${queue} is all created` };
    if (!rate) return { at, title: `Stop the traffic to ${queue}`, undo: back };
    const notes =
      traffic.kind === 'ramp'
        ? [`That is ${formatNumber(Math.floor(tidy((1000 * rate) / peak)) / 10)}% of the peak of ${rateText(peak)}.`]
        : [];
    if (before)
      return {
        at,
        title: `${rate > before ? 'Raise' : 'Lower'} the traffic to ${queue} to ${rateText(rate)}`,
        notes,
        undo: back,
      };
    const what = traffic.kind === 'batch' ? `creating ${formatCount(traffic.tasks, 'task')} in` : 'the traffic to';
    return { at, title: `Start ${what} ${queue} at ${rateText(rate)}`, notes, undo: STOP_PRODUCER };
  });
}

function instantSteps(traffic: PlanTraffic, { impulses }: Source): Step[] {
  const [first] = impulses;
  if (!first) return [];
  const { at, tasks } = first;
  const title = `Create ${formatCount(tasks, 'task')} in ${traffic.queue}`;
  if (traffic.kind !== 'bursts') {
    const undo = { text: 'None, short of purging the queue. Pause it to hold the tasks back.' };
    return [{ at, title: `${title} at once`, undo }];
  }
  const notes = [
    `${formatCount(impulses.length, 'burst')} in all, the last at ${formatMoment(impulses.at(-1)?.at ?? at)}.`,
  ];
  return [
    { at, title: `${title} now and every ${formatDuration(seconds(traffic.every))}`, notes, undo: STOP_PRODUCER },
  ];
}

function producerSteps(plan: Plan, traffic: PlanTraffic, source: Source): Draft[] {
  const steps = [...rateSteps(traffic, levelsOf(source, seconds(plan.duration))), ...instantSteps(traffic, source)];
  const [first] = steps;
  if (!first) return [];
  const { dueAt, scheduleDelay } = source;
  first.notes = [
    ...(first.notes ?? []),
    ...(dueAt > first.at ? [`Give each task the schedule time ${formatMoment(dueAt)}.`] : []),
    ...(scheduleDelay ? [`Schedule each task ${formatDuration(scheduleDelay)} ahead.`] : []),
    ...(traffic.retryConfig ? ["Set the plan's task-level retry settings on each task."] : []),
  ];
  if (dueAt > first.at) steps.push({ at: dueAt, title: `Watch the batch in ${traffic.queue} fall due` });
  // A queue that is warm or paused at time 0 already has its steady traffic.
  const underWay =
    traffic.kind === 'steady' && first.at === 0 && (plan.queues[source.queue]?.start ?? 'cold') !== 'cold';
  return steps.slice(Number(underWay)).map((step) => ({ ...step, kind: 'producer', queues: [traffic.queue] }));
}

const PLATFORM_NOTES = {
  appEngineIp: 'A split by IP address is uneven when few addresses send most requests.',
  appEngineCookie: 'A split by cookie needs callers that keep the GOOGAPPUID cookie.',
  appEngineRandom: 'Any other version of the service stops receiving traffic.',
  cloudRun: 'Any other revision of the service stops receiving traffic.',
};

function splitSteps(plan: Plan, split: Split): Draft[] {
  const queues = [split.queue, ...(split.oldQueue ? [split.oldQueue] : [])];
  const changes = percentSteps(plan, split).filter(({ percent }, i, all) => percent !== (all[i - 1]?.percent ?? 0));
  const steps = changes.map(({ at, percent }, i): Draft => {
    const before = changes[i - 1]?.percent ?? 0;
    const rate = (split.rate * (split.share ?? 1) * percent) / 100;
    return {
      kind: 'split',
      at,
      title: `Send ${percent}% of ${split.service ?? 'the traffic'} to ${split.newVersion ?? 'the new version'}`,
      command: setTraffic(plan, split, percent),
      notes: [`That sends ${formatRate(rate)} to ${split.queue}.`, ...(i ? [] : [PLATFORM_NOTES[platformOf(split)]])],
      undo: { text: `Go back to ${before}%.`, command: setTraffic(plan, split, before) },
      queues,
    };
  });
  if (split.until === undefined) return steps;
  const undo = { text: 'Start the producer again.' };
  return [
    ...steps,
    { kind: 'producer', at: seconds(split.until), title: `Stop the traffic to ${queues.join(' and ')}`, undo, queues },
  ];
}

/** The steps of traffic splits, and what the operator must do in the producer. */
export function trafficSteps(plan: Plan): Draft[] {
  const sources = new Map(sourcesOf(plan, indexesOf(plan)).map((source) => [source.traffic, source]));
  return (plan.traffic ?? []).flatMap((traffic, index) => {
    const source = sources.get(index);
    if (traffic.kind === 'split') return splitSteps(plan, traffic);
    return source ? producerSteps(plan, traffic, source) : [];
  });
}

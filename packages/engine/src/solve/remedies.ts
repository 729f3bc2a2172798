import { planDuration, seconds } from '../base/duration.ts';
import { formatDuration, formatMoment, formatNumber, formatRate, formatShare } from '../base/format.ts';
import { entry, sum } from '../base/lists.ts';
import { typeableAbove } from '../formulas/rounding.ts';
import { SPLIT_PRECISION } from '../formulas/split.ts';
import { SERVICE_LIMITS } from '../limits.ts';
import type { Capacity } from '../model/model.ts';
import { governorConstants } from '../model/resolve.ts';
import type { PlanEdit } from '../plan/edit.ts';
import type { Plan } from '../plan/schema.ts';
import { shareSlowerThan } from '../policy/latency.ts';
import { Signal, signalOf } from '../policy/status.ts';
import { allWork, boundsOf } from './bounds.ts';
import { demandsOf } from './load.ts';
import type { Attempt } from './search.ts';
import { Snapshot } from './snapshot.ts';
import type { Remedy } from './solution.ts';

/** Remedies that might work, least first. The first that does is offered. */
type Ladder = Remedy[];

const MARGINS = [1, 1.03, 1.1, 1.3, 2, 4];
/** A target that traffic fills exactly would never work off a backlog. */
const SPARE = 1.03;

function capacityField(capacity: Capacity): { key: string; has: number; unit: string } | undefined {
  if (capacity.kind === 'concurrency') return { key: 'limit', has: capacity.limit, unit: 'slots' };
  if (capacity.kind === 'pool') return { key: 'workers', has: capacity.workers, unit: 'workers' };
  if (capacity.kind === 'quota')
    return { key: 'requests', has: capacity.requests, unit: `requests per ${formatDuration(capacity.per)}` };
  return capacity.kind === 'autoscaled'
    ? { key: 'maxInstances', has: capacity.maxInstances, unit: 'instances' }
    : undefined;
}

const withCapacity = (target: number, key: string, value: number): PlanEdit => ({
  path: `targets[${target}].capacity.${key}`,
  value,
});

/** For each target that is too small on paper: how much it needs for its traffic and for the deadline. */
function capacityLadders({ trial: { model } }: Attempt): Ladder[] {
  const snapshot = new Snapshot(model, model.duration);
  const demands = demandsOf(model);
  const { finishBy, drainBy } = model.plan.objectives ?? {};
  const deadline = Math.min(
    ...[finishBy, drainBy].map((at) => (at === undefined ? Number.POSITIVE_INFINITY : seconds(at))),
  );
  const outstanding =
    finishBy === undefined
      ? allWork(model).map((left, queue) => ({
          ...left,
          work: entry(demands, queue).work,
          arriving: entry(demands, queue).rate,
          mustSucceed: false,
        }))
      : allWork(model);
  const short = model.targets.flatMap(({ id, settings }, target) => {
    const field = capacityField(settings.capacity);
    if (!field) return [];
    const traffic = sum(demands.map(({ rate }, queue) => rate * (snapshot.requests(queue).get(target) ?? 0)));
    const inTime = (factor: number): boolean => {
      const targets = model.targets.map((other, i) =>
        i === target
          ? {
              ...other,
              settings: {
                ...settings,
                capacity: { ...settings.capacity, [field.key]: Math.max(1, field.has) * factor },
              },
            }
          : other,
      );
      return entry(boundsOf({ ...model, targets }, outstanding), model.queues.length + target).soonest <= deadline;
    };
    let [low, high] = [1, 1e4];
    if (!inTime(high)) high = 1;
    while (high / low > 1.002) {
      const middle = Math.sqrt(low * high);
      if (inTime(middle)) high = middle;
      else low = middle;
    }
    const factor = Math.max(
      inTime(1) ? 0 : high,
      (traffic * SPARE) / (snapshot.capacity(target) || Number.POSITIVE_INFINITY),
    );
    return factor > 0.7 ? [{ id, target, field, factor }] : [];
  });
  const worst = Math.max(...short.map(({ factor }) => factor));
  const needy = short.filter(({ factor }) => factor > 1 || factor === worst);
  if (!needy.length) return [];
  const rung = (margin: number): Remedy => {
    const sizes = needy.map((target) => ({
      ...target,
      size: Math.max(
        target.field.has + 1,
        Math.ceil(typeableAbove(Math.max(1, target.field.has) * Math.max(1, target.factor) * margin)),
      ),
    }));
    return {
      summary: `${sizes.map(({ id, field, size }) => `"${id}" needs ${formatNumber(size)} ${field.unit} (it has ${formatNumber(field.has)})`).join(', and ')}.`,
      edits: sizes.map(({ target, field, size }) => withCapacity(target, field.key, size)),
    };
  };
  return [MARGINS.map(rung)];
}

function permissionLadders(plan: Plan, { trial: { errors, runs } }: Attempt): Ladder[] {
  const allow = plan.solve?.allow ?? [];
  const permit = (what: (typeof allow)[number], summary: string): Ladder[] =>
    allow.includes(what) ? [] : [[{ summary, edits: [{ path: 'solve.allow', value: [...allow, what] }] }]];
  const atServiceLimit = runs[0].recording.queues.some(({ measured, history }) => {
    const flatOut =
      Math.max(...history.configured) >= measured.count * SERVICE_LIMITS.dispatchesPerSecond ||
      Math.max(...history.slots) >= measured.count * SERVICE_LIMITS.concurrentDispatches;
    return flatOut && measured.limitedBy.some(({ cause }) => cause !== 'demand');
  });
  const scalesOut =
    errors.some(({ rule }) => rule === 'target-overload') &&
    plan.targets.some(({ capacity }) => capacity?.kind === 'autoscaled');
  return [
    ...(atServiceLimit
      ? permit(
          'queueCount',
          `Allow more queues: one dispatches at most ${formatRate(SERVICE_LIMITS.dispatchesPerSecond)}.`,
        )
      : []),
    ...(scalesOut ? permit('minInstances', 'Allow more minimum instances.') : []),
  ];
}

/** Only the user knows how long a pause has to last. */
const resumeLadders = (plan: Plan, { trial: { runs } }: Attempt): Ladder[] =>
  runs[0].result.queues.flatMap(({ id, limitedBy, totals }) => {
    const last = limitedBy.at(-1);
    if (last?.cause !== 'paused' || !totals.remaining) return [];
    const at = Math.min(last.from + 60, seconds(plan.duration));
    const edits = [{ path: 'events[]', value: { kind: 'resume', at: planDuration(at), queue: id } }];
    return [[{ summary: `Resume "${id}" at ${formatMoment(at)}, or whenever its pause can end.`, edits }]];
  });

/** What only the handler's or the producer's owner can change. */
function handlerLadders(plan: Plan, { trial: { model, runs } }: Attempt): Ladder[] {
  const one = (summary: string, ...edits: PlanEdit[]): Ladder[] => [[{ summary, edits }]];
  const slowest = governorConstants(plan, plan.assumptions?.profile === 'off' ? 'off' : 'slow');
  const ofTargets = model.targets.flatMap(
    ({ id, platform, settings: { errorRate, errorStatus, poisonRate, timeout, latency } }, i) => {
      const threshold =
        slowest?.[signalOf(errorStatus, platform) === Signal.overload ? 'overloadShare' : 'errorShare'] ?? 1;
      const congested = runs.some(({ result }) =>
        result.queues.some(({ limitedBy }) => limitedBy.some(({ cause }) => cause === 'congestion')),
      );
      return [
        ...(poisonRate > 0
          ? one(`Make "${id}" answer 2xx to tasks that can never succeed, and record them elsewhere.`, {
              path: `targets[${i}].poisonRate`,
            })
          : []),
        ...(congested && errorRate > threshold / 4
          ? one(
              `Bring the errors of "${id}" down to ${formatShare(threshold / 4)}: above ${formatShare(threshold)}, Cloud Tasks may slow the queue.`,
              { path: `targets[${i}].errorRate`, value: threshold / 4 },
            )
          : []),
        ...(shareSlowerThan(latency, timeout) > 0.01
          ? one(
              `Lift the timeout of "${id}", which stops ${formatShare(shareSlowerThan(latency, timeout))} of its requests.`,
              { path: `targets[${i}].timeout` },
            )
          : []),
      ];
    },
  );
  const ofQueues = model.queues.flatMap(({ id, settings }, i) => {
    const { platform, settings: target } = entry(model.targets, settings.target);
    const longest = SERVICE_LIMITS.dispatchDeadlineSeconds[platform];
    const tooSlow =
      shareSlowerThan(target.latency, settings.dispatchDeadline) > 0.01 && settings.dispatchDeadline < longest;
    const quota = [...new Snapshot(model, 0).requests(i).keys()].some(
      (reached) => entry(model.targets, reached).settings.capacity.kind === 'quota',
    );
    return [
      ...(tooSlow
        ? one(`Create the tasks of "${id}" with a dispatch deadline of ${formatDuration(longest)}.`, {
            path: `queues[${i}].dispatchDeadline`,
            value: planDuration(longest),
          })
        : []),
      ...(quota
        ? one(
            `Manage "${id}" with queue.yaml and a bucket_size of 1, which the API cannot set.`,
            { path: `queues[${i}].rateLimits.maxBurstSize`, value: 1 },
            { path: `queues[${i}].imported`, value: { from: 'queue-yaml' } },
          )
        : []),
    ];
  });
  const ofSplits = (plan.traffic ?? []).flatMap((source, i) =>
    source.kind === 'split' && source.platform && SPLIT_PRECISION[source.platform] > SPLIT_PRECISION.appEngineRandom
      ? one('Split in tenths of a percent, as App Engine can at random or by cookie: a step from 1% to 2% is +100%.', {
          path: `traffic[${i}].platform`,
          value: 'appEngineRandom',
        })
      : [],
  );
  return [...ofTargets, ...ofQueues, ...ofSplits];
}

/** The objectives that the closest plan does meet. */
function objectiveLadders(plan: Plan, { trial: { runs } }: Attempt): Ladder[] {
  const { finishBy, drainBy, maxDelayP99, maxDropped = 0 } = plan.objectives ?? {};
  const results = runs.map(({ result }) => result);
  const worst = (values: (number | null)[]): number =>
    Math.max(...values.map((value) => value ?? Number.POSITIVE_INFINITY));
  const times = [
    {
      key: 'finishBy',
      asked: finishBy,
      got: worst(results.map(({ finishedAt }) => finishedAt)),
      words: (at: number) => `a finish at ${formatMoment(at)}`,
    },
    {
      key: 'drainBy',
      asked: drainBy,
      got: worst(results.map(({ drainedAt }) => drainedAt)),
      words: (at: number) => `catching up at ${formatMoment(at)}`,
    },
    {
      key: 'maxDelayP99',
      asked: maxDelayP99,
      got: worst(results.flatMap(({ queues }) => queues.map(({ firstDelay }) => firstDelay?.p99 ?? 0))),
      words: (wait: number) => `a p99 wait of ${formatDuration(wait)}`,
    },
  ].filter(({ asked, got }) => asked !== undefined && got > seconds(asked) && Number.isFinite(got));
  const dropped = worst(results.map(({ droppedBy }) => droppedBy.retries + droppedBy.retention));
  const rung = (margin: number): Remedy => {
    const parts = times.map(({ key, got, words }) => {
      const unit = got > 600 ? 60 : 1;
      const value = Math.ceil((got * margin) / unit) * unit;
      return { words: words(value), edit: { path: `objectives.${key}`, value: planDuration(value) } };
    });
    const loss = Math.ceil(typeableAbove(dropped * margin));
    const all = [
      ...parts,
      ...(dropped > maxDropped
        ? [{ words: `losing ${formatNumber(loss)} tasks`, edit: { path: 'objectives.maxDropped', value: loss } }]
        : []),
    ];
    return { summary: `Accept ${all.map(({ words }) => words).join(' and ')}.`, edits: all.map(({ edit }) => edit) };
  };
  return times.length || dropped > maxDropped ? [[1.002, 1.1].map(rung)] : [];
}

export const laddersFor = (plan: Plan, closest: Attempt): Ladder[] => [
  ...capacityLadders(closest),
  ...permissionLadders(plan, closest),
  ...resumeLadders(plan, closest),
  ...handlerLadders(plan, closest),
  ...objectiveLadders(plan, closest),
];

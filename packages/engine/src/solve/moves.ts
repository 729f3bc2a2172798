import { seconds } from '../base/duration.ts';
import { sizeInstances, sizeQueues } from '../formulas/sizing.ts';
import { LIMITS, SERVICE_LIMITS } from '../limits.ts';
import type { Model } from '../model/model.ts';
import { RAMP_RULE } from '../policy/ramp-rule.ts';
import type { Cause, QueueResult } from '../result/schema.ts';
import { rateOf } from './allowance.ts';
import { breachesOf, during, requestsTo, staircaseFor } from './breaches.ts';
import type { Candidate } from './candidate.ts';
import { demandsOf, entry, HEADROOM, Snapshot, sum } from './load.ts';
import { stepTime } from './staircase.ts';
import type { Strategy } from './strategy.ts';
import { PACES } from './traffic.ts';
import type { Trial } from './trial.ts';

/** Reads a trial and changes the strategy to answer one kind of fault. Returns whether it had anything to change. */
type Move = (strategy: Strategy, trial: Trial, candidate: Candidate) => boolean;

const UTILIZATIONS = [0.9, 0.75, 0.55, 0.35, 0.15];
const MOST_PATIENCE = 3;
const LONGEST_HOLD = 4 * RAMP_RULE.everySeconds;

const fails = ({ errors }: Trial, ...rules: string[]): boolean => errors.some(({ rule }) => rules.includes(rule));
const resultsOf = ({ runs }: Trial, queue: number): QueueResult[] =>
  runs.map(({ result }) => entry(result.queues, queue));
const queueIndexes = ({ model }: Trial): number[] => model.queues.map((_, queue) => queue);
const limitedBy = (trial: Trial, queue: number, ...causes: Cause[]): boolean =>
  resultsOf(trial, queue).some((result) => result.limitedBy.some(({ cause }) => causes.includes(cause)));
const allowed = ({ plan }: Model, what: 'queueCount' | 'minInstances'): boolean =>
  plan.solve?.allow?.includes(what) ?? false;

/** The targets that a queue reaches at any time. */
function targetsOf(model: Model, queue: number): Set<number> {
  const times = new Set([
    0,
    ...model.changes.flatMap(({ kind, at }) => (kind === 'updateTarget' || kind === 'updateQueue' ? [at] : [])),
  ]);
  return new Set([...times].flatMap((at) => [...new Snapshot(model, at).requests(queue).keys()]));
}

/** Takes a queue's limits in hand, and those of every queue that shares a limited target with it. */
function size(strategy: Strategy, model: Model, queue: number, mode: 'within' | 'enough' | 'highest'): boolean {
  const order = [undefined, 'within', 'enough', 'highest'];
  if (order.indexOf(strategy.sized.get(queue)) >= order.indexOf(mode)) return false;
  strategy.sized.set(queue, mode);
  const limited = [...targetsOf(model, queue)].filter(
    (target) => entry(model.targets, target).settings.capacity.kind !== 'unlimited',
  );
  for (const other of limited.length ? model.queues.keys() : []) {
    if (!strategy.sized.has(other) && limited.some((target) => targetsOf(model, other).has(target)))
      strategy.sized.set(other, 'within');
  }
  return true;
}

const spreadTraffic: Move = (strategy, trial) => {
  const fresh = breachesOf(trial).filter(
    ({ subject }) =>
      subject.kind === 'creations' && !strategy.paced.some((queues) => queues.join() === subject.indexes.join()),
  );
  // Single entries go first, so that a family is left only what they do not settle.
  const singles = fresh.filter(({ subject }) => subject.indexes.length === 1);
  strategy.paced.push(...(singles.length ? singles : fresh).map(({ subject }) => subject.indexes));
  return fresh.length > 0;
};

const addQueues: Move = (strategy, { model }) => {
  if (!allowed(model, 'queueCount')) return false;
  const snapshot = new Snapshot(model, 0);
  const before = strategy.counts.size;
  for (const [queue, { rate, work }] of demandsOf(model).entries()) {
    const { count, backlog, lanes, settings } = entry(model.queues, queue);
    // New queues cannot take over tasks that are already in the old ones.
    if (backlog > 0 || lanes.length > 1 || strategy.counts.has(queue)) continue;
    const capacity = Math.min(
      ...[...snapshot.requests(queue)].map(([target, each]) => rateOf(snapshot, target) / each),
    );
    // A ramp's last step is half of all that came before it, per five minutes.
    const topOfRamp = work / (2 * RAMP_RULE.everySeconds);
    const needed = sizeQueues({
      rate: Math.min(capacity, rate * HEADROOM + topOfRamp),
      latency: snapshot.latency(settings.target),
    }).queues;
    if (needed > count) strategy.counts.set(queue, Math.min(needed, Math.floor(LIMITS.queues / model.queues.length)));
  }
  return strategy.counts.size > before;
};

const sizeLimits: Move = (strategy, trial) => {
  const { model, runs } = trial;
  const demands = demandsOf(model);
  const strained = model.targets.flatMap((_, target) =>
    runs.some(({ recording }) => {
      const { overload, measured, history } = entry(recording.targets, target);
      return overload || (measured.duplicates > 0 && history.waiting.some((waiting) => waiting >= 1));
    })
      ? [target]
      : [],
  );
  return queueIndexes(trial)
    .map((queue) => {
      const waitsOnItself = limitedBy(trial, queue, 'rate-limit', 'concurrency');
      const stepped = strategy.staircases.some(({ queues }) => queues.includes(queue));
      const piledUp = entry(demands, queue).work > 0 || limitedBy(trial, queue, 'paused');
      const neverResumed = resultsOf(trial, queue).some(
        (result) => result.limitedBy.at(-1)?.cause === 'paused' && result.totals.remaining > 0,
      );
      if ((waitsOnItself && !stepped) || neverResumed)
        return size(strategy, model, queue, piledUp ? 'highest' : 'enough');
      return (
        strained.some((target) => targetsOf(model, queue).has(target)) &&
        size(strategy, model, queue, piledUp ? 'highest' : 'enough')
      );
    })
    .includes(true);
};

const stepRates: Move = (strategy, trial) =>
  breachesOf(trial)
    .map(({ subject, from }) => {
      const own = strategy.staircases.findLast(
        (stairs) => !stairs.forScaleOut && stairs.subject.name === subject.name && stairs.at <= from,
      );
      const fresh = staircaseFor(trial, subject, from);
      if (!fresh) return false;
      const stepsAt = (at: number): boolean =>
        trial.model.changes.some((change) => change.kind === 'updateQueue' && change.at === at);
      let step = 0;
      while (own && stepTime(own, step + 1) <= from) step++;
      const onStairs =
        own && (fresh.at <= own.at || (stepsAt(stepTime(own, step)) && fresh.at % 60 === 0 && from - fresh.at <= 120));
      if (!own || !onStairs) {
        strategy.staircases.push(fresh);
        for (const queue of fresh.queues) size(strategy, trial.model, queue, 'within');
        return true;
      }
      const missing = fresh.queues.filter((queue) => !own.queues.includes(queue));
      for (const queue of missing) size(strategy, trial.model, queue, 'within');
      own.queues.push(...missing);
      if (missing.length) return true;
      if (step === 0) {
        own.first = own.others + (own.first - own.others) * 0.85;
        return own.first - own.others > own.first / 50;
      }
      // The step before was not carried for long enough.
      const holds = Array.from({ length: Math.max(step, own.holds.length) }, (_, i) => own.holds[i] ?? 0);
      const held = entry(holds, step - 1);
      holds[step - 1] = held + Math.max(20, Math.round(held / 20) * 10);
      own.holds = holds;
      return held < LONGEST_HOLD;
    })
    .includes(true);

function awaitInstances(strategy: Strategy, trial: Trial, target: number, from: number): boolean {
  const { model, runs } = trial;
  const snapshot = new Snapshot(model, from);
  const { capacity } = entry(snapshot.targets, target);
  const near = (key: 'instances' | 'busy' | 'waiting'): number[] =>
    runs.flatMap(({ recording }) =>
      during(entry(recording.targets, target).history[key], recording.historyStep, from, from + 60, 0),
    );
  if (capacity.kind !== 'autoscaled' || Math.min(...near('instances')) >= capacity.maxInstances) return false;
  if (allowed(model, 'minInstances') && capacity.minInstances < capacity.maxInstances) {
    const needed = sizeInstances(Math.max(...near('busy')), capacity.concurrencyPerInstance).full;
    strategy.minInstances.set(target, Math.min(capacity.maxInstances, Math.max(needed, capacity.minInstances * 2, 1)));
    return true;
  }
  const oneInstance = capacity.concurrencyPerInstance / snapshot.latency(target);
  const own = strategy.staircases.find(({ forScaleOut, subject }) => forScaleOut && subject.indexes[0] === target);
  if (own) {
    own.first = own.others + (own.first - own.others) / 4;
    return own.first - own.others > oneInstance / 100;
  }
  const ready = Math.max(
    1,
    Math.min(...near('instances')),
    capacity.scaleOut * Math.max(0, capacity.maxWait - capacity.startup),
  );
  const staircase = staircaseFor(
    trial,
    requestsTo(model, target),
    from + 10,
    Math.min(RAMP_RULE.startRate, oneInstance * ready) / 2,
  );
  if (staircase)
    strategy.staircases.push({ ...staircase, first: staircase.first + staircase.others, forScaleOut: true });
  return staircase !== undefined;
}

const easeTargets: Move = (strategy, trial) =>
  trial.model.targets
    .map((_, target) => {
      const from = Math.min(
        ...trial.runs.map(
          ({ recording }) => entry(recording.targets, target).overload?.from ?? Number.POSITIVE_INFINITY,
        ),
      );
      if (from === Number.POSITIVE_INFINITY) return false;
      if (awaitInstances(strategy, trial, target, from)) return true;
      const lower = UTILIZATIONS.find((share) => share < (strategy.utilization.get(target) ?? 1));
      if (lower) strategy.utilization.set(target, lower);
      return lower !== undefined;
    })
    .includes(true);

const retryLonger: Move = (strategy, trial) =>
  fails(trial, 'tasks-dropped') &&
  queueIndexes(trial)
    .map((queue) => {
      const times = strategy.patience.get(queue) ?? 0;
      const { poisonRate } = entry(trial.model.targets, entry(trial.model.queues, queue).settings.target).settings;
      // More attempts only put off the loss of a poison task.
      const curable = resultsOf(trial, queue).some(
        ({ droppedBy, totals }) => totals.succeeded > 0 && droppedBy.retries > totals.created * poisonRate * 1.2,
      );
      if (curable && times < MOST_PATIENCE) strategy.patience.set(queue, times + 1);
      return curable && times < MOST_PATIENCE;
    })
    .includes(true);

const ROUND_MINUTES = [5, 10, 15, 30, 60, 180, 360, 1440];

function roundDuration(least: number): number {
  const unit = 60 * (ROUND_MINUTES.findLast((minutes) => minutes * 60 <= least / 6) ?? 5);
  return Math.ceil(least / unit) * unit;
}

/** Lengthens the run until it shows the peak held, every batch created, and any shrinking backlog gone. */
const lengthenRun: Move = (strategy, trial, { peakAt }) => {
  const { model, runs } = trial;
  if (fails(trial, 'ramp-queue', 'ramp-target')) return false;
  const needs = runs.flatMap(({ recording }) =>
    recording.queues.map(({ measured, history }, queue) => {
      const tail = (series: number[]): number => sum(series.slice(-5)) / Math.min(5, series.length);
      const uncreated = sum(model.sources.map((source) => (source.queue === queue ? source.cutOff : 0)));
      const leaving = tail(history.succeeded) + tail(history.dropped);
      if (uncreated > 0) return model.duration + Math.min(4 * model.duration, uncreated / Math.max(leaving, 1e-3));
      const cause = measured.limitedBy.at(-1)?.cause;
      if (cause === 'demand' || cause === 'paused' || leaving <= 0) return 0;
      const stepping =
        model.changes.some(
          (change) =>
            change.kind === 'updateQueue' &&
            change.queue === queue &&
            change.at > model.duration - 2 * RAMP_RULE.everySeconds,
        ) || cause === 'cold-ramp';
      const net = leaving - tail(history.created);
      const toDrain = net > leaving / 100 ? measured.totals.remaining / net : Number.POSITIVE_INFINITY;
      return stepping
        ? model.duration + Math.min(model.duration, toDrain)
        : toDrain < LIMITS.durationSeconds
          ? model.duration + toDrain
          : 0;
    }),
  );
  const finishBy = seconds(model.plan.objectives?.finishBy ?? 0);
  const ends = (model.plan.traffic ?? []).map((source) =>
    strategy.paced.length && 'until' in source ? seconds(source.until ?? 0) + 60 : 0,
  );
  const unfinished = runs.some(({ result }) => result.finishedAt === null);
  const least = Math.max(
    ...needs.map((need) => need * 1.1),
    ...ends,
    peakAt && peakAt * 1.25 + 2 * RAMP_RULE.everySeconds,
    unfinished ? finishBy : 0,
  );
  const longest = Math.min(
    SERVICE_LIMITS.retentionSeconds,
    Math.floor(LIMITS.subjectSeconds / (model.queues.length + model.targets.length)),
  );
  if (least <= strategy.duration || strategy.duration >= longest) return false;
  strategy.duration = Math.min(longest, roundDuration(least));
  return true;
};

const raiseLimits: Move = (strategy, trial) =>
  fails(trial, 'backlog-growing', 'objective-missed') &&
  queueIndexes(trial)
    .map(
      (queue) => limitedBy(trial, queue, 'rate-limit', 'concurrency') && size(strategy, trial.model, queue, 'highest'),
    )
    .includes(true);

const shortenRetryTail: Move = (strategy, trial) => {
  const finishBy = trial.model.plan.objectives?.finishBy;
  if (finishBy === undefined || !fails(trial, 'objective-missed')) return false;
  return queueIndexes(trial)
    .map((queue) => {
      const results = resultsOf(trial, queue);
      const caughtUp = Math.max(
        ...results.map((result) => result.limitedBy.findLast(({ cause }) => cause !== 'demand')?.to ?? 0),
      );
      const late = results.some(
        ({ finishedAt, totals }) =>
          totals.attempts > totals.created && (finishedAt ?? Number.POSITIVE_INFINITY) > seconds(finishBy),
      );
      const current =
        strategy.longestBackoff.get(queue) ?? entry(trial.model.queues, queue).settings.retryConfig.maxBackoff;
      const shorter = [300, 60, 10, 1].find((wait) => wait < current && wait * 10 <= seconds(finishBy) - caughtUp);
      if (late && shorter) strategy.longestBackoff.set(queue, shorter);
      return late && shorter !== undefined;
    })
    .includes(true);
};

const riseMoreGently: Move = (strategy, trial) => {
  const limit = seconds(trial.model.plan.objectives?.maxDelayP99 ?? LIMITS.durationSeconds);
  const late = queueIndexes(trial).filter((queue) =>
    resultsOf(trial, queue).some(({ firstDelay }) => (firstDelay?.p99 ?? 0) > limit),
  );
  const fed = late.filter((queue) =>
    trial.model.sources.some((source) => source.queue === queue && (source.segments.length > 0 || source.fixedCount)),
  );
  if (!fed.length || strategy.gentleness === PACES.length - 1) return false;
  strategy.gentleness++;
  strategy.paced.push(
    ...fed.filter((queue) => !strategy.paced.some((queues) => queues.includes(queue))).map((queue) => [queue]),
  );
  // Steps made for the faster rise no longer fit.
  strategy.staircases = [];
  return true;
};

/**
 * In the order in which to try them: a later fault is often the symptom of an earlier one. Moves in one group do not
 * disturb each other, so they are made on the same trial.
 */
export const MOVES: Move[][] = [
  [spreadTraffic, addQueues],
  [sizeLimits],
  [stepRates],
  [easeTargets],
  [retryLonger],
  [lengthenRun],
  [raiseLimits],
  [shortenRetryTail],
  [riseMoreGently],
];

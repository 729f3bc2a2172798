import { entry, maxOf, sumOf } from '../../base/lists.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import { breachesOf, staircaseFor } from '../breaches.ts';
import { demandsOf } from '../load.ts';
import { Snapshot } from '../snapshot.ts';
import { stepTime, weightOn } from '../staircase.ts';
import type { Staircase, Strategy, Subject } from '../strategy.ts';
import type { Trial } from '../trial.ts';
import { size } from './limits.ts';
import type { Move } from './move.ts';

/** The most of a flat limit that the mean load may use. */
const FLAT_LOAD = 0.8;
const LONGEST_HOLD = 4 * RAMP_RULE.everySeconds;

/** True where a subject's mean load is well within the first step. */
function fitsFirstStep({ model }: Trial, { subject, queues, first, others }: Staircase): boolean {
  const snapshot = new Snapshot(model, model.duration);
  const demands = demandsOf(model);
  const needs = sumOf(
    queues,
    (queue) => (entry(demands, queue).total / model.duration) * weightOn(subject, snapshot, queue),
  );
  return needs < FLAT_LOAD * (first - others);
}

/** Makes a staircase that was not enough more cautious. Returns whether there was room to. */
function soften(stairs: Staircase, step: number): boolean {
  if (step === 0) {
    stairs.first = stairs.others + (stairs.first - stairs.others) * 0.85;
    return stairs.first - stairs.others > stairs.first / 50;
  }
  // The step before was not carried for long enough.
  const holds = Array.from({ length: Math.max(step, stairs.holds.length) }, (_, i) => stairs.holds[i] ?? 0);
  const held = entry(holds, step - 1);
  holds[step - 1] = held + Math.max(20, Math.round(held / 20) * 10);
  stairs.holds = holds;
  return held < LONGEST_HOLD;
}

/** Staircases that start together on the same queues step together, so that each step is one command. */
function addInStep({ staircases }: Strategy, fresh: Staircase): void {
  staircases.push(fresh);
  const together = staircases.filter(
    ({ at, queues, flat, forScaleOut }) =>
      at === fresh.at && !flat && !forScaleOut && queues.some((queue) => fresh.queues.includes(queue)),
  );
  const longest = maxOf(together, ({ holds }) => holds[0] ?? 0);
  for (const { holds } of together) holds[0] = longest;
}

function answerBreach(strategy: Strategy, trial: Trial, subject: Subject, from: number): boolean {
  const { model } = trial;
  const earlier = strategy.staircases.filter(
    (stairs) => !stairs.forScaleOut && stairs.subject.name === subject.name && stairs.at <= from,
  );
  const own = earlier.at(-1);
  const fresh = staircaseFor(trial, subject, from);
  if (!fresh) return false;
  const stepsAt = (at: number): boolean =>
    model.changes.some((change) => change.kind === 'updateQueue' && change.at === at);
  let step = 0;
  while (own && !own.flat && stepTime(own, step + 1) <= from) step++;
  // Where the load has fallen back to where the steps began, this is another surge and not a fault of theirs.
  const outrunsStep =
    own && fresh.first > own.first && stepsAt(stepTime(own, step)) && fresh.at % 60 === 0 && from - fresh.at <= 120;
  const onStairs = own && (own.flat || fresh.at <= own.at || outrunsStep);
  const missing = onStairs ? fresh.queues.filter((queue) => !own.queues.includes(queue)) : fresh.queues;
  for (const queue of missing) size(strategy, model, queue, 'within');
  if (onStairs) {
    own.queues.push(...missing);
    return missing.length > 0 || soften(own, step);
  }
  const [first] = earlier;
  // One limit for good is less to type than steps for each of many surges.
  if (first && earlier.length > 1 && fitsFirstStep(trial, first)) {
    strategy.staircases = strategy.staircases.filter((stairs) => !earlier.includes(stairs));
    strategy.staircases.push({ ...first, flat: true, holds: [] });
  } else addInStep(strategy, fresh);
  return true;
}

export const stepRates: Move = (strategy, trial) =>
  breachesOf(trial)
    .map(({ subject, from }) => answerBreach(strategy, trial, subject, from))
    .includes(true);

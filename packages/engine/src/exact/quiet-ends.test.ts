import { expect, test } from 'vitest';
import { resolvePlan } from '../model/resolve.ts';
import { PROFILES } from '../policy/profiles.ts';
import { Tape } from '../record/tape.ts';
import { randomLaunch } from '../testing/random-launch.ts';
import { randomPlan } from '../testing/random-plan.ts';
import { runExact } from './run.ts';
import { Timer, Timers } from './timers.ts';

/** A handler that creates tasks gets a timer for each attempt. To create none changes nothing else. */
function watchEveryAttempt({ targets }) {
  const none = { queue: 0, perTask: 0, named: false, delay: 0, chainLength: Number.POSITIVE_INFINITY };
  for (const { settings } of targets.flatMap(({ states }) => states)) settings.enqueues.push(none);
}

const { set } = Timers.prototype;

/** The calendar takes timers of one instant in any order. This makes it the order in which they were set. */
function orderTies() {
  const used = new Set();
  Timers.prototype.set = function (time, timer, index) {
    let at = time;
    while (timer !== Timer.requestEnds && used.size === used.add(at).size) at += 1e-11 + at * 1e-15;
    set.call(this, at, timer, index);
  };
}

function countsOf(plan, prepare = () => {}) {
  const model = resolvePlan(plan);
  orderTies();
  // With a constant latency, ends coincide too.
  for (const { settings } of model.targets.flatMap(({ states }) => states)) {
    if (settings.latency.kind === 'constant') settings.latency = { kind: 'exponential', mean: settings.latency.value };
  }
  prepare(model);
  const tape = new Tape(model);
  runExact(model, tape, { constants: PROFILES.typical });
  const { queues, targets } = tape.read();
  return [
    ...queues.map(({ measured: { totals, limitedBy, finishedAt, failedByStatus, series } }) => ({
      totals,
      limitedBy,
      finishedAt,
      failedByStatus,
      succeeded: series.succeeded,
      enforced: series.enforced,
    })),
    ...targets.map(({ measured: { requests, rejected, duplicates } }) => ({ requests, rejected, duplicates })),
  ];
}

test.each([randomPlan, randomLaunch])('counting successes late changes no figure (%#)', (draw) => {
  for (let seed = 1; seed <= 30; seed++) {
    const plan = draw(seed, 10_000);
    expect(countsOf(plan), `seed ${seed}`).toEqual(countsOf(plan, watchEveryAttempt));
  }
});

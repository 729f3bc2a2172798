import { describe, it } from 'vitest';
import { judge } from '../judge/judge.ts';
import { governorConstants, resolvePlan } from '../model/resolve.ts';
import type { Driver } from '../record/driver.ts';
import { Tape } from '../record/tape.ts';
import { createdTaskCases } from './cases/created-tasks.ts';
import { eventCases } from './cases/events.ts';
import { governorCases } from './cases/governor.ts';
import { limitCases } from './cases/queue-limits.ts';
import { retryCases } from './cases/retries.ts';
import { targetCases } from './cases/targets.ts';
import { onePlan } from './plans.ts';

const CASES = { ...limitCases, ...retryCases, ...governorCases, ...targetCases, ...createdTaskCases, ...eventCases };

/** What every driver must get right. `skip` maps the name of a case to the reason why this driver cannot run it. */
export function driverSuite(
  method: 'exact' | 'flow' | 'live',
  run: Driver,
  { skip = {} }: { skip?: Record<string, string> } = {},
) {
  const unknown = Object.keys(skip).find((name) => !(name in CASES));
  if (unknown) throw new Error(`The driver suite has no case "${unknown}".`);
  const play = (fields, step?) => {
    const plan = onePlan(fields);
    const profile = plan.assumptions.profile;
    const model = resolvePlan(plan);
    const tape = new Tape(model, step);
    run(model, tape, { constants: governorConstants(plan, profile) });
    return judge(model, tape.read(), { method, profile });
  };
  describe(`the ${method} driver`, () => {
    for (const [name, check] of Object.entries(CASES)) {
      if (name in skip) it.skip(`${name} (${skip[name]})`);
      else it(name, () => check(play));
    }
  });
}

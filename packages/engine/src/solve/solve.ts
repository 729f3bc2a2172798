import { parsePlan } from '../plan/parse.ts';
import type { Plan } from '../plan/schema.ts';
import { explain } from './obstacle.ts';
import { strandsTasks } from './resumes.ts';
import { withFittingScenarios } from './scenarios.ts';
import { refine, repair, runToTheEnd } from './search.ts';
import type { Solution } from './solution.ts';
import { timingOf } from './timing.ts';
import { Trials } from './trial.ts';

/**
 * The fastest plan found that holds under every profile, or under `off` if the plan says so. It changes only what an
 * operator controls. A plan that already holds comes back as it is, but for a longer run or more attempts where those are in doubt.
 */
export function solve(plan: Plan, { onProgress }: { onProgress?: (done: number) => void } = {}): Solution {
  const trials = new Trials(onProgress);
  const asGiven = runToTheEnd(plan, trials);
  if (!asGiven.trial.errors.length && !strandsTasks(asGiven.trial))
    return { ...withFittingScenarios(asGiven.candidate), timing: null, simulations: trials.simulations };
  const closest = repair(plan, trials, asGiven);
  if (closest.trial.errors.length)
    return { plan: null, ...explain(plan, closest, trials), simulations: trials.simulations };
  const solved = refine(plan, closest, trials);
  const fitted = withFittingScenarios(solved.candidate);
  return {
    plan: parsePlan(fitted.plan),
    changes: fitted.changes,
    timing: timingOf(plan, solved),
    simulations: trials.simulations,
  };
}

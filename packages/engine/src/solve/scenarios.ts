import { applyEdits } from '../plan/edit.ts';
import { checkPlan } from '../plan/parse.ts';
import type { Candidate } from './candidate.ts';

/** Removes the scenarios that the solved plan has no place for, such as one that sets the rate of what is now a ramp. */
export function withFittingScenarios({ plan, changes }: Candidate): Pick<Candidate, 'plan' | 'changes'> {
  const given = plan.scenarios ?? [];
  const unfit = given.flatMap((scenario) => {
    const [problem] = checkPlan({ ...plan, scenarios: [scenario] }).problems;
    return problem ? [{ scenario, problem }] : [];
  });
  if (!unfit.length) return { plan, changes };
  const kept = given.filter((scenario) => !unfit.some((each) => each.scenario === scenario));
  const removals = unfit.map(({ scenario, problem }) => ({
    path: 'scenarios',
    summary: `Remove the scenario "${scenario.name}".`,
    reason: `It no longer fits the plan. ${problem.message}`,
  }));
  return {
    plan: applyEdits(plan, [{ path: 'scenarios', value: kept.length ? kept : undefined }]),
    changes: [...changes, ...removals],
  };
}

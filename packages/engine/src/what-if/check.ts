import { resolvePlan } from '../model/resolve.ts';
import type { Plan } from '../plan/schema.ts';
import { profilesToHold } from '../policy/profiles.ts';
import type { Finding } from '../result/schema.ts';
import { runProfile } from '../simulate/simulate.ts';

/** The first finding that fails a plan under any profile, by the flow driver. `alsoFails` names a warning that counts. */
export function firstFailure(plan: Plan, alsoFails?: string): Finding | undefined {
  const model = resolvePlan(plan);
  for (const profile of profilesToHold(plan.assumptions?.profile)) {
    const failure = runProfile(model, 'flow', profile).result.findings.find(
      ({ severity, rule }) => severity === 'error' || rule === alsoFails,
    );
    if (failure) return failure;
  }
  return undefined;
}

import { runExact } from '../exact/run.ts';
import { runFlow } from '../flow/run.ts';
import { combineProfiles, judge } from '../judge/judge.ts';
import { governorConstants, resolvePlan } from '../model/resolve.ts';
import type { Plan } from '../plan/schema.ts';
import { type Profile, THROTTLED_PROFILES, type ThrottledProfile } from '../policy/profiles.ts';
import { Recorder } from '../record/recorder.ts';
import type { ProfileResult, Result } from '../result/schema.ts';
import { chooseMethod } from './method.ts';
import type { SimulateOptions } from './options.ts';

const DRIVERS = { exact: runExact, flow: runFlow };

/** Runs a validated plan. Throws an InputError where it asks for more work than the limits allow. */
export function simulate(plan: Plan, options: SimulateOptions = {}): Result {
  const { profile = plan.assumptions?.profile ?? 'typical', step, onProgress } = options;
  const model = resolvePlan(plan);
  const method = chooseMethod(model, options.method ?? 'auto');
  const run = (name: Profile, report: SimulateOptions['onProgress']): ProfileResult => {
    const recorder = new Recorder(model, step);
    DRIVERS[method](model, recorder, { constants: governorConstants(plan, name), onProgress: report });
    return judge(model, recorder.read(), { method, profile: name });
  };
  if (profile !== 'all') return run(profile, onProgress);
  const runOneOfAll = (name: ThrottledProfile): ProfileResult =>
    run(
      name,
      onProgress && ((done) => onProgress((THROTTLED_PROFILES.indexOf(name) + done) / THROTTLED_PROFILES.length)),
    );
  return combineProfiles({ slow: runOneOfAll('slow'), typical: runOneOfAll('typical'), fast: runOneOfAll('fast') });
}

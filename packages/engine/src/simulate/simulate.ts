import { runExact } from '../exact/run.ts';
import { runFlow } from '../flow/run.ts';
import { combineProfiles, judge } from '../judge/judge.ts';
import type { Model } from '../model/model.ts';
import { governorConstants, resolvePlan } from '../model/resolve.ts';
import type { Plan } from '../plan/schema.ts';
import { type Profile, THROTTLED_PROFILES, type ThrottledProfile } from '../policy/profiles.ts';
import { Recorder } from '../record/recorder.ts';
import type { Recording } from '../record/recording.ts';
import type { ProfileResult, Result } from '../result/schema.ts';
import { chooseMethod } from './method.ts';
import type { SimulateOptions } from './options.ts';

const DRIVERS = { exact: runExact, flow: runFlow };

const ROUGH = {
  message:
    "A target refuses requests or errors slow a queue, and there the flow driver's counts can be off by 10% or more. The exact driver is closer.",
};

/** Every plan on which flow was seen to differ from exact by over 2% had one of these. */
const isTroubled = ({ queues, targets }: ProfileResult): boolean =>
  targets.some(({ rejected }) => rejected > 0) ||
  queues.some(({ limitedBy }) => limitedBy.some(({ cause }) => cause === 'congestion'));

export interface ProfileRun {
  result: ProfileResult;
  recording: Recording;
}

export function runProfile(
  model: Model,
  method: keyof typeof DRIVERS,
  profile: Profile,
  { step, onProgress }: Pick<SimulateOptions, 'step' | 'onProgress'> = {},
): ProfileRun {
  const recorder = new Recorder(model, step);
  DRIVERS[method](model, recorder, { constants: governorConstants(model.plan, profile), onProgress });
  const recording = recorder.read();
  const result = judge(model, recording, { method, profile });
  return {
    result: method === 'flow' && isTroubled(result) ? { ...result, notes: [...result.notes, ROUGH] } : result,
    recording,
  };
}

/** Runs a validated plan. Throws an InputError where it asks for more work than the limits allow. */
export function simulate(plan: Plan, options: SimulateOptions = {}): Result {
  const { profile = plan.assumptions?.profile ?? 'typical', step, onProgress } = options;
  const model = resolvePlan(plan);
  const method = chooseMethod(model, options.method ?? 'auto');
  if (profile !== 'all') return runProfile(model, method, profile, options).result;
  const run = (name: ThrottledProfile): ProfileResult => {
    const share = (done: number): number => (THROTTLED_PROFILES.indexOf(name) + done) / THROTTLED_PROFILES.length;
    return runProfile(model, method, name, { step, onProgress: (done) => onProgress?.(share(done)) }).result;
  };
  return combineProfiles({ slow: run('slow'), typical: run('typical'), fast: run('fast') });
}

import { runExact } from '../exact/run.ts';
import { runDrawnFlow, runFlow } from '../flow/run.ts';
import { withKnownRules } from '../judge/findings.ts';
import { judge } from '../judge/judge.ts';
import { runOf } from '../judge/run.ts';
import type { Model } from '../model/model.ts';
import { governorConstants, resolvePlan } from '../model/resolve.ts';
import type { Plan } from '../plan/schema.ts';
import type { Profile } from '../policy/profiles.ts';
import { Tape } from '../record/tape.ts';
import type { ProfileResult } from '../result/schema.ts';
import { isNearEdge } from './edge.ts';

const DRIVERS = { exact: runExact, flow: runFlow, drawnFlow: runDrawnFlow };

/** One run of one driver. It is plain data, so that it can cross to a worker. */
export interface Trial {
  plan: Plan;
  method: keyof typeof DRIVERS;
  profile: Profile;
  /** Which draw of chance it is. The first, 0, has the plan's seed, and each other the next one. */
  draw?: number;
  /** Whether the result is to say if it is near the edge. */
  asksEdge?: boolean;
  /** Whole seconds per series point. */
  step?: number;
}

export type TrialResult = ProfileResult & { nearEdge?: boolean };

const models = new WeakMap<Plan, Model>();

/** Resolves a plan once, however many trials it has. A plan must not be changed after it has been run. */
export function modelOf(plan: Plan): Model {
  const model = models.get(plan) ?? resolvePlan(withKnownRules(plan));
  models.set(plan, model);
  return model;
}

export function runTrial(trial: Trial, onProgress?: (done: number) => void): TrialResult {
  const { plan, profile, draw, step } = trial;
  const resolved = modelOf(plan);
  const model = draw ? { ...resolved, seed: resolved.seed + draw } : resolved;
  const tape = new Tape(model, step);
  DRIVERS[trial.method](model, tape, { constants: governorConstants(plan, profile), onProgress });
  const recording = tape.read();
  const drawn = trial.method === 'drawnFlow';
  const result = judge(model, recording, { method: trial.method === 'exact' ? 'exact' : 'flow', drawn, profile });
  return trial.asksEdge ? { ...result, nearEdge: isNearEdge(runOf(model, recording, result), result) } : result;
}

import type { Model } from '../model/model.ts';
import { resolvePlan } from '../model/resolve.ts';
import type { Plan } from '../plan/schema.ts';
import { type Profile, profilesToHold } from '../policy/profiles.ts';
import type { Finding } from '../result/schema.ts';
import { chooseMethod } from '../simulate/method.ts';
import { type ProfileRun, runProfile } from '../simulate/simulate.ts';

/** A plan, simulated under the profiles that it has to hold under. */
export interface Trial {
  model: Model;
  /** The main profile's run comes first. */
  runs: [ProfileRun, ...ProfileRun[]];
  errors: Finding[];
}

/** A guess at the simulations in one search; progress approaches 1 past it, so it never runs backwards. */
const USUAL_SIMULATIONS = 30;

export const errorsOf = ({ result }: ProfileRun): Finding[] =>
  result.findings.filter(({ severity }) => severity === 'error');

/** Runs trials, and counts them. */
export class Trials {
  simulations = 0;

  constructor(private readonly onProgress?: (done: number) => void) {}

  /** By the flow driver, which is quick and smooth. */
  search(plan: Plan): Trial {
    return this.run(resolvePlan(plan), 'flow');
  }

  /** A plan that holds under flow must also hold under the driver that `auto` will show the user. */
  confirm(trial: Trial): Trial {
    return trial.errors.length || chooseMethod(trial.model, 'auto') === 'flow' ? trial : this.run(trial.model, 'exact');
  }

  private run(model: Model, method: 'exact' | 'flow'): Trial {
    const once = (profile: Profile): ProfileRun => {
      this.onProgress?.(1 - Math.exp(-this.simulations / USUAL_SIMULATIONS));
      this.simulations++;
      return runProfile(model, method, profile);
    };
    const [main, ...others] = profilesToHold(model.plan.assumptions?.profile);
    const runs: Trial['runs'] = [once(main), ...others.map(once)];
    return { model, runs, errors: runs.flatMap(errorsOf) };
  }
}

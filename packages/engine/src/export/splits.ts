import { seconds, tidy } from '../base/duration.ts';
import { SPLIT_PRECISION, type SplitPlatform } from '../formulas/split.ts';
import type { Plan, PlanTraffic } from '../plan/schema.ts';

export type Split = Extract<PlanTraffic, { kind: 'split' }>;

export interface PercentStep {
  at: number;
  percent: number;
}

export const splitsOf = ({ traffic = [] }: Plan): Split[] => traffic.filter((source) => source.kind === 'split');

/** The finest of them, where the plan names none. */
export const platformOf = (split: Split): SplitPlatform => split.platform ?? 'appEngineRandom';

export const roundedDown = (percent: number, precision: number): number =>
  tidy(Math.floor(tidy(percent / precision)) * precision);

export const settablePercent = (split: Split, percent: number): number =>
  roundedDown(percent, SPLIT_PRECISION[platformOf(split)]);

/** The steps that take effect within the split's span and the run. One that is in force when it opens moves there. */
export function percentSteps(plan: Plan, split: Split): PercentStep[] {
  const from = seconds(split.from ?? 0);
  const end = Math.min(seconds(plan.duration), seconds(split.until ?? plan.duration));
  return split.steps
    .map(([at, percent]) => ({ at: Math.max(from, seconds(at)), percent }))
    .filter(({ at }, i, all) => at < end && at !== all[i + 1]?.at);
}

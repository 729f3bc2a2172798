import { tidy } from '../base/duration.ts';
import { formatNumber } from '../base/format.ts';
import { InputError } from '../base/problem.ts';
import { LIMITS } from '../limits.ts';
import type { SPLIT_PLATFORMS } from '../plan/traffic-schema.ts';
import { RAMP_RULE, rampCeiling } from '../policy/ramp-rule.ts';
import { FORMULA_LIMITS } from './limits.ts';

export type SplitPlatform = (typeof SPLIT_PLATFORMS)[number];

/** The finest split that each platform accepts, in percent. */
export const SPLIT_PRECISION: Readonly<Record<SplitPlatform, number>> = {
  appEngineRandom: 0.1,
  appEngineCookie: 0.1,
  appEngineIp: 1,
  cloudRun: 1,
};

export interface SplitOptions {
  /** Tasks created per second, by both versions together. */
  rate: number;
  /** The part of the new version's traffic that goes to the new queues. */
  share: number;
  /** In percent. Without it, steps are exact. */
  precision?: number;
  /** Percent on the new version at minute 0. Default: the most that the rule allows. */
  firstPercent?: number;
}

export interface SplitStep {
  minute: number;
  versionPercent: number;
  newQueuesPercent: number;
  oldQueuesPercent: number;
  newQueuesRate: number;
  withinRule: boolean;
}

function check({ rate, share, precision, firstPercent }: SplitOptions): void {
  const refuse = (path: string, expected: string, got: number): never => {
    throw new InputError({ path, message: `Expected ${expected}, got ${got}.` });
  };
  const finest = FORMULA_LIMITS.splitPrecision;
  if (!(rate > 0 && rate <= LIMITS.tasksPerSecond))
    refuse('rate', `tasks per second, above 0 and at most ${formatNumber(LIMITS.tasksPerSecond)}`, rate);
  if (!(share > 0 && share <= 1)) refuse('share', 'a share above 0 and at most 1 (0.5 is half)', share);
  if (precision !== undefined && !(precision >= finest && precision <= 100))
    refuse('precision', `a percentage from ${finest} to 100`, precision);
  if (firstPercent !== undefined && !(firstPercent > 0 && firstPercent <= 100))
    refuse('firstPercent', 'a percentage above 0 and at most 100', firstPercent);
}

/**
 * The traffic split that brings new queues into use under 500/50/5. With a precision, each step is rounded down from
 * the step before; where even the smallest rise breaks the rule, as 1% to 2% does, it is taken and marked.
 */
export function splitTable(options: SplitOptions): { steps: SplitStep[] } {
  check(options);
  const { rate, share, precision, firstPercent } = options;
  const ratePerPercent = (rate * share) / 100;
  const steps: SplitStep[] = [];
  for (let before = 0; before < 100; ) {
    const allowed = tidy(rampCeiling(before * ratePerPercent) / ratePerPercent);
    const wanted = (before === 0 ? firstPercent : undefined) ?? allowed;
    const settable = precision
      ? Math.max(before + precision, Math.floor(tidy(wanted / precision)) * precision)
      : wanted;
    const versionPercent = wanted >= 100 ? 100 : Math.min(100, tidy(settable));
    steps.push({
      minute: (steps.length * RAMP_RULE.everySeconds) / 60,
      versionPercent,
      newQueuesPercent: tidy(versionPercent * share),
      oldQueuesPercent: tidy(100 - versionPercent * share),
      newQueuesRate: tidy(versionPercent * ratePerPercent),
      withinRule: versionPercent <= allowed,
    });
    before = versionPercent;
  }
  return { steps };
}

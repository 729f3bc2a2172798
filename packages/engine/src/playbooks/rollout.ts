import { planDuration, tidy } from '../base/duration.ts';
import { formatMoment, formatRate } from '../base/format.ts';
import { coldRampTime } from '../formulas/drain.ts';
import type { RampStep } from '../formulas/ramp.ts';
import { typeableBelow } from '../formulas/rounding.ts';
import type { PlanEvent } from '../plan/schema.ts';
import { PROFILES } from '../policy/profiles.ts';
import { RAMP_RULE, rampCeiling } from '../policy/ramp-rule.ts';
import { LEAD_IN } from './plan-parts.ts';
import type { WorkedAnswers } from './playbook.ts';

export interface RolloutStep extends RampStep {
  percent: number;
}

/**
 * Whole percents of a release that takes a load from `before` to `after` under 500/50/5.
 * Where even one more percent breaks the rule it is taken, and `rolloutNotes` says so.
 */
export function rolloutSteps(before: number, after: number, from: number = LEAD_IN): RolloutStep[] {
  const steps: RolloutStep[] = [];
  for (let percent = 0, rate = before; percent < 100; ) {
    const allowed = Math.floor(tidy(((rampCeiling(rate) - before) / (after - before)) * 100));
    percent = Math.min(100, Math.max(percent + 1, allowed));
    rate = tidy(before + ((after - before) * percent) / 100);
    steps.push({ at: from + steps.length * RAMP_RULE.everySeconds, percent, rate });
  }
  return steps;
}

export function rolloutNotes(before: number, steps: RolloutStep[]): WorkedAnswers['notes'] {
  const steep = steps.find(({ rate }, i) => rate > tidy(rampCeiling(steps[i - 1]?.rate ?? before)));
  if (!steep) return [];
  const text = `Whole percents are too coarse here: the step to ${steep.percent}% breaks 500/50/5. Start with a finer control, such as a flag in the producer.`;
  return [{ tone: 'warn', text }];
}

export const endOf = (steps: readonly RampStep[]): number => steps.at(-1)?.at ?? 0;

export const splitSteps = (steps: Pick<RolloutStep, 'at' | 'percent'>[]): [string, number][] =>
  steps.map(({ at, percent }) => [planDuration(at), percent]);

export function rolloutTable(steps: RolloutStep[], share: string, load: string): WorkedAnswers['table'] {
  return {
    caption: 'Steps under 500/50/5',
    headers: ['From', share, load],
    rows: steps.map(({ at, percent, rate }) => [formatMoment(at), `${percent}%`, formatRate(rate)]),
  };
}

/**
 * The updates that take a cold queue through `steps`, which begin at `from`. The first step, whose rate the caller
 * sets, is longer by the slowest cold ramp: the rule counts from the rate that was really reached.
 */
export function rateUpdates(queue: string, [first, ...later]: RampStep[], from: number): PlanEvent[] {
  const warmUp = Math.ceil(coldRampTime(PROFILES.slow, first?.rate ?? 0) / 60) * 60;
  return later.map(({ at, rate }) => ({
    kind: 'updateQueue',
    at: planDuration(from + warmUp + at),
    queue,
    set: { rateLimits: { maxDispatchesPerSecond: typeableBelow(rate) } },
  }));
}

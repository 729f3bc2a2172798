import { entry } from '../../base/lists.ts';
import { RAMP_RULE } from '../../policy/ramp-rule.ts';
import { breachesOf, staircaseFor } from '../breaches.ts';
import { stepTime } from '../staircase.ts';
import { size } from './limits.ts';
import type { Move } from './move.ts';

const LONGEST_HOLD = 4 * RAMP_RULE.everySeconds;

export const stepRates: Move = (strategy, trial) =>
  breachesOf(trial)
    .map(({ subject, from }) => {
      const own = strategy.staircases.findLast(
        (stairs) => !stairs.forScaleOut && stairs.subject.name === subject.name && stairs.at <= from,
      );
      const fresh = staircaseFor(trial, subject, from);
      if (!fresh) return false;
      const stepsAt = (at: number): boolean =>
        trial.model.changes.some((change) => change.kind === 'updateQueue' && change.at === at);
      let step = 0;
      while (own && stepTime(own, step + 1) <= from) step++;
      const onStairs =
        own && (fresh.at <= own.at || (stepsAt(stepTime(own, step)) && fresh.at % 60 === 0 && from - fresh.at <= 120));
      if (!own || !onStairs) {
        strategy.staircases.push(fresh);
        for (const queue of fresh.queues) size(strategy, trial.model, queue, 'within');
        return true;
      }
      const missing = fresh.queues.filter((queue) => !own.queues.includes(queue));
      for (const queue of missing) size(strategy, trial.model, queue, 'within');
      own.queues.push(...missing);
      if (missing.length) return true;
      if (step === 0) {
        own.first = own.others + (own.first - own.others) * 0.85;
        return own.first - own.others > own.first / 50;
      }
      // The step before was not carried for long enough.
      const holds = Array.from({ length: Math.max(step, own.holds.length) }, (_, i) => own.holds[i] ?? 0);
      const held = entry(holds, step - 1);
      holds[step - 1] = held + Math.max(20, Math.round(held / 20) * 10);
      own.holds = holds;
      return held < LONGEST_HOLD;
    })
    .includes(true);

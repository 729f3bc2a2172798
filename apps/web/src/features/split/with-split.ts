import { type Plan, planDuration, RAMP_RULE, seconds, tidy } from '@rampwise/engine';
import { pointsOf, type Split, type SplitTraffic } from './split-draft.ts';

/** Long enough after the last step for the rule to judge it and for a backlog to show. */
const SETTLING_SECONDS = 2 * RAMP_RULE.everySeconds;

export interface Placement {
  queue: string;
  oldQueue?: string;
  /** Other traffic into these queues goes, since the split's rate is meant to be all of it. */
  alone: boolean;
}

/** The plan with the schedule as `split` traffic, in place of the queue's earlier split, and long enough to run it. */
export function withSplit(plan: Plan, split: Split, { queue, oldQueue, alone }: Placement): Plan {
  const { traffic = [] } = plan;
  const points = pointsOf(split);
  const earlier = traffic.find((source) => source.kind === 'split' && source.queue === queue);
  const source: SplitTraffic = {
    ...(earlier?.kind === 'split' && earlier),
    kind: 'split',
    queue,
    oldQueue,
    rate: split.rate,
    share: split.share,
    platform: split.platform,
    steps: points.map(({ minute, versionPercent }) => [planDuration(tidy(minute * 60)), versionPercent]),
  };
  if (!oldQueue) delete source.oldQueue;
  if (!split.platform) delete source.platform;
  const kept = traffic.filter((other) => other === earlier || !alone || ![queue, oldQueue].includes(other.queue));
  const needed = Math.ceil((points.at(-1)?.minute ?? 0) * 60) + SETTLING_SECONDS;
  return {
    ...plan,
    duration: needed > seconds(plan.duration) ? planDuration(needed) : plan.duration,
    traffic: earlier ? kept.map((other) => (other === earlier ? source : other)) : [...kept, source],
  };
}

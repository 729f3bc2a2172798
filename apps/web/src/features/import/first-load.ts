import {
  type Duration,
  latencyOf,
  meanLatency,
  type Plan,
  type PlanQueue,
  type PlanTarget,
  type PlanTraffic,
  planDuration,
  rateLimitsOf,
  seconds,
} from '@rampwise/engine';

/** The few things that turn imported queues into a question that has a verdict. */
export interface FirstLoad {
  kind: 'steady' | 'batch';
  /** A queue's ID, or EVERY_QUEUE. Undefined is the first queue. */
  queue?: string;
  /** Tasks per second, or tasks. */
  amount?: number;
  p50?: Duration;
  p95?: Duration;
  duration?: Duration;
  warm: boolean;
}

export const EVERY_QUEUE = '*';

const HOUR = 3600;
const LONGEST_SUGGESTED_RUN = 30 * 24 * HOUR;

export function loadedQueues({ queues }: Plan, { queue }: FirstLoad): PlanQueue[] {
  const chosen = queues.filter(({ id }) => queue === EVERY_QUEUE || id === queue);
  return chosen.length ? chosen : queues.slice(0, 1);
}

const latencyGiven = ({ p50, p95 }: FirstLoad): Pick<PlanTarget, 'latency'> =>
  p50 === undefined || p95 === undefined ? {} : { latency: { kind: 'percentiles', p50, p95 } };

/** What is wrong with the pair of latencies, if anything. */
export function latencyFault({ p50, p95 }: FirstLoad): string | undefined {
  if (p50 === undefined || p95 === undefined) return p50 === p95 ? undefined : 'Give both p50 and p95, or neither.';
  return seconds(p95) < seconds(p50) ? 'p95 must be at least p50.' : undefined;
}

/** Long enough to see a batch end: twice what its tightest limit allows, in whole hours. */
export function suggestedDuration(plan: Plan, load: FirstLoad): Duration {
  if (load.kind === 'steady' || !load.amount || latencyFault(load)) return plan.duration;
  const latency = meanLatency(latencyOf(latencyGiven(load)));
  const rates = loadedQueues(plan, load).map((queue) => {
    const { maxDispatchesPerSecond, maxConcurrentDispatches } = rateLimitsOf(queue);
    return (queue.count ?? 1) * Math.min(maxDispatchesPerSecond, maxConcurrentDispatches / latency);
  });
  return planDuration(Math.min(LONGEST_SUGGESTED_RUN, Math.ceil((2 * load.amount) / Math.min(...rates) / HOUR) * HOUR));
}

export function withFirstLoad(plan: Plan, load: FirstLoad): Plan {
  const { kind, amount, warm } = load;
  const loaded = new Set(loadedQueues(plan, load));
  const reached = new Set([...loaded].map(({ target }) => target));
  const traffic = [...loaded].flatMap(({ id: queue }): PlanTraffic[] => {
    if (!amount) return [];
    return [kind === 'steady' ? { kind, queue, rate: amount } : { kind, queue, tasks: Math.ceil(amount) }];
  });
  return {
    ...plan,
    duration: load.duration ?? suggestedDuration(plan, load),
    queues: plan.queues.map((queue) =>
      warm && loaded.has(queue) && !queue.start ? { ...queue, start: 'warm' } : queue,
    ),
    targets: plan.targets.map((target) => (reached.has(target.id) ? { ...target, ...latencyGiven(load) } : target)),
    ...(traffic.length ? { traffic } : {}),
  };
}

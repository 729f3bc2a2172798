import { SERVICE_LIMITS } from '../limits.ts';
import { applyScenario } from '../plan/scenario.ts';
import type { Plan } from '../plan/schema.ts';
import { rateLimitsOf, retryConfigOf } from '../plan/settings.ts';

/** A number in a plan that is worth varying. The two factors are no field of it, but are named like one. */
export interface Setting {
  path: string;
  label: string;
  value: number;
  whole?: boolean;
  most?: number;
}

const FACTORS: Setting[] = [
  { path: 'trafficFactor', label: 'Traffic factor', value: 1 },
  { path: 'latencyFactor', label: 'Latency factor', value: 1 },
];

const CAPACITY_LABELS: Record<string, string> = {
  limit: 'slots',
  workers: 'workers',
  requests: 'quota',
  minInstances: 'minimum instances',
  maxInstances: 'maximum instances',
  concurrencyPerInstance: 'concurrency per instance',
};
const TRAFFIC_LABELS: Record<string, string> = {
  rate: 'rate',
  startRate: 'first rate',
  peakRate: 'peak rate',
  growth: 'growth',
  tasks: 'tasks',
};

function numbersIn(block: object, labels: Record<string, string>, path: string, owner: string): Setting[] {
  return Object.entries(block).flatMap(([key, value]) =>
    labels[key] && typeof value === 'number'
      ? [
          {
            path: `${path}.${key}`,
            label: `${owner}: ${labels[key]}`,
            value,
            whole: labels === CAPACITY_LABELS || key === 'tasks',
          },
        ]
      : [],
  );
}

export function settingsOf(plan: Plan): Setting[] {
  // An ID of digits alone would read as an index.
  const at = (list: string, id: string, index: number): string => `${list}[${/^\d+$/.test(id) ? index : id}]`;
  return [
    ...FACTORS,
    ...plan.queues.flatMap((queue, i): Setting[] => {
      const [path, limits] = [at('queues', queue.id, i), rateLimitsOf(queue)];
      return [
        {
          path: `${path}.rateLimits.maxDispatchesPerSecond`,
          label: `${queue.id}: max rate`,
          value: limits.maxDispatchesPerSecond,
          most: SERVICE_LIMITS.dispatchesPerSecond,
        },
        {
          path: `${path}.rateLimits.maxConcurrentDispatches`,
          label: `${queue.id}: max concurrent`,
          value: limits.maxConcurrentDispatches,
          whole: true,
          most: SERVICE_LIMITS.concurrentDispatches,
        },
        { path: `${path}.count`, label: `${queue.id}: number of queues`, value: queue.count ?? 1, whole: true },
        { path: `${path}.backlog`, label: `${queue.id}: backlog`, value: queue.backlog ?? 0, whole: true },
        {
          path: `${path}.retryConfig.maxAttempts`,
          label: `${queue.id}: max attempts`,
          value: retryConfigOf(queue).maxAttempts,
          whole: true,
        },
      ];
    }),
    ...plan.targets.flatMap(({ id, errorRate = 0, capacity = {} }, i) => [
      { path: `${at('targets', id, i)}.errorRate`, label: `${id}: error rate (0 to 1)`, value: errorRate, most: 1 },
      ...numbersIn(capacity, CAPACITY_LABELS, `${at('targets', id, i)}.capacity`, id),
    ]),
    ...(plan.traffic ?? []).flatMap((source, i) =>
      numbersIn(source, TRAFFIC_LABELS, `traffic[${i}]`, `${source.kind} into ${source.queue}`),
    ),
  ];
}

const AROUND = [0.25, 0.5, 0.75, 1, 1.5, 2, 3];
const SHARES = [0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5];
const COUNTS = [1, 2, 5, 10, 20, 50, 100];

/** Values on both sides of a setting's own, to start a sweep with. */
export function valuesAround({ value, whole, most = Number.POSITIVE_INFINITY }: Setting): number[] {
  if (most === 1) return SHARES;
  if (value <= 0) return COUNTS;
  const times = (factor: number): number => {
    const round = factor === 1 ? value : Number((value * factor).toPrecision(2));
    return Math.min(most, whole ? Math.max(1, Math.round(round)) : round);
  };
  // A setting near its highest has no room above, so more values go below.
  const factors = value * 3 > most ? [0.05, 0.1, ...AROUND] : AROUND;
  return [...new Set(factors.map(times))];
}

/** A plan with settings at other values. The outcome is not validated. */
export function withSettings(plan: Plan, values: Record<string, number>): Plan {
  const { trafficFactor, latencyFactor, ...set } = values;
  return {
    ...applyScenario(plan, { trafficFactor, latencyFactor, set }),
    ...(plan.scenarios && { scenarios: plan.scenarios }),
  };
}

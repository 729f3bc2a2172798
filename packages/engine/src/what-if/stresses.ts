import { planDuration, seconds } from '../base/duration.ts';
import { LIMITS } from '../limits.ts';
import { resolvePlan } from '../model/resolve.ts';
import { applyScenario } from '../plan/scenario.ts';
import type { Plan, PlanEvent, PlanTraffic } from '../plan/schema.ts';
import { runProfile } from '../simulate/simulate.ts';
import { WHAT_IF_LIMITS } from './limits.ts';

export const STRESS_KINDS = ['traffic', 'latency', 'errors', 'outage'] as const;

/** One way to push a plan, by an amount from `least` to `most`. */
export interface Stress {
  kind: (typeof STRESS_KINDS)[number];
  least: number;
  most: number;
  apply(amount: number): Plan;
  /** When it strikes, for an outage. */
  at?: number;
  alsoFails?: string;
}

/** Time after an outage for the cold ramp and the backlog's drain to show. */
const RECOVERY = 1200;

/** The targets that queues send to, as opposed to those that handlers call. */
function handlersOf(plan: Plan): string[] {
  const rerouted = (plan.events ?? []).flatMap((event) =>
    event.kind === 'updateQueue' ? (event.set?.target ?? []) : [],
  );
  return [...new Set([...plan.queues.map(({ target }) => target), ...rerouted])];
}

function withErrors(plan: Plan, added: number): Plan {
  const handlers = handlersOf(plan);
  const raised = <Settings extends { errorRate?: number }>(settings: Settings): Settings => ({
    ...settings,
    errorRate: Math.min(1, (settings.errorRate ?? 0) + added),
  });
  return {
    ...plan,
    targets: plan.targets.map((target) => (handlers.includes(target.id) ? raised(target) : target)),
    events: plan.events?.map((event) =>
      event.kind === 'updateTarget' && event.set.errorRate !== undefined && handlers.includes(event.target)
        ? { ...event, set: raised(event.set) }
        : event,
    ),
  };
}

/** The same plan run for longer, with each ramp held at the rate that it had reached. */
function runLonger(plan: Plan, duration: number): Plan {
  const { sources } = resolvePlan({ ...plan, events: undefined });
  const held = (source: PlanTraffic, index: number): PlanTraffic => {
    const reached = sources.find(({ traffic }) => traffic === index)?.segments.at(-1)?.rate;
    return source.kind === 'ramp' && source.growth > 0 && source.peakRate === undefined
      ? { ...source, peakRate: reached }
      : source;
  };
  const longest = Math.min(
    LIMITS.durationSeconds,
    Math.floor(LIMITS.subjectSeconds / (plan.queues.length + plan.targets.length)),
  );
  return duration <= seconds(plan.duration)
    ? plan
    : { ...plan, duration: Math.min(longest, duration), traffic: plan.traffic?.map(held) };
}

/** The first moment at which dispatch is at its busiest. */
function busiestMoment(plan: Plan): number {
  const { queues, step } = runProfile(resolvePlan(plan), 'flow', plan.assumptions?.profile ?? 'typical').result;
  const rates = (queues[0]?.series.dispatched ?? []).map((_, point) =>
    queues.reduce((sum, { series }) => sum + (series.dispatched[point] ?? 0), 0),
  );
  const peak = Math.max(...rates);
  return rates.findIndex((rate) => rate >= 0.95 * peak) * step;
}

function outageOf(plan: Plan): Stress {
  const at = busiestMoment(plan);
  const apply = (length: number): Plan => {
    const down = (target: string): PlanEvent => ({
      kind: 'updateTarget',
      target,
      at: planDuration(at),
      until: planDuration(at + length),
      set: { errorRate: 1, errorStatus: 503 },
    });
    return applyScenario(runLonger(plan, Math.ceil(at + 3 * length + RECOVERY)), {
      events: handlersOf(plan).map(down),
    });
  };
  // That no task is lost only because of throttling, which is assumed, is too thin a margin to report.
  return {
    kind: 'outage',
    least: 5,
    most: WHAT_IF_LIMITS.outageSeconds,
    at,
    apply,
    alsoFails: 'outage-outlasts-retries',
  };
}

export function stressesOf(plan: Plan): Stress[] {
  const factor = { least: 0.01, most: WHAT_IF_LIMITS.factor - 1 };
  return [
    { kind: 'traffic', ...factor, apply: (more) => applyScenario(plan, { trafficFactor: 1 + more }) },
    { kind: 'latency', ...factor, apply: (more) => applyScenario(plan, { latencyFactor: 1 + more }) },
    { kind: 'errors', least: 0.001, most: 0.9, apply: (added) => withErrors(plan, added) },
    outageOf(plan),
  ];
}

import { type Plan, type PlanScenario, planDuration, seconds } from '@rampwise/engine';

const OUTAGE = 600;
const MOST_TARGETS = 3;

/** Ready-made scenarios for a plan, less those that it has. */
export function presetsFor(plan: Plan): PlanScenario[] {
  const at = Math.floor(seconds(plan.duration) / 240) * 60;
  const handlers = plan.targets.flatMap(({ id }, i) =>
    plan.queues.some(({ target }) => target === id) ? [`targets[${i}].errorRate`] : [],
  );
  const presets: PlanScenario[] = [
    { name: 'Twice the latency', latencyFactor: 2 },
    { name: '50% more traffic', trafficFactor: 1.5 },
    { name: '5% errors', set: Object.fromEntries(handlers.map((path) => [path, 0.05])) },
    ...plan.targets.slice(0, MOST_TARGETS).map(
      ({ id }): PlanScenario => ({
        name: `${id.slice(0, 70)} down for 10 minutes`,
        events: [
          {
            kind: 'updateTarget',
            target: id,
            at: planDuration(at),
            until: planDuration(at + OUTAGE),
            set: { errorRate: 1, errorStatus: 503 },
          },
        ],
      }),
    ),
  ];
  return presets.filter(({ name }) => !plan.scenarios?.some((scenario) => scenario.name === name));
}

export function unusedName(plan: Plan, stem: string): string {
  for (let n = 1; ; n++) {
    const name = n > 1 ? `${stem} ${n}` : stem;
    if (!plan.scenarios?.some((scenario) => scenario.name === name)) return name;
  }
}

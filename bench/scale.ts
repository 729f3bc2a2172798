import type { Plan } from '@rampwise/engine';
import { BUILT_CLI } from '../scripts/serve-build.mjs';
import { median, type Row, type Section } from './section.ts';
import { steadyPlan, type TimedRun, timeCommand } from './workloads.ts';

type Cost = Pick<TimedRun, 'seconds' | 'peakMegabytes'>;

const USUAL = 2500;

const CASES: [string, Plan][] = [
  ['ten times the duration', steadyPlan(10 * USUAL)],
  ['ten times the rate, on ten queues', steadyPlan(USUAL, { count: 10 }, 4000)],
  ['ten times the queues', steadyPlan(USUAL, { count: 10 })],
  ['a backlog of 10 million, drained', steadyPlan(10 * USUAL, { backlog: 10_000_000 }, 0)],
  ['10 million arrivals held by a pause', steadyPlan(10 * USUAL, { start: 'paused' })],
];

function typical(plan: Plan, method: 'exact' | 'flow'): Cost {
  const runs = [0, 1, 2].map(() => timeCommand(BUILT_CLI, plan, method));
  return {
    seconds: median(runs.map(({ seconds }) => seconds)),
    peakMegabytes: median(runs.map(({ peakMegabytes }) => peakMegabytes)),
  };
}

const shown = ({ seconds, peakMegabytes }: Cost): string => `${seconds.toFixed(2)} s, ${peakMegabytes.toFixed(0)} MB`;

export const section: Section = {
  title: 'Time and memory at ten times the size',
  measure: async (): Promise<Row[]> =>
    (['exact', 'flow'] as const).flatMap((method) => {
      const usual = typical(steadyPlan(USUAL), method);
      return CASES.map(([what, plan]) => {
        const run = typical(plan, method);
        const ratio = `time ${(run.seconds / usual.seconds).toFixed(1)}, memory ${(run.peakMegabytes / usual.peakMegabytes).toFixed(1)}`;
        return {
          what: `${method}: ${what}`,
          measured: shown(run),
          beside: `one million tasks: ${shown(usual)}`,
          ratio,
        };
      });
    }),
};

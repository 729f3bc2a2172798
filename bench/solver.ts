import { readdirSync, readFileSync } from 'node:fs';
import type { Plan } from '@rampwise/engine';
import { readPlan } from '@rampwise/engine/plan-text';
import { simulate } from '@rampwise/engine/simulate';
import { solve } from '@rampwise/engine/solve';
import { median, type Row, type Section } from './section.ts';

const EXAMPLES = new URL('../examples/', import.meta.url);

function milliseconds(work: () => unknown, rounds: number): number {
  return median(
    Array.from({ length: rounds }, () => {
      const start = performance.now();
      work();
      return performance.now() - start;
    }),
  );
}

function row(name: string, plan: Plan): Row[] {
  const solution = solve(plan);
  if (solution.plan && !solution.changes.length) return [];
  const timing = solution.plan ? solution.timing : undefined;
  const outcome = solution.plan
    ? timing
      ? `${(timing.at / timing.soonestPossible).toFixed(3)} of the soonest possible`
      : 'solved'
    : 'no plan';
  const solving = milliseconds(() => solve(plan), 3);
  const flow = milliseconds(() => simulate(solution.plan ?? plan, { method: 'flow' }), 7);
  return [
    {
      what: `${name}: ${outcome}`,
      measured: `${solving.toFixed(0)} ms, ${solution.simulations} simulations`,
      beside: `one flow run: ${flow.toFixed(1)} ms`,
      ratio: (solving / flow).toFixed(0),
    },
  ];
}

export const section: Section = {
  title: 'Solver, on every failing example',
  measure: async (): Promise<Row[]> =>
    readdirSync(EXAMPLES)
      .filter((name) => name.endsWith('.yaml'))
      .flatMap((name) => row(name.replace('.yaml', ''), readPlan(readFileSync(new URL(name, EXAMPLES), 'utf8')))),
};

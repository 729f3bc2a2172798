import { applyScenario, type Plan, type PlanScenario, type Result } from '@rampwise/engine';
import { scenarioBetween } from '@rampwise/engine/what-if';
import { type UseQueryResult, useQueries } from '@tanstack/react-query';
import { useMemo } from 'react';
import { create } from 'zustand';
import { resultQuery, useSimulation } from '../../api/use-simulation.ts';
import { usePlan } from '../../state/plan-store.ts';
import { unusedName } from './presets.ts';

interface Outcome {
  result?: Result;
  error?: Error | null;
}

interface ScenarioRun extends Outcome {
  label: string;
  scenario: PlanScenario;
}

/** A copy of the plan to compare later edits with. It is in no link until it is kept as a scenario. */
const usePinned = create<{ pinned?: { plan: Plan; result: Result; documentId: string } }>(() => ({}));

export function pin(plan: Plan, result: Result): void {
  usePinned.setState({ pinned: { plan, result, documentId: usePlan.getState().documentId } });
}

export const unpin = (): void => usePinned.setState({ pinned: undefined });

const outcomesOf = (queries: UseQueryResult<Result>[]): Outcome[] =>
  queries.map(({ data, error }) => ({ result: data, error }));

/** The plan's scenarios and then the pinned copy. They are simulated once the plan's own result is in. */
export function useScenarioRuns(plan: Plan): ScenarioRun[] {
  const documentId = usePlan((state) => state.documentId);
  const pinned = usePinned((state) => (state.pinned?.documentId === documentId ? state.pinned : undefined));
  const enabled = useSimulation((state) => !state.running);
  const queries = useMemo(
    () => (plan.scenarios ?? []).map((scenario) => ({ ...resultQuery(applyScenario(plan, scenario)), enabled })),
    [plan, enabled],
  );
  const outcomes = useQueries({ queries, combine: outcomesOf });
  return useMemo(() => {
    const runs = (plan.scenarios ?? []).map((scenario, i) => ({ label: scenario.name, scenario, ...outcomes[i] }));
    if (!pinned) return runs;
    const label = unusedName(plan, 'Pinned');
    return [...runs, { label, scenario: scenarioBetween(plan, pinned.plan, label), result: pinned.result }];
  }, [plan, pinned, outcomes]);
}

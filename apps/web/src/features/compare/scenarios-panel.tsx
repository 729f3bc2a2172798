import { applyScenario, LIMITS, type Plan, type PlanScenario, type Result } from '@rampwise/engine';
import { describeScenario, scenarioBetween } from '@rampwise/engine/what-if';
import { type UseQueryResult, useQueries } from '@tanstack/react-query';
import { Pencil, Pin, Plus, X } from 'lucide-react';
import { type ReactElement, useMemo, useState } from 'react';
import { create } from 'zustand';
import { resultQuery, useSimulation } from '../../api/use-simulation.ts';
import { ResultCharts } from '../../charts/result-charts.tsx';
import { announce } from '../../state/notices.ts';
import { usePlan } from '../../state/plan-store.ts';
import { worstFirst } from '../../state/queue-order.ts';
import { useView } from '../../state/view-store.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { ChoiceField } from '../../ui/choice-fields.tsx';
import { Panel } from '../../ui/panel.tsx';
import { presetsFor, unusedName } from './presets.ts';
import { ScenarioDialog } from './scenario-dialog.tsx';
import { type ScenarioRow, ScenarioTable } from './scenario-table.tsx';

/** A copy of the plan to compare later edits with. It is in no link until it is kept as a scenario. */
const usePinned = create<{ plan?: Plan }>(() => ({}));

const outcomesOf = (
  queries: UseQueryResult<Result>[],
): { results: (Result | undefined)[]; errors: (Error | null)[] } => ({
  results: queries.map(({ data }) => data),
  errors: queries.map(({ error }) => error),
});

function saveScenarios(scenarios: PlanScenario[]): void {
  usePlan.getState().edit([{ path: 'scenarios', value: scenarios.length ? scenarios : undefined }]);
}

function adopt(plan: Plan, scenario: PlanScenario): void {
  const adopted = applyScenario(plan, scenario);
  // Each of the others, and the old baseline, is restated against the new one, so that none changes its meaning.
  const others = [
    { name: unusedName(plan, 'Earlier baseline') },
    ...(plan.scenarios ?? []).filter((other) => other !== scenario),
  ];
  usePlan.getState().replace({
    ...adopted,
    scenarios: others.map((other) => scenarioBetween(adopted, applyScenario(plan, other), other.name)),
  });
  announce(`"${scenario.name}" is now the baseline.`, { undoable: true });
}

function Overlaid({
  plan,
  result,
  overlays,
}: {
  plan: Plan;
  result: Result;
  overlays: { label: string; result: Result }[];
}): ReactElement {
  const queueId = useView((state) => state.queueId) ?? worstFirst(result)[0]?.id ?? '';
  const baseline = useMemo(() => ({ ...result, profiles: undefined }), [result]);
  const options = result.queues.map(({ id }) => ({ value: id, label: id }));
  const heading = options.length > 1 && (
    <ChoiceField label="Queue" value={queueId} options={options} onChange={useView.getState().selectQueue} />
  );
  return <ResultCharts result={baseline} plan={plan} queueId={queueId} overlays={overlays} heading={heading} />;
}

export function ScenariosPanel({ plan, result }: { plan: Plan; result: Result }): ReactElement {
  const pinnedPlan = usePinned((state) => state.plan);
  const stale = useSimulation((state) => state.stale);
  const [editing, setEditing] = useState<{ index: number; initial: PlanScenario }>();
  const saved = plan.scenarios ?? [];
  const scenarios = useMemo(
    () => [
      ...(plan.scenarios ?? []),
      ...(pinnedPlan ? [scenarioBetween(plan, pinnedPlan, unusedName(plan, 'Pinned'))] : []),
    ],
    [plan, pinnedPlan],
  );
  const { results, errors } = useQueries({
    queries: scenarios.map((scenario) => resultQuery(applyScenario(plan, scenario), 'variation')),
    combine: outcomesOf,
  });
  const overlays = useMemo(
    () => scenarios.flatMap(({ name }, i) => (results[i] ? [{ label: name, result: results[i] }] : [])),
    [scenarios, results],
  );
  const locked = stale || saved.length >= LIMITS.scenarios;

  const actionsOf = (scenario: PlanScenario, index: number): ReactElement => {
    const unpin = (): void => usePinned.setState({ plan: undefined });
    const keep = (): void => {
      saveScenarios([...saved, scenario]);
      unpin();
    };
    return index === saved.length ? (
      <>
        <Button small disabled={locked} onClick={keep}>
          Keep in plan
        </Button>
        <IconButton small label="Unpin" icon={X} onClick={unpin} />
      </>
    ) : (
      <>
        <Button small disabled={stale} aria-label={`Adopt ${scenario.name}`} onClick={() => adopt(plan, scenario)}>
          Adopt
        </Button>
        <IconButton
          small
          disabled={stale}
          label={`Edit ${scenario.name}`}
          icon={Pencil}
          onClick={() => setEditing({ index, initial: scenario })}
        />
        <IconButton
          small
          disabled={stale}
          label={`Remove ${scenario.name}`}
          icon={X}
          onClick={() => saveScenarios(saved.toSpliced(index, 1))}
        />
      </>
    );
  };
  const rows: ScenarioRow[] = [
    { name: 'Baseline', changes: ['the plan as it is'], result },
    ...scenarios.map((scenario, i) => ({
      name: scenario.name,
      changes: describeScenario(plan, scenario),
      result: results[i],
      error: errors[i],
      actions: actionsOf(scenario, i),
    })),
  ];
  const pin = (
    <Button
      small
      icon={Pin}
      title="Keep the plan as it is now, to compare your next edits with"
      onClick={() => usePinned.setState({ plan })}
    >
      Pin to compare edits
    </Button>
  );
  return (
    <>
      <Panel
        title="Scenarios"
        note="Variations that travel with the plan and its link, simulated with the same seed."
        actions={pin}
      >
        <div className="stack">
          {scenarios.length > 0 && <ScenarioTable rows={rows} />}
          <div className="row no-print">
            {presetsFor(plan).map((preset) => (
              <Button
                key={preset.name}
                small
                icon={Plus}
                disabled={locked}
                onClick={() => saveScenarios([...saved, preset])}
              >
                {preset.name}
              </Button>
            ))}
            <Button
              small
              icon={Plus}
              disabled={locked}
              onClick={() => setEditing({ index: saved.length, initial: { name: unusedName(plan, 'Scenario') } })}
            >
              Your own…
            </Button>
          </div>
        </div>
      </Panel>
      {scenarios.length > 0 && <Overlaid plan={plan} result={result} overlays={overlays} />}
      {editing && <ScenarioDialog {...editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}

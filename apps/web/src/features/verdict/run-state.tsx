import type { Problem } from '@rampwise/engine';
import type { ReactElement } from 'react';
import { ApiError } from '../../api/client.ts';
import { simulateAgain, useSimulation, useSimulationProgress } from '../../api/use-simulation.ts';
import { usePlan } from '../../state/plan-store.ts';
import { useView } from '../../state/view-store.ts';
import { Banner } from '../../ui/banner.tsx';
import { Button } from '../../ui/button.tsx';
import { ErrorBanner } from '../../ui/problem-list.tsx';
import { Progress } from '../../ui/progress.tsx';

function ProblemBanner({ title, problem, others }: { title: string; problem: Problem; others: number }): ReactElement {
  const { path, line, message } = problem;
  // The form has no place for scenarios, and their own tab waits for a valid plan.
  const scenario = line ? undefined : /^scenarios\[\d+\]/.exec(path ?? '')?.[0];
  const show = scenario ? (
    <Button small onClick={() => usePlan.getState().edit([{ path: scenario }])}>
      Remove the scenario
    </Button>
  ) : (
    <Button small onClick={() => useView.getState().revealField(path ?? 'duration')}>
      Show
    </Button>
  );
  return (
    <Banner tone="warn" title={title} action={(path || line) && show}>
      {line ? `Line ${line}: ` : path && <code>{path}: </code>}
      {message}
      {others > 0 && ` And ${others} more.`}
    </Banner>
  );
}

/** Why the result on screen is not that of the plan as edited. */
export function Obstacle(): ReactElement | null {
  const problems = usePlan((state) => state.problems);
  const error = useSimulation((state) => state.error);
  const exact = useView((state) => state.method === 'exact');
  const [problem] = problems;
  if (problem)
    return <ProblemBanner title="Showing the last valid plan." problem={problem} others={problems.length - 1} />;
  if (!error) return null;
  if (exact) {
    return (
      <Banner tone="warn" title="The exact run did not finish." onDismiss={() => useView.getState().setMethod('auto')}>
        {error.message}
      </Banner>
    );
  }
  const [refusal, ...others] = error instanceof ApiError ? error.problems : [];
  if (refusal) return <ProblemBanner title="This plan cannot be simulated." problem={refusal} others={others.length} />;
  return <ErrorBanner error={error} onRetry={() => simulateAgain()} />;
}

export function RunProgress({ label, onCancel }: { label: string; onCancel?: () => void }): ReactElement {
  const done = useSimulationProgress((state) => state.done);
  return <Progress label={label} value={done} onCancel={onCancel} />;
}

export function FirstRun(): ReactElement | null {
  const failed = useSimulation((state) => state.error !== undefined);
  if (failed) return null;
  return (
    <div className="verdict-waiting">
      <RunProgress label="Simulating" />
    </div>
  );
}

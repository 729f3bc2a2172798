import { applyEdits, checkPlan, diffPlans, type Plan, retryConfigOf, seconds } from '@rampwise/engine';
import { terraformDiff } from '@rampwise/engine/export';
import { retryTimeline } from '@rampwise/engine/formulas';
import { type ReactNode, useMemo } from 'react';
import { PlanDiff } from '../../charts/plan-diff.tsx';
import { announce } from '../../state/notices.ts';
import { usePlan } from '../../state/plan-store.ts';
import { useView } from '../../state/view-store.ts';
import { Banner } from '../../ui/banner.tsx';
import { Button } from '../../ui/button.tsx';
import { ChoiceField } from '../../ui/choice-fields.tsx';
import { CodeBlock } from '../../ui/code-block.tsx';
import { Panel } from '../../ui/panel.tsx';
import { ProblemList } from '../../ui/problem-list.tsx';
import { AttemptChart } from './attempt-chart.tsx';
import { AttemptTable } from './attempt-table.tsx';
import { GoalPanel } from './goal-panel.tsx';
import { trySettings, useRetryDraft } from './retry-draft.ts';
import { RetryFields } from './retry-fields.tsx';
import { stopReason } from './stop-reason.ts';
import './retries.css';

function Apply({ plan, next, queueId, valid }: { plan: Plan; next: Plan; queueId: string; valid: boolean }): ReactNode {
  const edits = diffPlans(plan, next);
  const editorHasErrors = usePlan((state) => state.problems.length > 0);
  if (edits.length === 0) return null;
  const diff = valid && terraformDiff(plan, next);
  const apply = (): void => {
    usePlan.getState().replace(next);
    trySettings(queueId);
    announce(`Retry settings applied to ${queueId}.`, { undoable: true });
  };
  return (
    <Panel
      title="Not yet in the plan"
      note={editorHasErrors && 'Correct the errors in the editor first.'}
      actions={
        <>
          <Button onClick={() => trySettings(queueId)}>Discard</Button>
          <Button variant="primary" disabled={!valid || editorHasErrors} onClick={apply}>
            Apply to {queueId}
          </Button>
        </>
      }
    >
      <div className="stack">
        <PlanDiff before={plan} after={next} />
        {diff && <CodeBlock label="Terraform, before and after" filename="retries.diff" code={diff} />}
      </div>
    </Panel>
  );
}

export default function RetriesTab(): ReactNode {
  const plan = usePlan((state) => state.plan);
  const chosenId = useView((state) => state.queueId);
  const draft = useRetryDraft();
  const index = Math.max(
    0,
    plan.queues.findIndex(({ id }) => id === chosenId),
  );
  const queueId = plan.queues[index]?.id ?? '';
  const tried = draft.tried.get(queueId);
  const latency = seconds(draft.latency ?? 0);
  const { next, problems, life } = useMemo(() => {
    const edits = Object.entries(tried ?? {}).map(([key, value]) => ({
      path: `queues[${index}].retryConfig.${key}`,
      value,
    }));
    const edited = applyEdits(plan, edits);
    const checked = checkPlan(edited);
    const config = checked.plan && retryConfigOf(edited.queues[index] ?? {});
    return {
      next: edited,
      problems: checked.problems,
      life: config && { config, timeline: retryTimeline(config, latency) },
    };
  }, [plan, index, tried, latency]);
  const reason = life && stopReason(life.config, life.timeline, latency);
  const overridden = plan.traffic?.some((source) => source.queue === queueId && source.retryConfig);
  return (
    <div className="stack">
      <Panel
        title={`Retries in ${queueId}`}
        note="One task that always fails, on a queue that keeps up. Throttling or a backlog makes every attempt later; the Timeline shows that."
        actions={
          plan.queues.length > 1 && (
            <ChoiceField
              label="Queue"
              value={queueId}
              onChange={useView.getState().selectQueue}
              options={plan.queues.map(({ id }) => ({ value: id, label: id }))}
            />
          )
        }
      >
        <div className="stack">
          <RetryFields queueId={queueId} settings={next.queues[index]?.retryConfig ?? {}} />
          {reason ? (
            <Banner tone={reason.surprising ? 'warn' : 'info'} title={reason.headline}>
              {reason.detail}
              {overridden && " Some of this queue's traffic has retry settings of its own, which override these."}
            </Banner>
          ) : (
            <Banner tone="fail">
              <ProblemList problems={problems} />
            </Banner>
          )}
        </div>
      </Panel>
      {life && <AttemptChart timeline={life.timeline} />}
      {life && <GoalPanel queueId={queueId} config={life.config} outcome={life.timeline} latency={latency} />}
      <Apply plan={plan} next={next} queueId={queueId} valid={life !== undefined} />
      {life && <AttemptTable timeline={life.timeline} />}
    </div>
  );
}

import { checkPlan, formatRate, type Plan, rateLimitsOf } from '@rampwise/engine';
import { type ReactNode, useState } from 'react';
import { PlanDiff } from '../../charts/plan-diff.tsx';
import { announce } from '../../state/notices.ts';
import { usePlan } from '../../state/plan-store.ts';
import { useView } from '../../state/view-store.ts';
import { Banner } from '../../ui/banner.tsx';
import { Button } from '../../ui/button.tsx';
import { CheckField, ChoiceField } from '../../ui/choice-fields.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { ProblemList } from '../../ui/problem-list.tsx';
import { type Split, splitTrafficOf, useSplitDraft } from './split-draft.ts';
import { withSplit } from './with-split.ts';

const NO_QUEUE = '';

export function AddToPlan({ plan, split, onClose }: { plan: Plan; split: Split; onClose: () => void }): ReactNode {
  const earlier = splitTrafficOf(plan);
  const [queue, setQueue] = useState(earlier?.queue ?? plan.queues.at(-1)?.id ?? NO_QUEUE);
  const [chosenOld, setOld] = useState(earlier?.oldQueue ?? NO_QUEUE);
  const [alone, setAlone] = useState(!earlier);
  const editorHasErrors = usePlan((state) => state.problems.length > 0);
  const oldQueue = chosenOld === queue ? NO_QUEUE : chosenOld;
  const next = withSplit(plan, split, { queue, oldQueue, alone });
  const { problems } = checkPlan(next);
  const options = plan.queues.map(({ id }) => ({ value: id, label: id }));
  const hasOther = plan.traffic?.some((source) => source !== earlier && [queue, oldQueue].includes(source.queue));
  const planned = plan.queues.find(({ id }) => id === queue);
  const limit = planned ? (planned.count ?? 1) * rateLimitsOf(planned).maxDispatchesPerSecond : 0;

  const apply = (): void => {
    usePlan.getState().replace(next);
    if (splitTrafficOf(next)?.queue === queue) useSplitDraft.setState({ split: undefined });
    useView.setState({ tab: 'timeline', queueId: queue, zoom: null });
    announce(`The split now feeds ${queue}.`, { undoable: true });
    onClose();
  };
  return (
    <Dialog
      title="Put the split into the plan"
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" disabled={problems.length > 0 || editorHasErrors} onClick={apply}>
            Apply and simulate
          </Button>
        </>
      }
    >
      <div className="stack">
        <div className="fields split-fields">
          <ChoiceField label="New queues" value={queue} options={options} onChange={setQueue} />
          <ChoiceField
            label="Old queues"
            value={oldQueue}
            onChange={setOld}
            options={[
              { value: NO_QUEUE, label: 'Not in this plan' },
              ...options.filter(({ value }) => value !== queue),
            ]}
          />
        </div>
        {hasOther && (
          <CheckField label="Remove the other traffic into these queues" checked={alone} onChange={setAlone} />
        )}
        {limit < split.rate * split.share && (
          <Banner tone="warn">
            {queue} starts with a limit of {formatRate(limit)}, and the split ends at{' '}
            {formatRate(split.rate * split.share)}.
          </Banner>
        )}
        {editorHasErrors && <Banner tone="fail">Correct the errors in the editor first.</Banner>}
        {problems.length > 0 && <ProblemList problems={problems} />}
        <PlanDiff before={plan} after={next} />
      </div>
    </Dialog>
  );
}

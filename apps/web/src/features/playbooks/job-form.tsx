import type { Plan } from '@rampwise/engine';
import type { Playbook } from '@rampwise/engine/playbooks';
import { ArrowLeft } from 'lucide-react';
import { type ReactElement, useId } from 'react';
import { announce } from '../../state/notices.ts';
import { usePlan } from '../../state/plan-store.ts';
import { type Tab, useView } from '../../state/view-store.ts';
import { Banner } from '../../ui/banner.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { ErrorBanner, ProblemList } from '../../ui/problem-list.tsx';
import { Progress } from '../../ui/progress.tsx';
import { QuestionField } from './question-field.tsx';
import { useAnswers } from './use-answers.ts';
import { type Search, useSafePlan } from './use-safe-plan.ts';
import { WorkedSheet } from './worked-sheet.tsx';

interface JobFormProps {
  playbook: Playbook;
  onBack: () => void;
  onClose: () => void;
}

function SearchState({
  search,
  onCancel,
  onOpenDraft,
}: {
  search: Search;
  onCancel: () => void;
  onOpenDraft: () => void;
}): ReactElement | null {
  if (search.state === 'idle') return null;
  return (
    <div className="job-search">
      {search.state === 'running' && (
        <Progress label="Checking all three profiles" value={search.done} onCancel={onCancel} />
      )}
      {search.state === 'failed' && <ErrorBanner error={search.error} />}
      {search.state === 'blocked' && (
        <Banner
          tone="fail"
          title="No safe plan was found."
          action={
            <Button small onClick={onOpenDraft}>
              Open it anyway
            </Button>
          }
        >
          {search.obstacle.reason}{' '}
          {search.obstacle.remedies.map(({ summary }) => `This would do: ${summary}`).join(' ')}
        </Banner>
      )}
    </div>
  );
}

export function JobForm({ playbook, onBack, onClose }: JobFormProps): ReactElement {
  const { asked, given, answer, worked, problems } = useAnswers(playbook);
  const open = (plan: Plan, tab: Tab): void => {
    usePlan.getState().open(plan);
    useView.getState().setTab(tab);
    onClose();
  };
  const { search, start, cancel } = useSafePlan((plan) => {
    open(plan, playbook.focus);
    announce('Checked under all three profiles. The Runbook tab has its commands.');
  });
  const formId = useId();
  const ready = problems.length ? undefined : worked;
  const firstAttempt = ready?.firstAttempt;
  const unplaced = problems.filter(({ path }) => !asked.some(([key]) => key === path));
  const footer = (
    <>
      <SearchState
        search={search}
        onCancel={cancel}
        onOpenDraft={() => ready && open({ ...ready.draft, description: undefined }, 'findings')}
      />
      <Button className="job-back" variant="ghost" icon={ArrowLeft} onClick={onBack}>
        All jobs
      </Button>
      {worked?.firstAttempt && (
        <Button
          disabled={!firstAttempt}
          onClick={() => firstAttempt && open(firstAttempt, playbook.focus === 'runbook' ? 'findings' : playbook.focus)}
        >
          Open first attempt
        </Button>
      )}
      <Button variant="primary" disabled={!ready} type="submit" form={formId}>
        Open safe plan
      </Button>
    </>
  );
  return (
    <Dialog title={playbook.title} wide onClose={onClose} footer={footer}>
      <div className="job-form">
        <form
          id={formId}
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            if (ready) start(ready);
          }}
        >
          <p className="muted">{playbook.summary}</p>
          <div className="job-questions">
            {asked.map(([key, question]) => (
              <div key={key} data-kind={question.kind}>
                <QuestionField
                  question={question}
                  given={given[key]}
                  error={problems.find(({ path }) => path === key)?.message}
                  onAnswer={(value) => {
                    cancel();
                    answer(key, value);
                  }}
                />
              </div>
            ))}
          </div>
        </form>
        <section className="job-sheet stack" aria-label="Worked answers" data-stale={!ready}>
          <h3 className="eyebrow">{ready ? 'Worked out by formula' : 'Out of date until the answers are corrected'}</h3>
          {unplaced.length > 0 && (
            <Banner tone="fail" title="These answers make a plan that is past a limit.">
              <ProblemList problems={unplaced} />
            </Banner>
          )}
          {worked && <WorkedSheet worked={worked} />}
        </section>
      </div>
    </Dialog>
  );
}

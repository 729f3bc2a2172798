import type { ReactElement, ReactNode } from 'react';
import { Banner } from '../../ui/banner.tsx';
import { ErrorBanner } from '../../ui/problem-list.tsx';
import { Progress } from '../../ui/progress.tsx';
import type { PlanJob } from './use-plan-job.ts';

interface JobFrameProps {
  job: PlanJob<unknown>;
  /** What is being done. */
  label: string;
  children: ReactNode;
}

/** Commands for a plan that has since changed are faded, and cannot be copied. */
export function JobFrame({ job, label, children }: JobFrameProps): ReactElement {
  if (job.error) return <ErrorBanner error={job.error} onRetry={job.retry} />;
  return (
    <div className="runbook-frame stack">
      {job.working && (
        <div className="runbook-progress" data-over={job.answer !== undefined}>
          <Progress label={label} value={job.done} />
        </div>
      )}
      {job.stale && !job.working && (
        <Banner tone="warn">The plan has an error, so this is out of date. Correct it in the editor.</Banner>
      )}
      <div className="stack" data-stale={job.stale} inert={job.stale}>
        {children}
      </div>
    </div>
  );
}

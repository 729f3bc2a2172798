import { formatMoment } from '@rampwise/engine';
import { describeMargin, describeStress, type Margin } from '@rampwise/engine/what-if';
import type { ReactElement } from 'react';
import { useMarginProgress, useMargins } from '../../api/use-margins.ts';
import { useSimulation } from '../../api/use-simulation.ts';
import { Panel } from '../../ui/panel.tsx';
import { ErrorBanner } from '../../ui/problem-list.tsx';
import { Progress } from '../../ui/progress.tsx';

function Limit({ margin }: { margin: Margin }): ReactElement {
  const { kind, failure, failsAt } = margin;
  return (
    <>
      <p className="margin-figure">{describeMargin(margin)}</p>
      <p className="small muted">
        {failure && failsAt !== null
          ? `With ${describeStress(kind, failsAt)}: ${failure.message}`
          : 'Nothing in the plan fails. Give it an objective, such as the longest wait, to see what does.'}
      </p>
    </>
  );
}

function Card({ margin }: { margin: Margin }): ReactElement {
  const { kind, at, rampAside } = margin;
  return (
    <li className="stack tight">
      <h3 className="eyebrow">
        {kind}
        {at !== undefined && ` from ${formatMoment(at)}`}
      </h3>
      <Limit margin={margin} />
      {rampAside && (
        <>
          <h4 className="small margin-aside">If breaking 500/50/5 does no harm</h4>
          <Limit margin={{ kind, ...rampAside }} />
        </>
      )}
    </li>
  );
}

export function MarginsPanel(): ReactElement {
  const { fails, query } = useMargins();
  const stale = useSimulation((state) => state.stale);
  const done = useMarginProgress((state) => state.done);
  const body = (): ReactElement => {
    if (fails) return <p className="muted">The plan fails as it is, so it has no margin. Fix it first.</p>;
    if (stale) return <p className="muted">Waiting for the result of the plan as it is now.</p>;
    if (query.error) return <ErrorBanner error={query.error} onRetry={() => query.refetch()} />;
    if (!query.data) return <Progress label="Finding margins" value={done} />;
    if (query.data.failure)
      return <p>There is no margin: with chance averaged out, the plan fails. {query.data.failure.message}</p>;
    return (
      <ul className="margins">
        {query.data.margins.map((margin) => (
          <Card key={margin.kind} margin={margin} />
        ))}
      </ul>
    );
  };
  return (
    <Panel
      title="Margins"
      note="What the plan withstands, one thing at a time, before any profile fails it. By the flow driver."
    >
      {body()}
    </Panel>
  );
}

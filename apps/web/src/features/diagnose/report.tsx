import { formatDuration, type Plan } from '@rampwise/engine';
import { CAUSE_NAMES, type Diagnosis, formatUtc, type Incident, MINUTE } from '@rampwise/engine/diagnose';
import { lazy, type ReactElement, Suspense } from 'react';
import { announce } from '../../state/notices.ts';
import { usePlan } from '../../state/plan-store.ts';
import { useView } from '../../state/view-store.ts';
import { Banner } from '../../ui/banner.tsx';
import { Button } from '../../ui/button.tsx';
import { ChoiceField } from '../../ui/choice-fields.tsx';
import { Panel } from '../../ui/panel.tsx';
import { ProblemList } from '../../ui/problem-list.tsx';
import { Answer, Reasoning } from './answer.tsx';
import { useCase } from './case-store.ts';
import { Steps } from './steps.tsx';

// Typed numbers need no chart, so their answer does not wait for the chart library.
const IncidentCharts = lazy(async () => ({ default: (await import('./incident-charts.tsx')).IncidentCharts }));
const ReplayCharts = lazy(async () => ({ default: (await import('./incident-charts.tsx')).ReplayCharts }));

function openPlan(plan: Plan): void {
  usePlan.getState().open(plan, { touched: true });
  useView.getState().setTab('timeline');
  announce(`Opened "${plan.name}".`, { undoable: true });
}

function MomentChoice({ start, limitedBy }: Incident): ReactElement {
  const at = useCase((state) => state.at);
  const spans = limitedBy.map(({ from, to, cause }) => ({
    value: String(start + to - MINUTE),
    label: `${formatUtc(start + from).slice(5)}, ${formatDuration(to - from)}: ${CAUSE_NAMES[cause]}`,
  }));
  return (
    <ChoiceField
      label="Explain"
      value={String(at ?? '')}
      options={[{ value: '', label: 'The main incident' }, ...spans]}
      onChange={(value) => useCase.setState({ at: value ? Number(value) : undefined })}
    />
  );
}

export function Report({ diagnosis }: { diagnosis: Diagnosis }): ReactElement {
  const { at, notes, fetch, incident, replay, plan, confirm, alerts } = diagnosis;
  return (
    <>
      <Answer {...diagnosis} />
      {notes.length > 0 && (
        <Banner tone="info" title="About the data.">
          <ProblemList problems={notes} />
        </Banner>
      )}
      {incident && (
        <Panel
          title="Over time"
          note={`From ${formatUtc(incident.start)}. The minute explained is tinted.`}
          actions={incident.limitedBy.length > 1 && <MomentChoice {...incident} />}
        >
          <Suspense fallback={<p className="muted">Drawing…</p>}>
            <IncidentCharts incident={incident} at={at} />
          </Suspense>
        </Panel>
      )}
      <Reasoning {...diagnosis} />
      {fetch.length > 0 && (
        <Panel title="What to fetch" note="Add the files that these write, or type what they show.">
          <Steps steps={fetch} />
        </Panel>
      )}
      {plan && (
        <Panel
          title={replay ? 'The model against this data' : 'Try changes first'}
          note={replay?.summary ?? 'These numbers as a plan for the next hour.'}
          actions={<Button onClick={() => openPlan(plan)}>Open as a plan</Button>}
          flush={!replay}
        >
          <Suspense>{replay && <ReplayCharts replay={replay} />}</Suspense>
        </Panel>
      )}
      <Panel title="Confirm it in the log" note={confirm.reading}>
        <Steps
          steps={[...confirm.commands, { why: 'The filter, for the Logs Explorer.', command: confirm.logFilter }]}
        />
      </Panel>
      <Panel title="Alerts to set" note="Set CHANNEL to a notification channel first.">
        <Steps steps={alerts} />
      </Panel>
    </>
  );
}

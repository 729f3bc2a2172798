import { checkPlan, formatCount, type Plan, type Problem } from '@rampwise/engine';
import { type ReactElement, useEffect, useMemo, useRef, useState } from 'react';
import { announce } from '../../state/notices.ts';
import { usePlan } from '../../state/plan-store.ts';
import { useView } from '../../state/view-store.ts';
import { Banner } from '../../ui/banner.tsx';
import { Button } from '../../ui/button.tsx';
import { Segmented } from '../../ui/choice-fields.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { ErrorBanner, ProblemList } from '../../ui/problem-list.tsx';
import { type FirstLoad, latencyFault, withFirstLoad } from './first-load.ts';
import { LoadFields } from './load-fields.tsx';
import { OpenValues, Overrides } from './open-values.tsx';
import { Preview } from './preview.tsx';
import { Findings, Notes } from './remarks.tsx';
import { SourceFields } from './source-fields.tsx';
import { useDraftImport } from './use-draft-import.ts';
import type { ImportAnswer } from './use-import.ts';
import './import.css';

const DESTINATIONS = [
  { value: 'new', label: 'New plan' },
  { value: 'update', label: 'Update this plan' },
] as const;

function Introduction(): ReactElement {
  return (
    <div className="import-section muted">
      <p>
        For one queue, paste what <code>gcloud tasks queues describe QUEUE</code> prints; for all of them,{' '}
        <code>gcloud tasks queues list --format=yaml</code>.
      </p>
      <p>
        Also read: queue.yaml, queue.xml, Terraform and <code>terraform show -json</code>, shell scripts, Config
        Connector, Crossplane, Pulumi YAML, and Rampwise plans and links. Scripts are never run, and nothing is kept on
        the server.
      </p>
    </div>
  );
}

function adopt(plan: Plan, { queues, unresolved, opened }: ImportAnswer, updates: boolean): void {
  if (updates) usePlan.getState().replace(plan);
  else {
    usePlan.getState().open(plan);
    useView.getState().setTab('timeline');
  }
  const open = unresolved.length ? `, with stand-ins for ${formatCount(unresolved.length, 'value')}` : '';
  announce(
    opened
      ? `Opened ${plan.name ?? 'the plan'}.`
      : `Imported ${formatCount(queues.length, 'queue or group', 'queues or groups')}${open}.`,
    { undoable: true },
  );
}

interface NextStepProps {
  imported: Plan;
  into: Plan | undefined;
  load: FirstLoad;
  problems: Problem[];
  onInto: (into: Plan | undefined) => void;
  onLoad: (load: FirstLoad) => void;
}

function NextStep({ imported, into, load, problems, onInto, onLoad }: NextStepProps): ReactElement {
  return (
    <section className="import-section import-next" aria-label="What to do with it">
      <Segmented
        label="Import as"
        value={into ? 'update' : 'new'}
        options={DESTINATIONS}
        onChange={(destination) => onInto(destination === 'update' ? usePlan.getState().plan : undefined)}
      />
      {into ? (
        <p className="muted">
          Queues of the same name in “{into.name ?? 'Untitled plan'}” take these settings. Its traffic, targets and
          events stay.
        </p>
      ) : (
        <LoadFields plan={imported} load={load} onChange={onLoad} />
      )}
      {problems.length > 0 && (
        <Banner tone="fail">
          <ProblemList problems={problems} />
        </Banner>
      )}
    </section>
  );
}

function planToAdopt(
  answer: ImportAnswer | undefined,
  load: FirstLoad | undefined,
): { plan?: Plan; problems: Problem[] } {
  if (!answer || !load) return { plan: answer?.plan, problems: [] };
  return latencyFault(load) ? { problems: [] } : checkPlan(withFirstLoad(answer.plan, load));
}

export default function ImportDialog({ onClose }: { onClose: () => void }): ReactElement {
  const { sources, choices, choose, answer, error, pending } = useDraftImport();
  const [load, setLoad] = useState<FirstLoad>({ kind: 'steady', warm: false });
  const content = useRef<HTMLDivElement>(null);
  const focus = (selector: string): HTMLElement | undefined => {
    const element = content.current?.querySelector<HTMLElement>(selector) ?? undefined;
    element?.focus();
    return element;
  };
  useEffect(() => {
    if (!answer?.opened) return;
    adopt(answer.plan, answer, false);
    onClose();
  }, [answer, onClose]);

  const updates = choices.into !== undefined;
  const shown = answer?.opened ? undefined : answer;
  const { plan, problems } = useMemo(() => planToAdopt(shown, updates ? undefined : load), [shown, updates, load]);
  const lacksTraffic = shown && !updates && !load.amount;
  const finish = (): void => {
    // A field keeps its last good value while it shows text that it cannot read.
    if (focus('[aria-invalid="true"]') || !plan || !shown) return;
    adopt(plan, shown, updates);
    onClose();
  };
  const footer = (
    <>
      <span className="import-status small muted" role="status">
        {pending && 'Reading…'}
      </span>
      {lacksTraffic && <Button onClick={() => focus('.import-load input')}>Add traffic</Button>}
      <Button variant="primary" disabled={!shown || pending || Boolean(error)} onClick={finish}>
        {updates ? 'Update the queues' : lacksTraffic ? 'Import without traffic' : 'See the verdict'}
      </Button>
    </>
  );
  const takesVariables = error || shown?.sources.some(({ format }) => /^(Terraform|shell|Pulumi)/.test(format));

  return (
    <Dialog wide title="Import queues" onClose={onClose} footer={footer}>
      <div className="import" ref={content}>
        <SourceFields
          pasted={choices.pasted}
          files={sources.files}
          onPaste={(pasted) => choose({ pasted })}
          onAdd={sources.add}
          onKeep={sources.keep}
        />
        {sources.error && <ErrorBanner error={sources.error} />}
        {error && <ErrorBanner error={error} />}
        {shown ? (
          <div data-stale={Boolean(error)}>
            <Preview answer={shown} updates={updates} fold={choices.fold} onFold={(fold) => choose({ fold })} />
          </div>
        ) : (
          <Introduction />
        )}
        <OpenValues
          unresolved={shown?.unresolved ?? []}
          values={choices.values}
          onChange={(values) => choose({ values })}
        />
        {(takesVariables || choices.overrides) && (
          <Overrides text={choices.overrides} onChange={(overrides) => choose({ overrides })} />
        )}
        <Findings findings={shown?.findings ?? []} />
        <Notes notes={shown?.notes ?? []} />
        {shown && (
          <NextStep
            imported={shown.plan}
            into={choices.into}
            load={load}
            problems={problems}
            onInto={(into) => choose({ into })}
            onLoad={setLoad}
          />
        )}
      </div>
    </Dialog>
  );
}

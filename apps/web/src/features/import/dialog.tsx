import { checkPlan, formatCount, type Plan } from '@rampwise/engine';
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
import { OpenValues } from './open-values.tsx';
import { Preview } from './preview.tsx';
import { Findings, Notes } from './remarks.tsx';
import { SourceFields } from './source-fields.tsx';
import { type ImportAnswer, useImport } from './use-import.ts';
import { useSources } from './use-sources.ts';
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

export default function ImportDialog({ onClose }: { onClose: () => void }): ReactElement {
  const sources = useSources();
  const [pasted, setPasted] = useState('');
  const [values, setValues] = useState<Record<string, string>>({});
  const [fold, setFold] = useState(false);
  const [destination, setDestination] = useState<'new' | 'update'>('new');
  const [load, setLoad] = useState<FirstLoad>({ kind: 'steady', warm: false });
  const [current] = useState(usePlan.getState().plan);
  const content = useRef<HTMLDivElement>(null);
  const updates = destination === 'update';
  const request = useMemo(
    () => ({
      files: pasted.trim() ? [...sources.files, { name: 'Pasted text', text: pasted }] : sources.files,
      values: Object.fromEntries(Object.entries(values).filter(([, text]) => text)),
      into: updates ? current : undefined,
      fold,
    }),
    [sources.files, pasted, values, updates, current, fold],
  );
  const { answer, error, pending } = useImport(request);

  useEffect(() => {
    if (!answer?.opened) return;
    adopt(answer.plan, answer, false);
    onClose();
  }, [answer, onClose]);

  const shown = answer?.opened ? undefined : answer;
  const { plan, problems } = useMemo(
    () =>
      shown && !updates && !latencyFault(load)
        ? checkPlan(withFirstLoad(shown.plan, load))
        : { plan: updates ? shown?.plan : undefined, problems: [] },
    [shown, updates, load],
  );
  const finish = (): void => {
    // A field keeps its last good value while it shows text that it cannot read.
    const unreadable = content.current?.querySelector<HTMLElement>('[aria-invalid="true"]');
    unreadable?.focus();
    if (unreadable || !plan || !shown) return;
    adopt(plan, shown, updates);
    onClose();
  };
  const footer = (
    <>
      <span className="import-status small muted" role="status">
        {pending && 'Reading…'}
      </span>
      <Button onClick={() => onClose()}>Cancel</Button>
      <Button variant="primary" disabled={!shown || pending || Boolean(error)} onClick={finish}>
        {updates ? 'Update the queues' : load.amount || !shown ? 'See the verdict' : 'Import without traffic'}
      </Button>
    </>
  );

  return (
    <Dialog wide title="Import queues" onClose={onClose} footer={footer}>
      <div className="import" ref={content}>
        <SourceFields
          pasted={pasted}
          files={sources.files}
          onPaste={setPasted}
          onAdd={sources.add}
          onKeep={sources.keep}
        />
        {sources.error && <ErrorBanner error={sources.error} />}
        {error && <ErrorBanner error={error} />}
        {shown ? (
          <>
            <div data-stale={Boolean(error)}>
              <Preview answer={shown} updates={updates} fold={fold} onFold={setFold} />
            </div>
            <OpenValues unresolved={shown.unresolved} values={values} onChange={setValues} />
            <Findings findings={shown.findings} />
            <Notes notes={shown.notes} />
            <section className="import-section import-next" aria-label="What to do with it">
              <Segmented label="Import as" value={destination} options={DESTINATIONS} onChange={setDestination} />
              {updates ? (
                <p className="muted">
                  Queues of the same name in “{current.name ?? 'Untitled plan'}” take these settings. Its traffic,
                  targets and events stay.
                </p>
              ) : (
                <LoadFields plan={shown.plan} load={load} onChange={setLoad} />
              )}
              {problems.length > 0 && (
                <Banner tone="fail">
                  <ProblemList problems={problems} />
                </Banner>
              )}
            </section>
          </>
        ) : (
          <Introduction />
        )}
      </div>
    </Dialog>
  );
}

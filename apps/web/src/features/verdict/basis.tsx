import { formatCount, formatMoney, LIMITS, type Result } from '@rampwise/engine';
import { type ReactElement, useState } from 'react';
import { useSimulation } from '../../api/use-simulation.ts';
import { useView } from '../../state/view-store.ts';
import { CostDialog } from './cost-dialog.tsx';
import { AssumptionsDialog, NotesDialog } from './details.tsx';
import { RunProgress } from './run-state.tsx';

const DETAILS = { assumptions: AssumptionsDialog, notes: NotesDialog, cost: CostDialog };

function Driver({ result }: { result: Result }): ReactElement {
  const running = useSimulation((state) => state.running);
  const asked = useView((state) => state.method);
  const { setMethod } = useView.getState();
  if (running && asked === 'exact')
    return <RunProgress label="Following every task" onCancel={() => setMethod('auto')} />;
  return (
    <div className="row">
      {result.method === 'flow' ? (
        <span>
          Flow model: {formatCount(result.totals.created, 'task')} as counts.{' '}
          {result.totals.attempts <= LIMITS.exactAttempts && (
            <button type="button" className="link no-print" onClick={() => setMethod('exact')}>
              Run exact
            </button>
          )}
        </span>
      ) : (
        <span>Exact model: {formatCount(result.totals.created, 'task')}, one by one.</span>
      )}
      {running && (
        <div className="verdict-updating">
          <RunProgress label="Updating" />
        </div>
      )}
    </div>
  );
}

/** What the verdict rests on: the driver, the assumptions and the reading of the plan; and what the run costs. */
export function Basis({ result }: { result: Result }): ReactElement {
  const [open, setOpen] = useState<keyof typeof DETAILS>();
  const Details = open && DETAILS[open];
  const link = (name: keyof typeof DETAILS, label: string): ReactElement => (
    <button type="button" className="link" onClick={() => setOpen(name)}>
      {label}
    </button>
  );
  return (
    <>
      <div className="verdict-basis">
        <Driver result={result} />
        {link('assumptions', formatCount(result.assumptions.length, 'assumption'))}
        {result.notes.length > 0 && link('notes', formatCount(result.notes.length, 'note'))}
        {link('cost', `Cost ${formatMoney(result.cost.totalUsd)}`)}
      </div>
      {Details && <Details result={result} onClose={() => setOpen(undefined)} />}
    </>
  );
}

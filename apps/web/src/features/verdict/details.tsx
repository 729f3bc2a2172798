import type { Result } from '@rampwise/engine';
import type { ReactElement } from 'react';
import { useView } from '../../state/view-store.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Table } from '../../ui/table.tsx';

interface DetailsProps {
  result: Result;
  onClose: () => void;
}

function FieldLink({ path, label, onClose }: { path: string; label: string; onClose: () => void }): ReactElement {
  const reveal = (): void => {
    onClose();
    useView.getState().revealField(path);
  };
  return (
    <button type="button" className="link" onClick={reveal}>
      {label}
    </button>
  );
}

export function AssumptionsDialog({ result, onClose }: DetailsProps): ReactElement {
  return (
    <Dialog wide title="Assumptions" onClose={onClose}>
      <div className="stack">
        <p className="muted">
          {result.assumptions.length
            ? `Neither you nor Google gave these numbers, and the result under the ${result.profile} profile rests on them. Choose one to set it.`
            : 'Every number behind this result is yours or documented by Google.'}
        </p>
        {result.assumptions.length > 0 && (
          <Table
            caption="Assumptions"
            rows={result.assumptions}
            columns={[
              {
                header: 'Assumption',
                cell: ({ path, label }) => <FieldLink path={path} label={label} onClose={onClose} />,
              },
              { header: 'Value', cell: ({ value }) => <span className="mono">{value}</span> },
              { header: 'Basis', cell: ({ basis }) => basis },
            ]}
          />
        )}
      </div>
    </Dialog>
  );
}

export function NotesDialog({ result, onClose }: DetailsProps): ReactElement {
  return (
    <Dialog wide title="Where the plan is read differently from how it is written" onClose={onClose}>
      <Table
        caption="Notes"
        rows={result.notes}
        columns={[
          { header: 'Field', cell: ({ path }) => path && <FieldLink path={path} label={path} onClose={onClose} /> },
          { header: 'Note', cell: ({ message }) => message },
        ]}
      />
    </Dialog>
  );
}

import { formatCount } from '@rampwise/engine';
import type { ReactElement } from 'react';
import { CheckField } from '../../ui/choice-fields.tsx';
import { QueueTable } from './queue-table.tsx';
import type { ImportAnswer } from './use-import.ts';

interface PreviewProps {
  answer: ImportAnswer;
  updates: boolean;
  fold: boolean;
  onFold: (fold: boolean) => void;
}

export function Preview({
  answer: { plan, queues, sources, foldable },
  updates,
  fold,
  onFold,
}: PreviewProps): ReactElement {
  const formats = [...new Set(sources.map(({ format }) => format))].join(', ');
  const where = [plan.project, plan.location].filter(Boolean).join(' / ');
  const counts = new Map(plan.queues.map(({ id, count = 1 }) => [id, count]));
  const total = queues.reduce((sum, { id }) => sum + (counts.get(id) ?? 1), 0);
  const runs = foldable.slice(0, 3).map(({ first, last }) => `${first} to ${last}`);
  return (
    <section className="import-section" aria-label="What was read">
      <h3 className="import-read" aria-live="polite">
        {formatCount(total, 'queue')} from {formats} {where && <span className="mono small muted">{where}</span>}
      </h3>
      <QueueTable plan={plan} queues={queues} updates={updates} />
      {runs.length > 0 && (
        <CheckField
          label="Fold numbered, identical queues into groups"
          hint={`${runs.join('; ')}${foldable.length > runs.length ? ' and more' : ''}. A group shares its traffic evenly and has one chart.`}
          checked={fold}
          onChange={onFold}
        />
      )}
    </section>
  );
}

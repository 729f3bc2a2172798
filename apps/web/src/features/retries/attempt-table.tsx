import { formatCount, formatDuration, formatNumber } from '@rampwise/engine';
import type { RetryAttempt, RetryTimeline } from '@rampwise/engine/formulas';
import { type ReactNode, useState } from 'react';
import { Button } from '../../ui/button.tsx';
import { Panel } from '../../ui/panel.tsx';
import { type Column, Table } from '../../ui/table.tsx';

const ROWS_AT_FIRST = 25;
const inSeconds = (time: number): string => time.toLocaleString('en-US', { maximumFractionDigits: 3 });

const COLUMNS: Column<RetryAttempt>[] = [
  { header: 'Attempt', cell: ({ number }) => formatNumber(number) },
  { header: 'Phase', cell: ({ phase }) => phase },
  { header: 'Wait before it', numeric: true, cell: ({ wait }) => (wait ? formatDuration(wait) : '–') },
  { header: 'Since the first', numeric: true, cell: ({ at }) => formatDuration(at) },
  { header: 'In seconds', numeric: true, cell: ({ at }) => inSeconds(at) },
];

export function AttemptTable({ timeline }: { timeline: RetryTimeline }): ReactNode {
  const [all, setAll] = useState(false);
  const { attempts, totalAttempts, lastAttemptAt } = timeline;
  const rows = all ? attempts : attempts.slice(0, ROWS_AT_FIRST);
  const left = totalAttempts - rows.length;
  return (
    <Panel flush title="Attempts">
      <Table caption="Attempts of one task" columns={COLUMNS} rows={rows} />
      {left > 0 && (
        <p className="row attempts-left">
          <span className="muted">
            And {formatCount(left, 'more attempt')}, the last after {formatDuration(lastAttemptAt)}.
          </span>
          {rows.length < attempts.length && (
            <Button small onClick={() => setAll(true)}>
              Show {attempts.length < totalAttempts ? `the first ${formatNumber(attempts.length)}` : 'all'}
            </Button>
          )}
        </p>
      )}
    </Panel>
  );
}

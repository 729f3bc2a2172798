import { formatCount, formatNumber, type Plan, type PlanQueue, planDuration, seconds, valueAt } from '@rampwise/engine';
import type { ImportedQueue } from '@rampwise/engine/import';
import { type ReactElement, useState } from 'react';
import { Badge } from '../../ui/badge.tsx';
import { type Column, Table } from '../../ui/table.tsx';

type Row = ImportedQueue & { queue: PlanQueue | undefined };

const FIRST_ROWS = 8;

const FIELDS = {
  'Rate /s': 'rateLimits.maxDispatchesPerSecond',
  Burst: 'rateLimits.maxBurstSize',
  Concurrent: 'rateLimits.maxConcurrentDispatches',
  Attempts: 'retryConfig.maxAttempts',
  'Retry for': 'retryConfig.maxRetryDuration',
  'Min backoff': 'retryConfig.minBackoff',
  'Max backoff': 'retryConfig.maxBackoff',
  Doublings: 'retryConfig.maxDoublings',
};

function spelled(value: unknown): string {
  if (value === -1 || value === '0s') return 'no limit';
  return typeof value === 'string' ? planDuration(seconds(value)) : formatNumber(Number(value));
}

function Setting({ row, field }: { row: Row; field: string }): ReactElement {
  const origin = row.unresolved.includes(field) ? 'open' : row.defaults.includes(field) ? 'default' : 'stated';
  return (
    <span className="import-setting" data-origin={origin}>
      {spelled(valueAt(row.queue, field))}
      <span className="import-mark">{{ open: '?', default: '*', stated: '' }[origin]}</span>
    </span>
  );
}

function Name({ row: { id, queue, change }, updates }: { row: Row; updates: boolean }): ReactElement {
  const extras = [
    queue?.count && formatCount(queue.count, 'queue'),
    queue?.location,
    queue?.start === 'paused' && 'paused',
    (queue?.httpTarget?.uriOverride || queue?.appEngineRoutingOverride) && 'routed',
    (queue?.httpTarget?.oidcToken || queue?.httpTarget?.oauthToken) && 'auth',
  ].filter((extra) => typeof extra === 'string');
  return (
    <span className="import-name">
      <span className="mono">{id}</span>
      {updates && <Badge tone={change === 'unchanged' ? undefined : 'info'}>{change}</Badge>}
      {extras.map((extra) => (
        <Badge key={extra}>{extra}</Badge>
      ))}
    </span>
  );
}

export function QueueTable({
  plan,
  queues,
  updates,
}: {
  plan: Plan;
  queues: ImportedQueue[];
  updates: boolean;
}): ReactElement {
  const [showsAll, setShowsAll] = useState(false);
  const rows = (showsAll ? queues : queues.slice(0, FIRST_ROWS)).map((entry) => ({
    ...entry,
    queue: plan.queues.find(({ id }) => id === entry.id),
  }));
  const columns: Column<Row>[] = [
    { header: 'Queue', cell: (row) => <Name row={row} updates={updates} /> },
    ...Object.entries(FIELDS).map(([header, field]) => ({
      header,
      numeric: true,
      cell: (row: Row) => <Setting row={row} field={field} />,
    })),
  ];
  return (
    <>
      <Table caption="Imported queues" columns={columns} rows={rows} rowKey={({ id }) => id} />
      <p className="row small muted">
        {rows.length < queues.length && (
          <button type="button" className="link" onClick={() => setShowsAll(true)}>
            Show all {formatNumber(queues.length)}
          </button>
        )}
        {queues.some(({ defaults }) => defaults.length) && <span>* Not stated, so the default.</span>}
        {queues.some(({ unresolved }) => unresolved.length) && <span>? Stands in until you give the value.</span>}
      </p>
    </>
  );
}

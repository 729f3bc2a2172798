import type { RecentAttempt } from '@rampwise/api/live-protocol';
import { formatDuration, statusName } from '@rampwise/engine';
import type { ReactElement } from 'react';
import { Badge } from '../../ui/badge.tsx';
import { Panel } from '../../ui/panel.tsx';
import { Table } from '../../ui/table.tsx';

const SHOWN = 12;

function Outcome({ status, problem }: RecentAttempt): ReactElement {
  const name = statusName(status);
  return (
    <>
      <Badge tone={name === 'OK' ? 'pass' : status === 429 ? 'warn' : 'fail'}>
        {status ? `${status} ${name ?? ''}` : 'No answer'}
      </Badge>
      {problem && <span className="live-problem small muted">{problem}</span>}
    </>
  );
}

interface AttemptsProps {
  attempts: RecentAttempt[];
  formatTime: (at: number) => string;
}

export function Attempts({ attempts, formatTime }: AttemptsProps): ReactElement {
  return (
    <Panel title="Recent attempts" flush={attempts.length > 0}>
      {attempts.length ? (
        <Table
          caption="Recent attempts, the latest to end first"
          rows={attempts.slice(0, SHOWN)}
          rowKey={({ sequence }) => sequence}
          columns={[
            { header: 'Started', cell: ({ at }) => <span className="mono">{formatTime(at)}</span> },
            { header: 'Answer', cell: (attempt) => <Outcome {...attempt} /> },
            { header: 'Latency', numeric: true, cell: ({ latency }) => formatDuration(latency) },
            { header: 'Waited', numeric: true, cell: ({ delay }) => formatDuration(delay) },
            { header: 'Attempt', numeric: true, cell: ({ attempt }) => attempt },
            { header: 'Queue', cell: ({ queue }) => queue },
            { header: 'Task', cell: ({ task }) => <span className="mono live-name">{task}</span> },
          ]}
        />
      ) : (
        <p className="muted">No attempt has ended yet.</p>
      )}
    </Panel>
  );
}

import { X } from 'lucide-react';
import type { ReactElement } from 'react';
import { IconButton } from '../../ui/button.tsx';
import { ChoiceField } from '../../ui/choice-fields.tsx';
import { FileDrop } from '../../ui/file-drop.tsx';
import { Panel } from '../../ui/panel.tsx';
import { addFiles, removeFile, useCase } from './case-store.ts';
import type { TelemetryState } from './use-telemetry.ts';

const CSV_CHOICES = [
  { value: '', label: 'Tell from the file' },
  { value: 'rates', label: 'Rates per second' },
  { value: 'counts', label: 'Counts per row' },
] as const;

export function FilesPanel({ query }: Pick<TelemetryState, 'query'>): ReactElement {
  const files = useCase((state) => state.files);
  const csvValues = useCase((state) => state.csvValues);
  const asksAboutCsv = csvValues !== undefined || query.error?.message.includes('--csv-values');
  return (
    <Panel title="Exported data" note="Read in your browser. Only totals by the minute are sent.">
      <div className="stack">
        <FileDrop label="Add metrics or logs" hint="JSON, JSON Lines, YAML or CSV" onFiles={addFiles} />
        {files.length > 0 && (
          <ul className="diagnose-files">
            {files.map(({ id, file }, i) => (
              <li key={id}>
                <span>
                  <span className="mono">{file.name}</span>
                  <span className="small muted">{query.data?.files?.[i]?.holds}</span>
                </span>
                <IconButton small icon={X} label={`Remove ${file.name}`} onClick={() => removeFile(id)} />
              </li>
            ))}
          </ul>
        )}
        {asksAboutCsv && (
          <ChoiceField
            label="CSV values"
            value={csvValues ?? ''}
            options={CSV_CHOICES}
            onChange={(value) => useCase.setState({ csvValues: value || undefined })}
          />
        )}
      </div>
    </Panel>
  );
}

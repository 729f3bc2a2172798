import { describeProblem, type Finding, formatNumber } from '@rampwise/engine';
import type { ImportNote } from '@rampwise/engine/import';
import type { ReactElement } from 'react';
import { Badge } from '../../ui/badge.tsx';
import { type Tone, ToneIcon } from '../../ui/tone.tsx';

const FIRST_SHOWN = 4;
const SEVERITY_TONES: Record<Finding['severity'], Tone> = { error: 'fail', warning: 'warn', info: 'info' };
const NOTE_LABELS: Record<ImportNote['kind'], string> = {
  refused: 'Would not deploy',
  skipped: 'Skipped',
  assumed: 'Assumed',
  converted: 'Converted',
};

function Remarks({ title, items }: { title: string; items: ReactElement[] }): ReactElement | null {
  if (!items.length) return null;
  return (
    <section className="import-section" aria-label={title}>
      <h3 className="eyebrow">{title}</h3>
      <ul className="import-remarks">{items.slice(0, FIRST_SHOWN)}</ul>
      {items.length > FIRST_SHOWN && (
        <details>
          <summary className="small muted">{formatNumber(items.length - FIRST_SHOWN)} more</summary>
          <ul className="import-remarks">{items.slice(FIRST_SHOWN)}</ul>
        </details>
      )}
    </section>
  );
}

/** One line for each rule, since forty queues made from one template share their faults. */
export function Findings({ findings }: { findings: Finding[] }): ReactElement {
  const byRule = new Map<string, [Finding, ...Finding[]]>();
  for (const finding of findings) {
    const key = `${finding.rule} ${finding.severity}`;
    if (!byRule.get(key)?.push(finding)) byRule.set(key, [finding]);
  }
  const items = [...byRule].map(([key, [{ severity, message }, ...others]]) => (
    <li key={key}>
      <ToneIcon tone={SEVERITY_TONES[severity]} />
      <div>
        {message}
        {others.length > 0 && (
          <details>
            <summary className="small muted">{formatNumber(others.length)} more of this kind</summary>
            {others.map((other) => (
              <p key={other.message}>{other.message}</p>
            ))}
          </details>
        )}
      </div>
    </li>
  ));
  return <Remarks title="Found in the settings alone" items={items} />;
}

export function Notes({ notes }: { notes: ImportNote[] }): ReactElement {
  const items = notes.map((note) => (
    <li key={describeProblem(note)}>
      <Badge tone={note.kind === 'refused' ? 'warn' : undefined}>{NOTE_LABELS[note.kind]}</Badge>
      <span>{describeProblem(note)}</span>
    </li>
  ));
  return <Remarks title="How it was read" items={items} />;
}

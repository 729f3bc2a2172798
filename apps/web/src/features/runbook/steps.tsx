import {
  findingText,
  momentTexts,
  type Runbook,
  type RunbookStep,
  readingCells,
  stopText,
} from '@rampwise/engine/export';
import type { ReactElement, ReactNode } from 'react';
import { Badge } from '../../ui/badge.tsx';
import { CodeBlock } from '../../ui/code-block.tsx';
import { Panel } from '../../ui/panel.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Sentences } from './sentences.tsx';

interface StepProps {
  runbook: Runbook;
  step: RunbookStep;
}

function Readings({ runbook, step: { expect, number } }: StepProps): ReactNode {
  if (!expect) return null;
  const { readings } = expect;
  const figures: Column<string[]>[] = [
    { header: 'Just before', numeric: true, cell: (row) => row[1] },
    { header: `By ${momentTexts(runbook, expect).join(', ')}`, numeric: true, cell: (row) => row[2] },
    { header: 'Stop above', numeric: true, cell: (row) => row[3] },
  ];
  const shown = readings.some(({ before }) => before) ? figures : figures.slice(1);
  return [...new Set(readings.map(({ queue }) => queue))].map((id) => (
    <Table
      key={id}
      caption={`What the metrics of ${id} should read at step ${number}`}
      columns={[{ header: id, cell: ([name]) => name }, ...shown]}
      rows={readings.filter(({ queue }) => queue === id).map(readingCells)}
    />
  ));
}

function Step({ runbook, step }: StepProps): ReactElement {
  const { number, kind, title, command, stopIf, undo } = step;
  const [offset, clock] = kind === 'prepare' ? ['Before'] : momentTexts(runbook, step);
  return (
    <li className="runbook-step" data-kind={kind}>
      <div className="runbook-when mono">
        <strong>{offset}</strong> <span className="muted">{clock}</span>
      </div>
      <div className="stack tight">
        <div className="row">
          <h3>
            {number}. {title}
          </h3>
          {kind === 'what-if' && <Badge tone="warn">What-if</Badge>}
          {kind === 'producer' && undo && <Badge tone="info">In the producer</Badge>}
        </div>
        {command && <CodeBlock label={`Step ${number}`} code={command} />}
        <Sentences items={step.notes} />
        <Readings runbook={runbook} step={step} />
        {stopIf.length > 0 && (
          <p>
            <strong>Stop if:</strong> {stopText(step)}
          </p>
        )}
        {undo && (
          <p>
            <strong>Undo:</strong> {undo.text}
          </p>
        )}
        {undo?.command && (
          <div className="runbook-undo">
            <CodeBlock label={`Undo step ${number}`} code={undo.command} />
          </div>
        )}
      </div>
    </li>
  );
}

export function Steps({ runbook }: { runbook: Runbook }): ReactElement {
  const { findings, warnings, stop, guide, steps } = runbook;
  return (
    <>
      {findings.length > 0 && (
        <Panel title="Findings">
          <Sentences items={findings.map(findingText)} />
        </Panel>
      )}
      {warnings.length > 0 && (
        <Panel title="Before you start">
          <Sentences items={warnings} />
        </Panel>
      )}
      <div id="runbook-stop" tabIndex={-1}>
        <Panel title="Stop everything">
          <div className="stack">
            {stop.map(({ text, command = '' }, i) => (
              <div key={text + command} className="stack tight">
                <p>{text}</p>
                <CodeBlock label={i ? `Roll back split ${i}` : 'Pause all queues'} code={command} />
              </div>
            ))}
          </div>
        </Panel>
      </div>
      <div id="runbook-steps" tabIndex={-1}>
        <Panel title="Steps" flush>
          <div className="runbook-guide muted">
            <Sentences items={guide} />
          </div>
          <ol className="runbook-steps">
            {steps.map((step) => (
              <Step key={step.number} runbook={runbook} step={step} />
            ))}
          </ol>
        </Panel>
      </div>
    </>
  );
}

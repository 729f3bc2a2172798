import { diffPlans, type Plan, valueAt } from '@rampwise/engine';
import { namedPath } from '@rampwise/engine/what-if';
import type { ReactNode } from 'react';
import { type DiffLine, diffLines } from './diff-lines.ts';
import './plan-diff.css';

const LONGEST_INLINE = 16;
const SIGNS = { removed: '−', added: '+' } as const;
/** Side by side, "− 5 + 100" would read as a sum. */
const INLINE_SIGNS = { removed: '', added: '→' } as const;

function Change({ path, lines }: { path: string; lines: DiffLine[] }): ReactNode {
  const short =
    lines[0]?.change === 'removed' &&
    lines[1]?.change === 'added' &&
    lines.length === 2 &&
    lines.every(({ text }) => text.length <= LONGEST_INLINE);
  return (
    <li data-short={short}>
      <span className="plan-diff-path">{path}</span>
      {lines.map(({ change, text, key }) => {
        const Line = change === 'added' ? 'ins' : 'del';
        return (
          <Line key={key}>
            <span className="plan-diff-sign">{(short ? INLINE_SIGNS : SIGNS)[change]}</span>
            {text}
          </Line>
        );
      })}
    </li>
  );
}

/** The settings that differ between two plans, each with what it was and what it becomes. */
export function PlanDiff({
  before,
  after,
  label = 'Changes',
}: {
  before: Plan;
  after: Plan;
  label?: string;
}): ReactNode {
  const changes = diffPlans(before, after);
  if (changes.length === 0) return <p className="plan-diff-none">Nothing changes.</p>;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
    <ul className="plan-diff" aria-label={label} tabIndex={0}>
      {changes.map(({ path, value }) => (
        <Change key={path} path={namedPath(after, path)} lines={diffLines(valueAt(before, path), value)} />
      ))}
    </ul>
  );
}

import type { ReactElement } from 'react';

export function Sentences({ items }: { items: readonly string[] }): ReactElement | null {
  if (!items.length) return null;
  return (
    <ul className="runbook-sentences">
      {[...new Set(items)].map((item) => (
        <li key={item}>{item}</li>
      ))}
    </ul>
  );
}

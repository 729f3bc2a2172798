import { describeProblem } from '@rampwise/engine';
import type { UnresolvedValue } from '@rampwise/engine/import';
import { type ReactElement, useState } from 'react';
import { TextField } from '../../ui/typed-fields.tsx';

interface OpenValuesProps {
  unresolved: UnresolvedValue[];
  values: Record<string, string>;
  onChange: (values: Record<string, string>) => void;
}

const MOST_FIELDS = 50;

/** One field for each value that the files leave open. A field stays, and keeps its place, once it has been filled. */
export function OpenValues({ unresolved, values, onChange }: OpenValuesProps): ReactElement | null {
  const [order, setOrder] = useState<string[]>([]);
  const open = new Map(unresolved.slice(0, MOST_FIELDS).map((entry) => [entry.name, entry]));
  const unseen = [...open.keys()].filter((name) => !order.includes(name));
  if (unseen.length) setOrder([...order, ...unseen]);
  const names = order.filter((name) => open.has(name) || Object.hasOwn(values, name));
  if (!names.length) return null;
  const hint = (name: string): string => {
    const entry = open.get(name);
    if (!entry) return 'Given here.';
    return describeProblem({ ...entry, message: `${name} ${entry.reason}. Meanwhile ${entry.effects.join('; ')}.` });
  };
  return (
    <section className="import-section" aria-label="Values to fill in">
      <h3 className="eyebrow">Values to fill in</h3>
      <div className="import-values">
        {names.map((name) => (
          <TextField
            key={name}
            label={name}
            hint={hint(name)}
            value={Object.hasOwn(values, name) ? values[name] : undefined}
            onChange={(text = '') => onChange({ ...values, [name]: text })}
          />
        ))}
      </div>
    </section>
  );
}

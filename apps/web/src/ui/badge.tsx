import type { ReactElement, ReactNode } from 'react';
import type { Tone } from './tone.tsx';

export function Badge({ tone, children }: { tone?: Tone; children: ReactNode }): ReactElement {
  return (
    <span className="badge" data-tone={tone ?? 'neutral'}>
      {children}
    </span>
  );
}

import { describeMargin } from '@rampwise/engine/what-if';
import type { ReactElement } from 'react';
import { useView } from '../../state/view-store.ts';
import { useMargins } from './use-margins.ts';

const either = new Intl.ListFormat('en', { type: 'disjunction' });

export default function MarginLine(): ReactElement | null {
  const { fails, query } = useMargins();
  if (fails) return null;
  if (!query.data)
    return <p className="muted">Margin: {query.error ? 'could not be worked out.' : 'working it out…'}</p>;
  const { margins, failure } = query.data;
  const some = margins.filter(({ holdsUpTo }) => holdsUpTo > 0).map(describeMargin);
  const none = margins.filter(({ holdsUpTo }) => holdsUpTo === 0).map(describeMargin);
  const sentences = [some.length > 0 && `it takes ${either.format(some)}`, none.length > 0 && none.join(', ')].filter(
    Boolean,
  );
  return (
    <p>
      <span className="muted">Margin: </span>
      {failure ? 'none. It passes with this seed, but fails on average.' : `${sentences.join('; ')}.`}{' '}
      <button type="button" className="link no-print" onClick={() => useView.getState().setTab('compare')}>
        What breaks first
      </button>
    </p>
  );
}

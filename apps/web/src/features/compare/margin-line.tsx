import type { ReactElement } from 'react';
import { useMarginText } from '../../api/use-margins.ts';
import { useView } from '../../state/view-store.ts';
import { useCompareView } from './view.ts';

function showMargins(): void {
  useCompareView.setState({ view: 'margins' });
  useView.getState().setTab('compare');
}

export default function MarginLine(): ReactElement | null {
  const text = useMarginText();
  if (!text) return null;
  return (
    <p>
      <button type="button" className="link" title="See what breaks first" onClick={showMargins}>
        Margin
      </button>
      : {text}
    </p>
  );
}

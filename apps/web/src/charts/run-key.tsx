import type { ReactElement } from 'react';
import { rivalStroke } from './curves.ts';
import { Swatch } from './legend.tsx';

/** The line that a run has in every chart of a comparison. The main run is 0. */
export function RunKey({ position }: { position: number }): ReactElement {
  return (
    <span className="run-key">
      <Swatch series={rivalStroke(position)} />
    </span>
  );
}

import type { Remedy } from '@rampwise/engine/solve';
import type { ReactElement } from 'react';
import { Banner } from '../../ui/banner.tsx';
import { Button } from '../../ui/button.tsx';

interface ObstacleProps {
  reason: string;
  remedies: Remedy[];
  onChoose: (remedy: Remedy) => void;
}

export function Obstacle({ reason, remedies, onChoose }: ObstacleProps): ReactElement {
  return (
    <>
      <Banner tone="fail" title="No safe plan was found">
        {reason}
      </Banner>
      {remedies.length > 0 && (
        <section className="stack tight">
          <h3 className="eyebrow">{remedies.length > 1 ? 'Any one of these would do' : 'This would do'}</h3>
          <ul className="solve-list">
            {remedies.map((remedy) => (
              <li key={remedy.summary} className="row spread">
                <strong>{remedy.summary}</strong>
                <Button small aria-label={`Solve with this: ${remedy.summary}`} onClick={() => onChoose(remedy)}>
                  Solve with this
                </Button>
              </li>
            ))}
          </ul>
        </section>
      )}
    </>
  );
}

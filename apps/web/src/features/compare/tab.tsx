import type { ReactElement } from 'react';
import { useState } from 'react';
import { useSimulation } from '../../api/use-simulation.ts';
import { usePlan } from '../../state/plan-store.ts';
import { Segmented } from '../../ui/choice-fields.tsx';
import { MarginsPanel } from './margins-panel.tsx';
import { ScenariosPanel } from './scenarios-panel.tsx';
import { SweepPanel } from './sweep-panel.tsx';
import './compare.css';

const VIEWS = [
  { value: 'scenarios', label: 'Scenarios' },
  { value: 'sweep', label: 'Sweep' },
] as const;

export default function CompareTab(): ReactElement {
  const [view, setView] = useState<(typeof VIEWS)[number]['value']>('scenarios');
  const edited = usePlan((state) => state.plan);
  const simulated = useSimulation((state) => state.plan);
  const result = useSimulation((state) => state.result);
  return (
    <div className="stack">
      <MarginsPanel />
      <div className="row no-print">
        <Segmented label="Explore by" value={view} options={VIEWS} onChange={setView} />
      </div>
      {view === 'scenarios' && simulated && result && <ScenariosPanel plan={simulated} result={result} />}
      {view === 'sweep' && <SweepPanel plan={edited} />}
    </div>
  );
}

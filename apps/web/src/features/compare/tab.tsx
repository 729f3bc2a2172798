import type { ReactElement } from 'react';
import { useSimulation } from '../../api/use-simulation.ts';
import { usePlan } from '../../state/plan-store.ts';
import { Segmented } from '../../ui/choice-fields.tsx';
import { MarginsPanel } from './margins-panel.tsx';
import { ScenariosPanel } from './scenarios-panel.tsx';
import { SweepPanel } from './sweep-panel.tsx';
import { useCompareView, VIEWS } from './view.ts';
import './compare.css';

export default function CompareTab(): ReactElement {
  const { view } = useCompareView();
  const edited = usePlan((state) => state.plan);
  const simulated = useSimulation((state) => state.plan);
  const result = useSimulation((state) => state.result);
  return (
    <div className="stack">
      <div className="row no-print">
        <Segmented
          label="Explore by"
          value={view}
          options={VIEWS}
          onChange={(next) => useCompareView.setState({ view: next })}
        />
      </div>
      {view === 'scenarios' && simulated && result && <ScenariosPanel plan={simulated} result={result} />}
      {view === 'margins' && <MarginsPanel />}
      {view === 'sweep' && <SweepPanel plan={edited} />}
    </div>
  );
}

import type { Result } from '@rampwise/engine';
import { BookOpen, ListChecks, Wrench } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { useSimulation } from '../../api/use-simulation.ts';
import { announce } from '../../state/notices.ts';
import { usePlan } from '../../state/plan-store.ts';
import { type Standing, standingOf } from '../../state/standing.ts';
import { useView } from '../../state/view-store.ts';
import { Button } from '../../ui/button.tsx';
import { ToneIcon } from '../../ui/tone.tsx';
import { Basis } from './basis.tsx';
import { figuresOf } from './figures.ts';
import { ProfileVerdicts } from './profile-verdicts.tsx';
import { FirstRun, Obstacle } from './run-state.tsx';
import './verdict.css';

/** The fix for the worst finding. Its edits fit only the plan that was simulated, so it waits while that is stale. */
function QuickFix({ deciding, tone }: Standing): ReactElement | null {
  const stale = useSimulation((state) => state.stale);
  const fix = deciding.findings[0]?.fix;
  if (!fix || tone === 'pass') return null;
  const apply = (): void => {
    usePlan.getState().edit(fix.edits);
    announce(`Applied: ${fix.label}`, { undoable: true });
  };
  return (
    <p className="no-print">
      <span className="muted">Quick fix: </span>
      <button type="button" className="link" disabled={stale} onClick={apply}>
        {fix.label}
      </button>
    </p>
  );
}

/** The solver mends failures only; a warning has its fix on its finding. */
function NextStep({ tone }: Pick<Standing, 'tone'>): ReactElement {
  const invalid = usePlan((state) => state.problems.length > 0);
  const { openDialog, setTab } = useView.getState();
  if (tone === 'fail') {
    return (
      <Button
        className="no-print"
        variant="primary"
        icon={Wrench}
        disabled={invalid}
        onClick={() => openDialog('solve')}
      >
        Fix plan
      </Button>
    );
  }
  return tone === 'warn' ? (
    <Button className="no-print" icon={ListChecks} onClick={() => setTab('findings')}>
      See the warnings
    </Button>
  ) : (
    <Button className="no-print" icon={BookOpen} onClick={() => setTab('runbook')}>
      Get the runbook
    </Button>
  );
}

function Headline({ result, margin }: { result: Result; margin: ReactNode }): ReactElement {
  const standing = standingOf(result);
  const { tone, word, deciding } = standing;
  return (
    <div className="verdict-head" data-tone={tone}>
      <h2 className="verdict-word" aria-live="polite">
        <ToneIcon tone={tone} size={22} />
        {word}
      </h2>
      <div className="verdict-text">
        <p className="verdict-summary" aria-live="polite">
          {deciding !== result && <strong>Under the {deciding.profile} profile: </strong>}
          {deciding.summary}
        </p>
        <QuickFix {...standing} />
        {margin}
      </div>
      <NextStep tone={tone} />
    </div>
  );
}

function Figures({ result }: { result: Result }): ReactElement {
  return (
    <dl className="verdict-figures">
      {figuresOf(result).map(({ label, value, range, meaning }) => (
        <div key={label} title={meaning}>
          <dt>{label}</dt>
          <dd className="verdict-figure">{value}</dd>
          <dd className="small muted">{range ?? (result.profiles && 'in every profile')}</dd>
        </div>
      ))}
      <ProfileVerdicts result={result} />
    </dl>
  );
}

/** `margin` says how much more the plan can take. */
export function Verdict({ margin }: { margin: ReactNode }): ReactElement {
  const result = useSimulation((state) => state.result);
  const stale = useSimulation((state) => state.stale);
  const running = useSimulation((state) => state.running);
  return (
    <section className="verdict" aria-label="Verdict" aria-busy={running}>
      <Obstacle />
      {result ? (
        <>
          <div data-stale={stale}>
            <Headline result={result} margin={margin} />
            <Figures result={result} />
          </div>
          <Basis result={result} />
        </>
      ) : (
        <FirstRun />
      )}
    </section>
  );
}

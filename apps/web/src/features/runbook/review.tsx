import { formatCount, formatDuration, VERDICT_WORDS } from '@rampwise/engine';
import { clockText, costText, profilesText, type Runbook } from '@rampwise/engine/export';
import { ArrowDown } from 'lucide-react';
import { type ReactElement, useMemo } from 'react';
import { useMarginText } from '../../api/use-margins.ts';
import { ChartGroup } from '../../charts/chart-group.tsx';
import { everyStep, type Series } from '../../charts/series.ts';
import { TimeChart } from '../../charts/time-chart.tsx';
import { Banner } from '../../ui/banner.tsx';
import { Button } from '../../ui/button.tsx';
import { Panel } from '../../ui/panel.tsx';
import { Inputs } from './inputs.tsx';

function Overview({ overview, duration }: Pick<Runbook, 'overview' | 'duration'>): ReactElement {
  const [rates, depth] = useMemo((): [Series[], Series[]] => {
    const grid = { step: overview.step, duration };
    const highest = everyStep(overview.highest, grid);
    const lowest = everyStep(overview.lowest, grid);
    return [
      [
        {
          id: 'range',
          label: 'Attempts, all profiles',
          tone: 'dispatched',
          shape: 'band',
          ...highest,
          lows: lowest.values,
        },
        { id: 'lowest', label: 'Lower edge', tone: 'dispatched', ...lowest },
        {
          id: 'created',
          label: 'Created',
          tone: 'created',
          shape: 'step',
          clipsSpikes: true,
          ...everyStep(overview.created, grid, 'held'),
        },
      ],
      [
        {
          id: 'depth',
          label: 'Depth, worst profile',
          tone: 'backlog',
          shape: 'area',
          ...everyStep(overview.depth, grid, 'closing'),
        },
      ],
    ];
  }, [overview, duration]);
  return (
    <ChartGroup from={0} to={duration}>
      <TimeChart title="Rate" caption={`tasks/s in ${overview.queue}`} unit="rate" series={rates} height={150} />
      <TimeChart
        title="Backlog"
        caption={`tasks in ${overview.queue}`}
        unit="count"
        series={depth}
        height={110}
        whenZero="No task waits."
      />
    </ChartGroup>
  );
}

function Assumptions({ assumptions }: Pick<Runbook, 'assumptions'>): ReactElement {
  if (!assumptions.length) return <p className="muted">None beyond the numbers in the plan.</p>;
  return (
    <dl className="runbook-assumptions">
      {assumptions.map(({ path, label, value, basis }) => (
        <div key={path + label}>
          <dt>{label}</dt>
          <dd>
            <strong>{value}.</strong> <span className="muted">{basis}</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Shortcuts(): ReactElement {
  // Not links, since the address's fragment holds the plan.
  const goTo = (id: string): void => {
    document.getElementById(id)?.focus({ preventScroll: true });
    document.getElementById(id)?.scrollIntoView();
  };
  return (
    <>
      <Button small variant="ghost" icon={ArrowDown} onClick={() => goTo('runbook-stop')}>
        How to stop
      </Button>
      <Button small variant="ghost" icon={ArrowDown} onClick={() => goTo('runbook-steps')}>
        Go to the steps
      </Button>
    </>
  );
}

/** The page for a launch review. */
export function Review({ runbook }: { runbook: Runbook }): ReactElement {
  const { title, description, start, duration, verdict, summary, findings, cost, steps } = runbook;
  const margin = useMarginText();
  const when = `${start ? `From ${clockText(start)}, for ` : ''}${formatDuration(duration)}`;
  return (
    <div className="runbook-review">
      <Panel
        actions={<Shortcuts />}
        title={`Runbook: ${title}`}
        note={`${when}, in ${formatCount(steps.length, 'step')}.`}
      >
        <div className="stack">
          {description && <p className="prose">{description}</p>}
          <Banner tone={verdict} title={`${VERDICT_WORDS[verdict]}.`}>
            {summary}
            {margin && <p>Margin: {margin}</p>}
            <p className="small">
              By profile, {profilesText(runbook)}. Simulated by the {runbook.method} method.
              {findings.length > 0 && ` See ${formatCount(findings.length, 'finding')} below.`}
            </p>
          </Banner>
          <div className="runbook-outlook">
            <Overview overview={runbook.overview} duration={duration} />
            <section className="stack tight">
              <h3>The plan</h3>
              <Inputs />
              <h3>Cost</h3>
              <p>
                {costText(cost)} <span className="muted">{cost.notes.join(' ')}</span>
              </p>
            </section>
          </div>
          <section className="stack tight">
            <h3>Assumptions</h3>
            <Assumptions assumptions={runbook.assumptions} />
          </section>
        </div>
      </Panel>
    </div>
  );
}

import { formatCount, formatDuration } from '@rampwise/engine';
import { clockText, costText, profilesText, type Runbook, VERDICT_WORDS } from '@rampwise/engine/export';
import { type ReactElement, useMemo } from 'react';
import { ChartGroup } from '../../charts/chart-group.tsx';
import { everyStep, type Series } from '../../charts/series.ts';
import { TimeChart } from '../../charts/time-chart.tsx';
import { Banner } from '../../ui/banner.tsx';
import { Panel } from '../../ui/panel.tsx';
import { Sentences } from './sentences.tsx';

/** So many fit on the first page beside the rest. */
const FINDINGS_SHOWN = 4;

function Overview({ overview, duration }: Pick<Runbook, 'overview' | 'duration'>): ReactElement {
  const [rates, depth] = useMemo((): [Series[], Series[]] => {
    const grid = { step: overview.step, duration };
    const fastest = everyStep(overview.fastest, grid);
    const slowest = everyStep(overview.slowest, grid);
    return [
      [
        {
          id: 'range',
          label: 'Attempts, all profiles',
          tone: 'dispatched',
          shape: 'band',
          ...fastest,
          lows: slowest.values,
        },
        { id: 'slowest', label: 'Attempts, slowest', tone: 'dispatched', ...slowest },
        {
          id: 'created',
          label: 'Created',
          tone: 'created',
          shape: 'step',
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
      <TimeChart title="Rate" caption="tasks/s in all queues" unit="rate" series={rates} height={150} />
      <TimeChart
        title="Backlog"
        caption="tasks in all queues"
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
            <span className="mono">{value}</span> <span className="muted">{basis}</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** The page for a launch review. */
export function Review({ runbook }: { runbook: Runbook }): ReactElement {
  const { title, description, start, duration, verdict, summary, findings, cost, steps } = runbook;
  const others = findings.map(({ message }) => message).filter((message) => !summary.includes(message));
  const more = others.length - FINDINGS_SHOWN;
  const when = `${start ? `From ${clockText(start)}, for ` : ''}${formatDuration(duration)}`;
  return (
    <div className="runbook-review">
      <Panel title={`Runbook: ${title}`} note={`${when}, in ${formatCount(steps.length, 'step')}.`}>
        <div className="stack">
          {description && <p className="prose">{description}</p>}
          <Banner tone={verdict} title={`${VERDICT_WORDS[verdict]}.`}>
            {summary}
            <Sentences
              items={[
                ...others.slice(0, FINDINGS_SHOWN),
                ...(more > 0 ? [`And ${formatCount(more, 'more finding')}.`] : []),
              ]}
            />
            <p className="small">
              By profile, {profilesText(runbook)}. Simulated by the {runbook.method} method.
            </p>
          </Banner>
          <Overview overview={runbook.overview} duration={duration} />
          <section className="stack tight">
            <h3>Cost</h3>
            <p>
              {costText(cost)} <span className="muted">{cost.notes.join(' ')}</span>
            </p>
          </section>
          <section className="stack tight">
            <h3>Assumptions</h3>
            <Assumptions assumptions={runbook.assumptions} />
          </section>
        </div>
      </Panel>
    </div>
  );
}

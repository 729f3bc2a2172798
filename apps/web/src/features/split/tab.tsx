import { formatCount, formatDuration, formatRate, LIMITS, SPLIT_PLATFORMS } from '@rampwise/engine';
import { type JudgedSplitStep, judgeSplit, SPLIT_PRECISION, sizeQueues } from '@rampwise/engine/formulas';
import { Download, ListPlus, RotateCcw } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { usePlan } from '../../state/plan-store.ts';
import { Banner } from '../../ui/banner.tsx';
import { Button } from '../../ui/button.tsx';
import { ChoiceField } from '../../ui/choice-fields.tsx';
import { download } from '../../ui/download.ts';
import { Panel } from '../../ui/panel.tsx';
import { NumberField, ShareField } from '../../ui/typed-fields.tsx';
import { AddToPlan } from './add-to-plan.tsx';
import { GoogleNote } from './google-note.tsx';
import { SplitChart } from './split-chart.tsx';
import { splitCsv } from './split-csv.ts';
import {
  faultOf,
  PLATFORM_NAMES,
  pointsOf,
  type Split,
  splitTrafficOf,
  startingSplit,
  useSplitDraft,
} from './split-draft.ts';
import { StepTable } from './step-table.tsx';
import './split.css';

const PLATFORMS = [
  ...SPLIT_PLATFORMS.map((value) => ({ value, label: `${PLATFORM_NAMES[value]} (${SPLIT_PRECISION[value]}% steps)` })),
  { value: 'exact', label: 'Any percentage (exact)' },
] as const;

function Summary({ steps, faulty, edited }: { steps: JudgedSplitStep[]; faulty: boolean; edited: boolean }): ReactNode {
  const last = steps.at(-1);
  if (!last || faulty) return <Banner tone="fail">Some steps cannot be used as they stand. The table says why.</Banner>;
  const over = steps.filter(({ withinTolerance }) => !withinTolerance);
  const { queues } = sizeQueues({ rate: last.newQueuesRate, latency: 0 });
  const reach = `${last.versionPercent}% ${last.minute ? `after ${formatDuration(last.minute * 60)}` : 'at once'}`;
  const load = `The new queues then get ${formatRate(last.newQueuesRate)}, which takes at least ${formatCount(queues, 'queue')}.`;
  if (over.length === 0) {
    return (
      <Banner tone="pass" title={`Reaches ${reach}, within 500/50/5.`}>
        {load}
      </Banner>
    );
  }
  const remedy = edited
    ? 'Lower those steps or take them later.'
    : 'The platform has no finer step. Send a smaller share to the new queues, or split in your own code.';
  return (
    <Banner
      tone="warn"
      title={`Reaches ${reach}, but breaks 500/50/5 at minute ${over.map(({ minute }) => minute).join(', ')}.`}
    >
      {remedy} {load}
    </Banner>
  );
}

export default function SplitTab(): ReactNode {
  const plan = usePlan((state) => state.plan);
  const draft = useSplitDraft((state) => state.split);
  const [hovered, setHovered] = useState<number>();
  const [adding, setAdding] = useState(false);
  const start = useMemo(() => startingSplit(plan), [plan]);
  const split = draft ?? start;
  const points = useMemo(() => pointsOf(split), [split]);
  const steps = useMemo(() => judgeSplit(split, points), [split, points]);
  const faulty = points.some((_, i) => faultOf(points, i, split.platform));
  const change = (part: Partial<Split>): void => useSplitDraft.setState({ split: { ...split, ...part } });
  const source = splitTrafficOf(plan) ? "the plan's split" : "the example in Google's guide";
  return (
    <div className="stack">
      <Panel
        title="Traffic split under 500/50/5"
        note={`A new version of your app sends tasks to new queues; shift traffic to it no faster than they can warm up. Starts from ${source}.`}
      >
        <div className="stack">
          <div className="fields split-fields">
            <NumberField
              label="Total rate"
              unit="tasks/s"
              hint="Of both versions together."
              min={0.001}
              max={LIMITS.tasksPerSecond}
              value={split.rate}
              fallback={split.rate}
              onChange={(rate) => rate && change({ rate })}
            />
            <ShareField
              label="Share to the new queues"
              hint="Of the new version's tasks."
              min={0.0001}
              max={1}
              value={split.share}
              fallback={split.share}
              onChange={(share) => share && change({ share })}
            />
            <ChoiceField
              label="Platform"
              hint="Decides the finest step."
              options={PLATFORMS}
              value={split.platform ?? 'exact'}
              onChange={(platform) => change({ platform: platform === 'exact' ? undefined : platform })}
            />
          </div>
          <Summary steps={steps} faulty={faulty} edited={split.points !== undefined} />
        </div>
      </Panel>
      <SplitChart split={split} points={points} hovered={hovered} />
      <Panel
        flush
        title="Steps"
        note={
          split.points
            ? 'As edited: they stay when the rate or platform changes.'
            : 'The fastest that the rule allows. Edit any minute or percentage.'
        }
        actions={
          <>
            {split.points && (
              <Button icon={RotateCcw} onClick={() => change({ points: undefined })}>
                Use the fastest
              </Button>
            )}
            <Button icon={Download} onClick={() => download('split.csv', splitCsv(steps), 'text/csv')}>
              CSV
            </Button>
            <Button variant="primary" icon={ListPlus} disabled={faulty} onClick={() => setAdding(true)}>
              Put into the plan
            </Button>
          </>
        }
      >
        <StepTable split={split} steps={steps} onChange={(edited) => change({ points: edited })} onHover={setHovered} />
      </Panel>
      <GoogleNote onLoad={(example) => useSplitDraft.setState({ split: example })} />
      {adding && <AddToPlan plan={plan} split={split} onClose={() => setAdding(false)} />}
    </div>
  );
}

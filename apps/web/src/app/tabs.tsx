import { CloudOff } from 'lucide-react';
import { Tabs as RadixTabs } from 'radix-ui';
import { type MouseEvent, type ReactElement, Suspense, useEffect, useRef } from 'react';
import { useSimulation } from '../api/use-simulation.ts';
import { listedFindings } from '../features/findings/listed-findings.ts';
import { TABS, type Tab, useView } from '../state/view-store.ts';
import { Badge } from '../ui/badge.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { ErrorBoundary } from './error-boundary.tsx';
import { TAB_VIEWS } from './lazy-features.ts';

const LABELS: Record<Tab, string> = {
  timeline: 'Timeline',
  findings: 'Findings',
  limits: 'Limits',
  split: 'Split',
  retries: 'Retries',
  compare: 'What if',
  runbook: 'Runbook',
  diagnose: 'Diagnose',
  live: 'Live',
};

/** These rest on the result, so they wait for one and fade when it is out of date. */
const RESULT_TABS: readonly Tab[] = ['timeline', 'findings', 'limits', 'compare'];

function FindingCount(): ReactElement | null {
  const result = useSimulation((state) => state.result);
  const findings = result ? listedFindings(result) : [];
  const worst = findings[0]?.finding.severity;
  if (!worst) return null;
  return <Badge tone={({ error: 'fail', warning: 'warn', info: undefined } as const)[worst]}>{findings.length}</Badge>;
}

function Placeholder(): ReactElement {
  return (
    <div className="placeholder stack" role="status" aria-label="Loading">
      <div />
      <div />
      <div />
    </div>
  );
}

function TabView({ tab }: { tab: Tab }): ReactElement {
  const waiting = useSimulation((state) => RESULT_TABS.includes(tab) && !state.result);
  const failed = useSimulation((state) => waiting && state.error !== undefined);
  const View = TAB_VIEWS[tab];
  if (failed) {
    return (
      <EmptyState icon={CloudOff} title="No result yet">
        The message above says why. Meanwhile you can edit, save and share the plan.
      </EmptyState>
    );
  }
  return waiting ? <Placeholder /> : <View />;
}

function Pane({ tab, children }: { tab: Tab; children: ReactElement }): ReactElement {
  const stale = useSimulation((state) => state.stale && RESULT_TABS.includes(tab));
  return (
    <RadixTabs.Content className="tab-pane" value={tab} data-stale={stale}>
      {children}
    </RadixTabs.Content>
  );
}

/** Radix focuses a pressed tab from script, which the browser would mark as it does for the keyboard. */
const focusWithoutRing = ({ currentTarget }: MouseEvent<HTMLElement>): void =>
  currentTarget.focus({ focusVisible: false });

export function Tabs(): ReactElement {
  const tab = useView((state) => state.tab);
  const setTab = useView((state) => state.setTab);
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // On a phone, a link may open on a tab that is scrolled out of sight.
    const active = list.current?.children[TABS.indexOf(tab)];
    if (active instanceof HTMLElement) list.current?.scrollTo({ left: active.offsetLeft - 2 * active.offsetWidth });
  }, [tab]);
  return (
    <RadixTabs.Root className="tabs" value={tab} onValueChange={(value) => setTab(value as Tab)}>
      <RadixTabs.List ref={list} className="tab-list no-print" aria-label="Views of the plan">
        {TABS.map((name) => (
          <RadixTabs.Trigger key={name} className="tab" value={name} onMouseDown={focusWithoutRing}>
            {LABELS[name]} {name === 'findings' && <FindingCount />}
          </RadixTabs.Trigger>
        ))}
      </RadixTabs.List>
      <Pane key={tab} tab={tab}>
        <ErrorBoundary>
          <Suspense fallback={<Placeholder />}>
            <TabView tab={tab} />
          </Suspense>
        </ErrorBoundary>
      </Pane>
    </RadixTabs.Root>
  );
}
